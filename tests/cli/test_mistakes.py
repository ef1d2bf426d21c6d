"""Slips at the command line are named, and cost nothing."""

from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest

from sentinel.model.filters import Filters, parse_filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.ingest.steps import Ingest
from sentinel.services.review.misnamed import misnamed
from sentinel.services.search.searcher import Searcher
from sentinel.store import open_store
from tests.support.commands import invoke, rows
from tests.support.findings import flag, make_post
from tests.support.processes import program, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("part", ["", "-wal"])
def test_an_export_never_replaces_the_store(store, store_path, part):
    flag(store, make_post(1))
    Path("alias").symlink_to(Path(store_path).parent)
    target = f"alias/{Path(store_path).name}{part}"
    assert "the store" in invoke("export", "posts", "-o", target, "--force", status=1).stderr
    with open_store() as reopened:
        assert reopened.count(Post) == 1


def test_an_export_does_not_pass_for_an_older_kind_of_workbook(store):
    assert "posts.xlsx" in invoke("export", "posts", "-o", "posts.xls", status=1).stderr
    assert not Path("posts.xls").exists()


def test_a_curve_replaces_only_a_curve():
    table = "text,label\nonline casino bonus,1\na quiet walk,0\n"
    Path("labelled.csv").write_text(table)
    evaluate = ["topic", "evaluate", "gambling", "labelled.csv", "--svg"]
    assert "no SVG" in invoke(*evaluate, "labelled.csv", status=1).stderr
    assert Path("labelled.csv").read_text() == table
    for name in ["curve", "curve", "-"]:
        invoke(*evaluate, name)
    assert Path("curve").read_text().startswith("<svg")


def test_an_import_names_ignored_columns_and_takes_their_correction(any_store, monkeypatch):
    monkeypatch.setattr(
        import_module("sentinel.cli.import"), "open_store", lambda: nullcontext(any_store)
    )
    body = "7,Online casino bonus: deposit $10 and bet on baccarat today,Ann,2020-01-02,\n"
    first = invoke("import", "-", stdin=f"ID,Text,User,Date,\n{body}")
    assert "Ignored columns: user, date. " in first.stderr
    assert invoke("import", "-", stdin=f"ID,Text,Author,Posted at,\n{body}").stderr == ""
    invoke("import", "-", stdin=f"ID,Text,User,Date,\n{body}")
    [hit] = (
        Searcher(any_store).search("casino", parse_filters(author="ann", until="2020-01-02")).hits
    )
    assert (hit.post.author, hit.post.posted_at.year, hit.post.revision) == ("Ann", 2020, 1)
    assert [finding.posted_at for finding in any_store.find(Finding)] == [hit.post.posted_at]


@pytest.mark.parametrize("file", ["-", "copy.toml.txt"])
def test_a_topic_file_is_known_by_its_content(file):
    source = invoke("topic", "show", "drugs").stdout
    Path("copy.toml.txt").write_text(source, "utf-8")
    invoke("topic", "add", "copy", file, stdin=source)
    assert invoke("topic", "show", "copy").stdout == source


@pytest.mark.parametrize("line", ["中奖 = 2", "free entry = 2", "“prize” = 2"])
def test_a_term_without_straight_quotes_gets_the_remedy(line):
    message = invoke("topic", "add", "prizes", "-", stdin=f"[terms]\n{line}", status=1).stderr
    assert "line 2" in message
    assert "straight quotes" in message


@pytest.mark.parametrize(
    "command",
    ["review", "search discs", "export posts", "evidence -o case", "prune --older-than 1d"],
)
def test_a_mistyped_site_is_no_all_clear(store, command):
    flag(store, make_post(1), make_post(2, site="dump"))
    arguments = [*command.split(), "--site"]
    mistyped = invoke(*arguments, "forum.exampel", status=int("evidence" in command))
    assert "no site 'forum.exampel'. Known: dump, forum.example." in mistyped.stderr
    assert "Warning" not in invoke(*arguments, "dump").stderr


def test_only_names_that_nothing_has_are_misnamed(any_store):
    Ingest(any_store).save([make_post(1, "The kayak is for sale, and it is red", site="dump")])
    flag(any_store, make_post(2), topic="since-removed")
    for topic in ["gambling", "since-removed"]:
        assert misnamed(any_store, Filters(site="dump", topic=topic, language="en")) == []
    site, topic, language = misnamed(any_store, Filters(site="d", topic="gamblin", language="cn"))
    assert "Known: dump, forum.example." in site
    assert "'gamblin'. Known: counterfeits, drugs, fraud, gambling" in topic
    assert "'cn'" in language


def test_a_verdict_that_changes_nothing_says_why(store):
    [finding] = flag(store, make_post(1))
    assert "no verdict" in invoke("review", "undo", finding.campaign).stderr
    assert invoke("review", "confirm", finding.campaign).stderr == ""
    assert "--state" in invoke("review", "reject", finding.campaign).stderr


@pytest.mark.parametrize("command", ["site list", "alert list", "work list", "topic history drugs"])
@pytest.mark.usefixtures("store")
def test_an_empty_list_says_so_beside_its_output(command):
    result = invoke(*command.split())
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_paused_site_is_resumed_by_its_name():
    invoke("site", "add", "http://forum.example/")
    invoke("site", "pause", "forum.example")
    invoke("site", "resume", "forum.example")
    assert [site["watch"] for site in rows("site", "list")] == ["on"]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("staus", 2, "Did you mean 'status'?"),
        ("crawl -h", 0, "-a url="),
        ("inspect -h", 0, "Nothing is stored"),
        ("crawl forum http://127.0.0.1:1/", 2, "-a NAME=VALUE"),
        ("crawl forum --url http://127.0.0.1:1/", 2, "-a NAME=VALUE"),
        ("crawl forum -a url=http://127.0.0.1:1/ limit=5", 2, "Unexpected 'limit=5'"),
        ("inspect http://127.0.0.1:1/ timezone=UTC", 2, "Unexpected 'timezone=UTC'"),
        ("site add http://forum.example/ -a sweep=7", 1, "for sweep: '7' is not a duration"),
        ("site add http://forum.example/ -a budget=5,000", 1, "budget: give a whole number\n"),
        ("site add http://forum.example/ -a budget=3", 1, "give a whole number >= 24"),
        ("search caf\udce9", 1, "is not UTF-8"),
        ("export posts --site caf\udce9", 1, "is not UTF-8"),
        ("topic accept drugs caf\udce9", 1, "is not UTF-8"),
        (f"topic show drugs --version {10**30}", 1, "has no version"),
        ("review contact 12345678", 0, "qq:12345678"),
    ],
)
@pytest.mark.usefixtures("store")
def test_a_slip_gets_its_remedy(command, status, message):
    assert message in invoke(*command.split(), status=status).output


@pytest.mark.parametrize("command", ["topic list", "topic show drugs", "export posts --format csv"])
@pytest.mark.usefixtures("store")
def test_a_full_disk_is_named(command):
    result = run("sh", "-c", f'"$0" {command} > /dev/full', program("sentinel"), check=False)
    assert result.stderr == "Error: The output is incomplete: No space left on device\n"
    assert result.status == 1


def test_a_file_named_in_another_encoding_is_read():
    Path("caf\udce9.csv").write_text("text\nA red kayak\n")
    assert "rename the file" in invoke("import", "caf\udce9.csv", status=1).stderr
    assert rows("import", "caf\udce9.csv", "--site", "dump")[0]["new"] == 1
