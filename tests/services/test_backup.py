"""Backups of both stores, and the way back from them."""

import stat
from itertools import count

import pytest
from msgspec import inspect

from sentinel.config import WITHHELD_PROXY
from sentinel.errors import StoreError
from sentinel.model.access import Access, Login
from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.transfer import Transfer
from sentinel.services.admin.backup import back_up
from sentinel.services.admin.transfer import copy_store, record_kinds
from sentinel.services.alerts.channels import add_channel
from sentinel.services.sites.access import save_access
from sentinel.store import open_store
from tests.services.test_transfer import contents, example
from tests.support.commands import invoke, rows
from tests.support.findings import flag, make_post
from tests.support.forums import Forum
from tests.support.offline import Offline
from tests.support.processes import crawl


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday.db"


def test_everything_comes_back_from_a_private_file(any_store, file, tmp_path):
    for kind in record_kinds():
        any_store.put([example(inspect.type_info(kind))])
    assert {row["records"] for row in rows("backup", file, "--with-secrets")} == {1}
    assert list(file.parent.iterdir()) == [file]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.chmod(0o400)
    invoke("store", "copy", file, tmp_path / "restored.db")
    stored = {kind: any_store.find(kind) for kind in record_kinds()}
    assert stored.items() <= contents(tmp_path / "restored.db").items()


def test_no_byte_of_a_secret_is_kept_unless_asked_for(any_store, file):
    login = Login(username="watcher", password="s3cret-word")
    any_store.put([Access(id=f"site{n}", login=login) for n in range(200)])
    save_access(any_store, "hidden", proxy="http://agent:s3cret-proxy@127.0.0.1:1")
    add_channel(any_store, "json://127.0.0.1:1/s3cret-token")
    assert "left out" in invoke("backup", file).stderr
    assert b"s3cret" not in file.read_bytes()
    assert contents(file)[Access] == [Access(id="hidden", proxy=WITHHELD_PROXY)]
    assert any_store.count(Access) == 201


def test_a_restored_site_is_not_visited_without_its_proxy(store, file, serve):
    site = serve({})
    save_access(store, site.host, proxy="http://127.0.0.1:1")
    invoke("backup", file)
    result = crawl("site", url=site.url(), env={"SENTINEL_STORE": file}, check=False)
    assert "left out of the backup" in result.stderr and not site.hits


def test_no_file_is_replaced_by_mistake_or_by_half_a_backup(store, store_path, file, monkeypatch):
    file.write_text("Sunday's")
    assert "--force" in invoke("backup", file, status=1).stderr
    assert "store itself" in invoke("backup", store_path, "--force", status=1).stderr
    assert "Cannot write" in invoke("backup", file.parent / "typo" / "a.db", status=1).stderr

    def fail(_):
        raise StoreError("The disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("sentinel.services.admin.backup._remove_secrets", fail)
        invoke("backup", file, "--force", status=1)
    assert [path.read_text() for path in file.parent.iterdir()] == ["Sunday's"]
    invoke("backup", file, "--force")
    assert contents(file)[Post] == []


def test_a_write_under_way_is_neither_waited_for_nor_copied(store, store_path, file):
    store.put([make_post(1)])
    store.count(Transfer)  # Creating its table is a write.
    with store.batch(), open_store(str(store_path)) as other:
        store.put([make_post(2)])
        assert back_up(other, file, print)["posts"] == 1


def test_a_backup_of_mongodb_holds_no_finding_without_its_post(mongo_uri, file):
    numbers = count()
    with open_store(mongo_uri) as store:

        def write(_):
            store.put([post := make_post(next(numbers))])
            flag(store, post)

        back_up(store, file, write)
    saved = contents(file)
    assert (
        {finding.post for finding in saved[Finding]} == {post.id for post in saved[Post]} != set()
    )


def test_a_crawl_under_way_is_finished_from_its_backup(mongo_uri, file, tmp_path, monkeypatch):
    forum = Forum(threads=40)
    with open_store(mongo_uri) as store:
        live = Offline(store, forum).run(limit=1)
        scan = store.scan

        def scan_beside_a_crawl(kind, **options):
            for number, records in enumerate(
                scan(kind, size=1 if kind.collection == "pages" else 99)
            ):
                yield records
                if kind.collection == "pages" and number == 0:
                    live.run(limit=6)

        monkeypatch.setattr(store, "scan", scan_beside_a_crawl)
        back_up(store, file, print)
        whole = {post.id for post in live.run().posts()}
    copy_store(str(file), str(tmp_path / "restored.db"), print)
    with open_store(str(tmp_path / "restored.db")) as restored:
        assert restored.count(Post) < len(whole)
        assert not restored.count(Page, {"fetched_at": {"$ne": None}, "priority": None})
        resumed = Offline(restored, forum)
        resumed.now = live.now
        assert {post.id for post in resumed.run().posts()} == whole
