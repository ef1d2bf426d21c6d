import csv
import io
import json
from dataclasses import replace
from hashlib import sha256

import pytest
from warcio.archiveiterator import ArchiveIterator

from sentinel.model.evidence import Evidence
from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Post, Revision
from sentinel.model.sites import Site
from tests.support.commands import invoke, rows
from tests.support.findings import NOW, flag, make_post, make_response
from tests.support.processes import program, run, sentinel
from tests.support.server import Reply


def test_a_review_from_queue_to_verdict_and_back(store):
    finding, _ = flag(store, *(make_post(n, "discs, QQ 12345678") for n in range(2)))
    [entry] = rows("review")
    assert (entry["campaign"], entry["findings"]) == (finding.campaign, 2)
    invoke("review", "confirm", finding.key, "f-0000000000", status=1)
    assert rows("review", "confirm", finding.campaign, "--note", "sure")[0]["confirmed"] == 2
    assert rows("review") == []
    rows("review", "undo", finding.key)
    rows("review", "note", finding.key, "unsure")
    rows("review", "reject", finding.key)
    [shown] = rows("review", "show", finding.key)
    assert (shown["state"], shown["note"]) == ("rejected", "unsure")
    assert len(rows("review", "contact", *shown["contacts"])) == 2
    assert len(rows("review", "show", finding.campaign)) == 2
    [entry] = rows("review", "--state", "confirmed")
    assert (entry["findings"], entry["verdicts"]) == (1, {"confirmed": 1, "rejected": 1})


def test_a_channel_is_managed_without_showing_its_url(store, serve):
    hook = serve(lambda hit: Reply("", 500))
    url = f"json://{hook.host}/hush"
    outputs = [
        invoke("alert", "add", "--name", "team", "--digest", "1h", stdin=f"{url}\n"),
        invoke("alert", "add", "nonsense://hush", status=1),
        invoke("alert", "remove", url, status=1),
        invoke("alert", "test", status=1),
    ]
    flag(store, make_post(1))
    assert rows("alert", "send") == [{"name": "team", "sent": 0, "waiting": 1}]
    outputs += [invoke("alert", "send", "--now", status=1), invoke("alert", "list")]
    assert "hush" not in "".join(result.output for result in outputs)
    hook.handler = lambda hit: "ok"
    assert rows("alert", "send", "--now") == [{"name": "team", "sent": 1, "waiting": 0}]
    invoke("alert", "remove", "team")
    assert rows("alert", "list") == []


def test_posts_are_exported_with_their_public_fields(any_store):
    aside = {"hidden_text": "unseen", "truncated": ["links"]}
    any_store.put([make_post(1, "软件\u2028", posted_at=NOW, quotes=["q"], **aside)])
    assert sentinel("export", "posts", "--format", "jsonl").rows == [
        {
            "id": "forum.example|1",
            "site": "forum.example",
            "url": "http://forum.example/t/1",
            "thread_id": None,
            "title": None,
            "author": None,
            "posted_at": "2026-03-01T12:00:00Z",
            "text": "软件\u2028",
            "quotes": ["q"],
            "signature": None,
            "language": None,
            "revision": 1,
            "deleted_at": None,
            "media": [],
            "short_links": {},
            "time_basis": None,
            "time_precision": None,
            "first_seen": "2026-03-01T12:00:00Z",
            **aside,
        }
    ]


@pytest.mark.parametrize("kind", ["posts", "findings"])
def test_exports_filter_like_search(store, kind):
    flag(store, make_post(1, "a", language="zh", author="Ann"), topic="fraud")
    flag(store, make_post(2, "b", site="b.example", posted_at=NOW.replace(year=2020)))
    filters = {
        "--site=b.example": "b",
        "--topic=fraud": "a",
        "--language=zh": "a",
        "--author=ann": "a",
        "--until=2021-01-01": "b",
    }
    for option, text in filters.items():
        assert [row["text"] for row in rows("export", kind, option)] == [text]


def test_sites_take_no_filter_of_posts(store):
    store.put([Site(id="a.example", url="http://a.example/", kind="forum", added_at=NOW)])
    assert [row["id"] for row in rows("export", "sites")] == ["a.example"]
    assert "only filter" in invoke("export", "sites", "--author", "x", status=1).stderr


def test_pages_are_exported_by_site(store):
    sites = ["a.example", "a.example/forum", "b.example"]
    page = {"url": "http://a.example/", "kind": "page", "series": "s"}
    store.put([Page(id=page_id(site, "page", "s"), site=site, **page) for site in sites])
    assert sorted(row["site"] for row in rows("export", "pages")) == sites
    assert [row["site"] for row in rows("export", "pages", "--site", "a.example")] == ["a.example"]


def test_csv_is_safe_for_spreadsheets(store):
    cells = {
        "=1+1": "'=1+1",
        " @SUM(A1)": "' @SUM(A1)",
        "-2+3": "'-2+3",
        "＝1": "'＝1",
        "a;=1": "a;'=1",
        '软件, "x"\n-y': '软件, "x"\n-y',
        "😀" * 20_000: "😀" * 16_350 + " [cut]",
    }
    store.put([make_post(number, text) for number, text in enumerate(cells)])
    data = invoke("export", "posts", "--format", "csv").stdout_bytes
    assert data.startswith(b"\xef\xbb\xbf")
    table = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert [row["text"] for row in table] == list(cells.values())


