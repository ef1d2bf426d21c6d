"""Exports for other tools, checked with those tools' own libraries, and redacted case folders."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
import stix2
from openpyxl import load_workbook
from pymisp import MISPEvent
from stix2validator import validate_string
from warcio.archiveiterator import ArchiveIterator

from sentinel.model.access import Access, Cookie, Login
from sentinel.model.findings import Finding
from sentinel.services.ingest.steps import Ingest
from tests.support.commands import invoke, rows
from tests.support.findings import NOW, flag, make_post, make_response

GIVEN = (
    "QQ 10203040 wa.me/447700900123 a@example.org https://shop.example.com/it's?a=1 "
    "http://203.0.113.9/ bit.ly/AbC 4111 1111 1111 1111 DE89370400440532013000"
)


@pytest.fixture
def contacts(any_store):
    flag(any_store, make_post(1, GIVEN, author="ann", posted_at=NOW - timedelta(days=3)))
    asking = make_post(2, "Is 07700 900123 real? See news.example.net", "b.example", author="bob")
    Ingest(any_store, ["piracy"]).save([asking])
    return any_store


@pytest.mark.usefixtures("contacts")
def test_contacts_as_rows():
    exported = {row["contact"]: row for row in rows("export", "contacts")}
    number = exported["phone:447700900123"]
    assert (number["posts"], number["offers"], number["authors"]) == (2, 1, ["ann", "bob"])
    assert number["sites"] == ["b.example", "forum.example"]
    assert (number["first_seen"][:10], number["last_seen"][:10]) == ("2026-02-26", "2026-03-01")
    assert len(exported) == 9
    assert len(rows("export", "contacts", "--state", "open")) == 8
    assert len(rows("export", "contacts", "--site", "b.example")) == 2
    assert rows("export", "contacts", "--found-since", "2026-03-02") == []
    assert len(rows("export", "posts", "--found-since", "2026-03-01")) == 2
    for kind in ("contacts", "posts", "findings"):
        assert "1111 1111" not in invoke("export", kind, "--format", "csv").stdout


@pytest.mark.usefixtures("contacts")
def test_contacts_as_stix():
    first, second = (invoke("export", "contacts", "--format", "stix").stdout for _ in range(2))
    assert json.loads(first)["objects"] == json.loads(second)["objects"]
    assert validate_string(first).is_valid
    objects = stix2.parse(first).objects
    named = {one.name for one in objects if one.type == "indicator"}
    assert "qq:10203040" in named and named.isdisjoint({"domain:example.net"}) and len(named) == 7
    account = stix2.UserAccount(account_type="qq", user_id="10203040")
    assert {account.id, stix2.DomainName(value="example.net").id} <= {one.id for one in objects}
    empty = invoke("export", "contacts", "--format", "stix", "--author", "nobody").stdout
    assert validate_string(empty).is_valid


@pytest.mark.usefixtures("contacts")
def test_contacts_as_a_misp_event():
    first, second = MISPEvent(), MISPEvent()
    for event in (first, second):
        event.load(invoke("export", "contacts", "--format", "misp").stdout)
    assert [one.uuid for one in (first, *first.attributes)] == [
        one.uuid for one in (second, *second.attributes)
    ]
    typed = {one.value: (one.type, one.to_ids) for one in first.attributes}
    assert typed["203.0.113.9"] == ("ip-dst", True)
    assert typed["447700900123"] == ("phone-number", True)
    assert typed["example.net"] == ("domain", False)
    allowed = first.describe_types["category_type_mappings"]
    assert all(one.type in allowed[one.category] for one in first.attributes)


def test_a_helpline_is_no_indicator(store):
    flag(store, make_post(1, "Bet with us, QQ 10203040. Gambling problem? Call 1-800-555-0199"))
    [event] = json.loads(invoke("export", "contacts", "--format", "misp").stdout).values()
    blocked = {one["value"]: one["to_ids"] for one in event["Attribute"]}
    assert blocked == {"qq:10203040": True, "8005550199": False}


def test_a_workbook_keeps_crawled_text_as_text(store, tmp_path):
    flag(store, make_post(1, "=1+1\x07 软件", posted_at=NOW))
    invoke("export", "findings", "-o", path := tmp_path / "findings.xlsx")
    names, cells = load_workbook(path).active.rows
    row = {name.value: cell for name, cell in zip(names, cells, strict=True)}
    assert (row["text"].value, row["text"].data_type) == ("=1+1 软件", "s")
    assert (row["score"].value, row["posted_at"].value) == (0.8, NOW.replace(tzinfo=None))


def test_an_export_resumes_with_what_is_new_or_changed(store, tmp_path):
    def news(status=0, kind="findings"):
        found = rows("export", kind, "--resume", tmp_path / "handed", status=status)
        return [row["post"] for row in found]

    flag(store, make_post(1), make_post(2))
    assert (len(news()), news()) == (2, [])
    flag(store, make_post(3), found_at=NOW - timedelta(days=1))
    store.update(Finding, {"post": "forum.example|1"}, {"verdict": "confirmed"})
    assert news() == ["forum.example|1", "forum.example|3"]
    assert news(status=1, kind="posts") == []


def test_revisions_on_their_own(store):
    post = make_post(1, "First words", author="ann")
    for version in (post, replace(post, text="Something else")):
        Ingest(store).save([version])
    [row] = rows("export", "revisions", "--author", "ann")
    assert (row["change"], row["text"], row["url"]) == ("edited", "First words", post.url)


MEMBERS_PAGE = """<html><head><title>Discs</title><meta name="csrf" content="TOKEN1"></head>
<body data-user="watcher7"><script>user = {name: "watcher7", token: "TOKEN2"}</script>
<iframe src="/ad"/>
<div id="wrap"><ul><li><a href="/u/77">watcher7</a><li><a href="/logout?h=TOKEN3">Log out</a></ul>
<div class="post"><b>seller</b><!-- TOKEN4 --><p data-token="TOKEN5">Cheap 光盘 for sale</p>
<a href="/like?p=1&formhash=TOKEN6">Like</a>
<a href="/r?p=1;a1b2c3=0a1b2c3d4e5f60718293TOKEN7">Report</a>
<input type="hidden" value="TOKEN8"></div><p>Online: watcher7</p></div></body></html>"""


@pytest.mark.parametrize(
    "access",
    [
        {"login": Login(username="watcher7", password="hunter22")},
        {"cookies": [Cookie(name="s", value="TOKEN9", domain="forum.example")]},
        {},
    ],
)
def test_a_case_folder_does_not_give_the_account_away(store, tmp_path, access):
    store.put([Access(id="forum.example", **access)])
    response = make_response(MEMBERS_PAGE.encode(), "http://forum.example/t/1?sid=TOKEN0")
    flag(store, make_post(1, "Cheap 光盘 for sale", author="seller"), fetched=response)

    def contents(*options):
        invoke("evidence", "-o", case := tmp_path / f"case{len(options)}", *options)
        with (case / "evidence.warc.gz").open("rb") as archive:
            records = ArchiveIterator(archive, check_digests="raise")
            pages = [f"{one.rec_headers}{one.content_stream().read().decode()}" for one in records]
        return pages[1], (case / "report.html").read_text() + (case / "findings.jsonl").read_text()

    page, others = contents()
    assert "TOKEN" not in page + others and "watcher7" not in page + others
    assert "<b>seller</b><p>Cheap 光盘 for sale</p>" in page and "conversion" in page
    assert "Removed, as it was fetched under a login" in others
    assert MEMBERS_PAGE in contents("--with-account")[0]
