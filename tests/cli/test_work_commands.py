import csv
import json

import pytest
from click.testing import CliRunner

from sentinel.cli import main
from sentinel.services.ingest.steps import Ingest
from tests.support.findings import make_post
from tests.support.small_web import page
from tests.support.works import FILLER, SAME_SUBJECT, WORKS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tale.txt").write_text(WORKS["en"])
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments):
    return list(map(json.loads, run(*arguments).stdout.splitlines()))


def test_a_work_is_added_listed_exported_and_removed(store):
    Ingest(store).save([make_post(1, WORKS["en"], author="=1+1")])
    assert [(row["name"], row["copies"]) for row in rows("work", "add", "tale.txt")] == [
        ("tale", 1)
    ]
    assert rows("work", "add", "tale.txt") == rows("work", "list")
    (copy,) = rows("work", "copies", "tale")
    assert (copy["state"], copy["similarity"]) == ("live", 1)
    (line,) = csv.DictReader(run("work", "takedown").stdout.lstrip("\ufeff").splitlines())
    assert (line["url"], line["author"]) == (copy["url"], "'=1+1")
    run("work", "remove", "tale")
    assert rows("work", "list") == []


def test_a_folder_is_added_and_its_bad_files_are_named(folder):
    (folder / "books/asia").mkdir(parents=True)
    (folder / "books/asia/clock.txt").write_bytes(WORKS["zh"].encode("gbk"))
    (folder / "books/post.html").write_text(page(WORKS["ja"]))
    for name in ("short.txt", "scan.pdf", ".hidden.txt", "cover.png"):
        (folder / "books" / name).write_text("Too short")
    errors = run("work", "add", "books", status=1).stderr.splitlines()
    assert ["scan.pdf" in errors[0], "short is too short" in errors[1], len(errors)] == [1, 1, 2]
    sizes = {row["name"]: row["characters"] for row in rows("work", "list")}
    assert sizes == {"asia/clock": len(WORKS["zh"]), "post": len(WORKS["ja"])}


def test_a_name_is_not_taken_over_by_accident(folder):
    (folder / "other.txt").write_text(FILLER[0])
    run("work", "add", "My tale", "tale.txt")
    assert "--replace" in run("work", "add", "My tale", "other.txt", status=1).stderr
    (row,) = rows("work", "add", "My tale", "other.txt", "--replace")
    assert (row["name"], row["characters"]) == ("My tale", len(FILLER[0]))


def test_rows_are_compared_in_order(folder):
    texts = [WORKS["en"], SAME_SUBJECT["en"], ""]
    lines = [json.dumps({"seed": WORKS["en"], "text": text}) for text in texts]
    (folder / "rows.jsonl").write_text("\n".join(lines))
    results = rows("compare", "rows.jsonl")
    assert [row["copied"] for row in results] == [True, False, False]
    assert results[0]["passages"][0]["text"] == WORKS["en"][:-1]


def test_two_pages_also_get_jaccard_scores(folder):
    for name, links in (("a.html", "xy"), ("b.html", "yz")):
        anchors = [(f"http://{host}.test/", "more") for host in links]
        (folder / name).write_text(page(WORKS["en"], links=anchors))
    (row,) = rows("compare", "a.html", "b.html")
    assert (row["copied"], row["link_score"], row["term_score"]) == (True, 0.3333, 1)


def test_a_missing_or_empty_file_is_named(folder):
    (folder / "empty.txt").touch()
    assert "empty.txt has no text" in run("compare", "empty.txt", "tale.txt", status=1).stderr
    assert "Cannot read lost.txt" in run("compare", "tale.txt", "lost.txt", status=1).stderr
    assert "Cannot read lost.txt" in run("work", "add", "lost.txt", "tale.txt", status=1).stderr