def test_an_export_replaces_a_file_only_when_told_and_complete(store, tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("mine")
    assert "--force" in invoke("export", "posts", "-o", path, status=1).stderr
    invoke("export", "posts", "-o", path, "--force", "--state", "open", status=1)
    assert path.read_text() == "mine"
    invoke("export", "posts", "-o", path, "--force")
    assert path.read_text("utf-8-sig").startswith('"id","site"')
    assert "Cannot write" in invoke("export", "posts", "-o", tmp_path / "no/a", status=1).stderr


def test_a_case_folder_verifies_and_shows_crawled_text_as_text(any_store, tmp_path):
    post = make_post(1, "<script>alert(1)</script> 软件")
    body = post.text.encode("gbk")
    headers = [("Set-Cookie", "hush"), ("Content-Encoding", "gzip"), ("Server", "é\r\nX: y")]
    response = make_response(body, "http://forum.example/帖 子", headers)
    [finding, _] = flag(any_store, post, make_post(2), fetched=response)
    flag(any_store, replace(post, revision=2, text="edited"), fetched=make_response(b"edited"))
    old = {"text": post.text, "content_hash": "", "revision": 1}
    any_store.put([Revision(id="r", site=post.site, post=post.id, change="edited", at=NOW, **old)])
    case = tmp_path / "case"
    assert "Findings: 3; responses: 2" in invoke("evidence", "-o", case).stdout

    checked = run(program("warcio"), "check", "-v", case / "evidence.warc.gz")
    assert checked.stdout.count("digest pass") == 3
    with (case / "evidence.warc.gz").open("rb") as archive:
        records = [
            (one.http_headers, one.content_stream().read()) for one in ArchiveIterator(archive)
        ]
    assert [content for _, content in records[1:]] == [body, b"edited"]
    assert [name for name, _ in records[1][0].headers] == ["Content-Type", "Server"]
    hashes = dict(line.split()[::-1] for line in (case / "SHA256SUMS").read_text().splitlines())
    others = [path for path in case.iterdir() if path.name != "SHA256SUMS"]
    assert hashes == {path.name: sha256(path.read_bytes()).hexdigest() for path in others}
    report = (case / "report.html").read_text("utf-8")
    assert "<script" not in report
    assert "&lt;/script&gt; 软件" in report
    assert sha256(body).hexdigest() in report

    assert "exists" in invoke("evidence", "-o", case, status=1).stderr
    assert "Findings: 1;" in invoke("evidence", finding.key, "-o", tmp_path / "one").stdout


SERIALISED = b"<!DOCTYPE html><html><head><script></script></head><body>Discs</body></html>"


@pytest.mark.parametrize(
    ("recorded", "site_is_rendered", "body", "record_type", "rendered"),
    [
        (True, False, b"<p>Discs", "resource", True),
        (False, True, SERIALISED, "response", False),
        (None, True, SERIALISED, "resource", True),
        (None, True, b"<html>\n<head></head><body>Discs</body></html>\n", "response", False),
        (None, False, SERIALISED, "resource", None),
        (None, False, SERIALISED.replace(b"script", b"style"), "response", False),
    ],
)
def test_a_rendered_page_is_no_warc_response(
    store, tmp_path, recorded, site_is_rendered, body, record_type, rendered
):
    site = {"id": "forum.example", "url": "http://forum.example/", "kind": "forum"}
    store.put([Site(**site, added_at=NOW, rendered=site_is_rendered)])
    headers = [("Content-Type", "text/html; charset=utf-8")]
    fetched = replace(make_response(body), headers=headers, rendered=bool(recorded))
    flag(store, make_post(1), fetched=fetched)
    if recorded is None:
        store.update(Evidence, {}, {"rendered": None})
    invoke("evidence", "-o", case := tmp_path / "case")
    with (case / "evidence.warc.gz").open("rb") as archive:
        _, record = [
            (one.rec_type, bool(one.http_headers), one.content_stream().read())
            for one in ArchiveIterator(archive, check_digests="raise")
        ]
    assert record == (record_type, record_type == "response", body)
    assert json.loads((case / "findings.jsonl").read_text())["responses"][0]["rendered"] is rendered
    assert ("a browser left it" in (case / "report.html").read_text()) == (rendered is not False)


def test_altered_evidence_makes_no_case(store, tmp_path):
    flag(store, make_post(1), fetched=make_response(b"page"))
    store.update(Evidence, {}, {"sha256": "0" * 64})
    assert "altered" in invoke("evidence", "-o", tmp_path / "case", status=1).stderr
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_prune_clears_the_search_index_and_refuses_minutes(store):
    flag(store, make_post(1, "bicycle"))
    assert "minutes" in invoke("prune", "--older-than", "6m", status=1).stderr
    assert rows("prune", "--older-than", "1s", "--dry-run")[0]["posts"] == store.count(Post) == 1
    assert "forum.example/t/1" in invoke("search", "bicycle").stdout
    assert rows("prune", "--older-than", "1s")[0]["removed"]
    store.put([make_post(1, "bicycle")])
    assert "forum.example/t/1" not in invoke("search", "bicycle").stdout
