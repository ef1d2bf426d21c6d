import json

from click.testing import CliRunner

from sentinel.cli import main

SUBJECTS = ["How do I mend a slate roof", "Where to buy copper nails", "Is thatch worth the cost",
            "Moss on the north side again", "Gutters that never stay clear"]  # fmt: skip
THREAD = "".join(
    f'<div class="post" id="p{n}"><a href="/user/{n}">ann{n}</a> <i>2026-05-0{n} 10:00</i>'
    f'<div class="text">{text}</div></div>'
    for n, text in enumerate(["屋顶又漏水了，请问应该怎么修理？", "换一块新的油毡就可以了。"], 1)
)
LISTING = "".join(
    f'<div><a href="/thread-{n}-1.html">{subject}</a> <i>2026-05-01</i></div>'
    for n, subject in enumerate(SUBJECTS, 101)
)
ARTICLE = f"<p>{'The roof of the house is made of slate and it does not leak. ' * 30}</p>"


def extract(*arguments):
    result = CliRunner().invoke(main, ["extract", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_saved_page_in_its_own_encoding(tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(f'<meta charset="gbk">{THREAD}'.encode("gbk"))
    (row,) = extract(path)
    assert (row["kind"], row["language"]) == ("thread", "zh")
    assert [(post["author"], post["posted_at"]) for post in row["posts"]] == [
        ("ann1", "2026-05-01T10:00:00Z"),
        ("ann2", "2026-05-02T10:00:00Z"),
    ]
    assert row["posts"][1]["text"] == "换一块新的油毡就可以了。"


def test_rows_of_each_kind_and_one_past_a_limit(tmp_path):
    path = tmp_path / "pages.jsonl"
    pages = [LISTING, "<div>" * 100_000, ARTICLE + THREAD]
    path.write_text("\n".join(json.dumps({"url": "http://a.test/", "html": h}) for h in pages))
    listing, refused, blog = extract(path)
    assert (listing["kind"], refused["kind"], blog["kind"]) == ("listing", "refused", "page")
    assert listing["threads"][0] == {
        "id": "101",
        "url": "http://a.test/thread-101-1.html",
        "title": SUBJECTS[0],
    }
    assert "line 2: the page nests" in refused["error"]
    assert (blog["language"], blog["posts"]) == ("en", [])


def test_a_missing_file_is_named(tmp_path):
    result = CliRunner().invoke(main, ["extract", str(tmp_path / "gone.html")])
    assert result.exit_code == 1
    assert "gone.html" in result.output


def test_an_empty_file_is_an_error(tmp_path):
    (tmp_path / "page.html").touch()
    result = CliRunner().invoke(main, ["extract", str(tmp_path / "page.html")])
    assert (result.exit_code, result.output) == (1, "Error: the page is empty\n")


def test_a_threads_text_holds_a_quote_only_if_it_is_new_to_the_page(tmp_path):
    bodies = [
        "My shed leaks. The felt is twenty years old.",
        "<blockquote>ann1 said:<p>The felt is twenty years old.</p></blockquote>Then replace it.",
        "<blockquote>Bitumen lasts a decade.</blockquote>So says the maker's leaflet.",
    ]
    path = tmp_path / "page.html"
    path.write_text(
        "".join(
            f"<div class='post' id='p{n}'><a href='/user/{n}'>ann{n}</a>"
            f"<time>2026-05-0{n} 10:00</time><div class='body'>{body}</div></div>"
            for n, body in enumerate(bodies, 1)
        )
    )
    (row,) = extract(path)
    assert row["text"].count("twenty years") == row["text"].count("Bitumen") == 1
    assert row["posts"][1]["quotes"] == ["ann1 said:\nThe felt is twenty years old."]
