"""Who gets an answer. No test listens beyond 127.0.0.x."""

import signal
from urllib.error import HTTPError

import pytest

from sentinel.console.guard import Guard, needs_password
from sentinel.errors import InputError, StoreError
from sentinel.model.sites import Site
from sentinel.store.sqlite import SqliteStore
from tests.support.processes import (
    fetch,
    free_port,
    is_listening,
    sentinel,
    start_sentinel,
    wait_until,
)

PASSWORD = "正确 horse battery"
NEW_SITE = {"url": "http://new.example/"}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((own, 200) for own in ("localhost:8000", "LOCALHOST", "127.0.0.9:81", "[::1]:8000")),
        *((other, 400) for other in ("other.example", "localhost.example", "127.0.0.1.example")),
        *((broken, 400) for broken in ("192.0.2.7", "[::1", "other.example@localhost")),
    ],
)
def test_only_its_own_host_names_are_answered(console, host, status):
    assert console().test_client().get("/counts", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "http://localhost"}, True),
        ({"Origin": "http://localhost"}, True),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:81"}, False),
        ({"Origin": "http://localhost:81"}, False),
        ({"Origin": "http://other.example"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_cross_site_writes_are_refused(store, console, headers, allowed):
    response = console().test_client().post("/sites", data=NEW_SITE, headers=headers)
    assert (response.status_code, store.count(Site)) == ((303, 1) if allowed else (403, 0))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "console.example"])
def test_any_address_but_loopback_demands_a_password(host):
    with pytest.raises(InputError, match="SENTINEL_CONSOLE_PASSWORD"):
        Guard(host)


def test_a_public_name_demands_one_too_and_it_must_be_long():
    assert not any(map(needs_password, ["127.0.0.1", "127.0.0.8", "::1", "localhost"]))
    assert needs_password("127.0.0.1", ["console.example"])
    with pytest.raises(InputError, match="12 characters"):
        Guard(password="short")


def test_the_password_guards_every_page_and_write(store, console):
    client = console(Guard("127.0.0.1", ["console.example"], PASSWORD)).test_client()
    for auth in (None, ("ann", ""), ("ann", PASSWORD[:-1]), (PASSWORD, "")):
        for path in ("/", "/?format=json", "/static/base.css", "/missing"):
            assert client.get(path, auth=auth).status_code == 401
        assert client.post("/sites", data=NEW_SITE, auth=auth).status_code == 401
    assert client.get("/", headers={"Authorization": "Bearer x"}).status_code == 401
    assert not store.count(Site)
    for host, status in {"console.example": 200, "192.0.2.7:81": 200, "other.example": 400}.items():
        assert client.get("/", auth=("", PASSWORD), headers={"Host": host}).status_code == status


@pytest.mark.parametrize("path", ["/", "/?format=json", "/static/icon.svg", "/missing"])
def test_every_answer_has_the_strict_policy(console, path):
    headers = console().test_client().get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_failing_store_keeps_its_location_off_the_page(console, store_path, monkeypatch, caplog):
    client = console().test_client()

    def fail(*_):
        raise StoreError(f"Cannot use the store {store_path}")

    monkeypatch.setattr(SqliteStore, "run", fail)
    response = client.get("/")
    assert response.status_code == 503
    assert str(store_path) not in response.text
    assert str(store_path) in caplog.text


def test_the_command_serves_with_a_password_from_the_environment():
    assert (
        "SENTINEL_CONSOLE_PASSWORD" in sentinel("serve", "--name", "x.example", check=False).stderr
    )
    port = free_port()
    with start_sentinel(
        "serve", "--port", port, env={"SENTINEL_CONSOLE_PASSWORD": PASSWORD}
    ) as one:
        wait_until(lambda: is_listening(port) or one.popen.poll() is not None)
        with pytest.raises(HTTPError, match="401"):
            fetch(f"http://127.0.0.1:{port}/")
        assert "Cannot listen" in sentinel("serve", "--port", port, check=False).stderr
        assert one.stop(signal.SIGINT).status == 0
