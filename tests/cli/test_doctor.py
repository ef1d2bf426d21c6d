import pytest

from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.model.transfer import Transfer
from sentinel.services.admin.doctor import run_checks
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import deliver, queue_alert
from tests.support.processes import free_port, sentinel
from tests.support.server import Reply


@pytest.fixture
def no_browser(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sentinel.services.admin.chromium.PROGRAMS", ["chromium"])


def check(name, location, send=False):
    return next(found for found in run_checks(str(location), send=send) if found.check == name)


def test_a_sound_machine_passes(any_store, chromium, serve):
    webhook = serve(lambda hit: "ok")
    add_channel(any_store, f"json://{webhook.host}/hook", name="desk")
    states = {row["check"]: row["state"] for row in sentinel("doctor", "--send").rows}
    assert {states[name] for name in ("store", "alerts: desk", "browser", "dictionary: zh")} == {
        "ok"
    }
    assert webhook.targets == ["/hook"]


def test_a_bad_uri_fails_without_showing_its_password(no_browser):
    uri = f"mongodb://ops:s3cret@127.0.0.1:{free_port()}/"
    result = sentinel("doctor", env={"SENTINEL_STORE": uri}, check=False)
    assert result.status == 1
    assert (result.rows[0]["state"], result.rows[1]["check"]) == ("failed", "browser")
    assert "database name" in result.rows[0]["detail"]
    assert "s3cret" not in result.stdout + result.stderr


def test_another_kind_of_file_and_an_unfinished_copy_fail(store, store_path, tmp_path, no_browser):
    (notes := tmp_path / "notes.txt").write_text("Not a database. " * 20)
    assert "not a database" in check("store", notes).detail
    store.put([Transfer(id="elsewhere")])
    assert "store copy" in check("store", store_path).remedy


def test_a_missing_browser_fails_only_once_a_site_needs_it(store, store_path, no_browser):
    assert check("browser", store_path).state == "warning"
    store.put([Site(id="a", url="http://a/", kind="forum", rendered=True, added_at=utc_now())])
    found = check("browser", store_path)
    assert found.state == "failed"
    assert "apt install chromium" in found.remedy


def test_a_browser_that_does_not_start_fails(store_path, monkeypatch):
    monkeypatch.setenv("SENTINEL_BROWSER", "false")
    found = check("browser", store_path)
    assert found.state == "failed"
    assert "does not start" in found.detail


def test_a_failing_channel_is_named_but_not_its_token(store, store_path, serve, no_browser):
    webhook = serve(lambda hit: Reply("no", 500))
    add_channel(store, f"json://{webhook.host}/t0ken", name="desk")
    assert check("alerts: desk", store_path).state == "ok"
    assert not webhook.hits
    assert check("alerts: desk", store_path, send=True).state == "failed"
    queue_alert(store, "key", "Title", "Body")
    list(deliver(store))
    found = check("alerts: desk", store_path)
    assert found.state == "failed"
    assert "t0ken" not in repr(found)
