"""Who gets an answer. No test listens beyond 127.0.0.x."""

import signal
from urllib.error import HTTPError

import pytest

from sentinel.console.guard import Guard
from sentinel.errors import StoreError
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
        *(
            (own, 200)
            for own in ("localhost:8000", "LOCALHOST", "127.0.0.9:81", "[::1]:8000", "192.0.2.7")
        ),
        *((other, 400) for other in ("other.example", "localhost.example", "127.0.0.1.example")),
        *((broken, 400) for broken in ("[::1", "other.example@localhost")),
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


@pytest.mark.parametrize(
    "name", ["console.example", "Console.example:8443", "https://console.example/"]
)
def test_a_given_name_is_answered_however_it_was_written(console, name):
    client = console(Guard("127.0.0.1", [name])).test_client()
    for host, status in {"console.example:8443": 200, "other.example": 400}.items():
        assert client.get("/counts", headers={"Host": host}).status_code == status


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
    short = sentinel("serve", check=False, env={"SENTINEL_CONSOLE_PASSWORD": "short"})
    assert "12 characters" in short.stderr
    port = free_port()
    with start_sentinel(
        "serve", "--port", port, env={"SENTINEL_CONSOLE_PASSWORD": PASSWORD}
    ) as one:
        wait_until(lambda: is_listening(port) or one.popen.poll() is not None)
        with pytest.raises(HTTPError, match="401"):
            fetch(f"http://127.0.0.1:{port}/?format=json")
        assert PASSWORD not in one.stderr
        assert "Cannot listen" in sentinel("serve", "--port", port, check=False).stderr
        assert one.stop(signal.SIGINT).status == 0
