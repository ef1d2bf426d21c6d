"""The floor of accuracy on saved forums, each in a folder as `inspect --save` writes it."""

from collections import Counter
from pathlib import Path

import msgspec
import pytest

from sentinel.extract.html.document import Document
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.read import extract_posts
from sentinel.services.discovery.fixture import EXPECTED, Fixture
from tests.support.forums import PRESETS, Forum
from tests.support.processes import sentinel

FOLDERS = sorted(Path(__file__).with_name("pages").iterdir())
# F1 of posts whose author, time and text are all exact. Raise a floor when extraction passes it.
FLOOR_WITH_SAMPLE = 1.0
FLOOR_OF_SINGLE_PAGES = 0.95


def count_posts(folder, *, alone=False):
    fixture = msgspec.json.decode((folder / EXPECTED).read_bytes(), type=Fixture)
    pages = [page for page in fixture.pages if page.posts is not None]
    docs = [Document((folder / page.file).read_text("utf-8-sig"), page.url) for page in pages]
    template = None if alone else learn_template(docs, fixture.now)
    counts = Counter()
    for page, doc in zip(pages, docs, strict=True):
        found, wanted = (
            Counter((post.author, post.posted_at, post.text) for post in posts)
            for posts in (extract_posts(doc, fixture.now, template=template), page.posts)
        )
        counts.update(found=found.total(), wanted=wanted.total(), right=(found & wanted).total())
    return counts


def f1(counts):
    return 2 * counts["right"] / (counts["found"] + counts["wanted"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_forums_sample_is_read_rightly(folder):
    assert f1(count_posts(folder)) >= FLOOR_WITH_SAMPLE


def test_pages_are_read_rightly_on_their_own():
    counts = sum((count_posts(folder, alone=True) for folder in FOLDERS), Counter())
    assert f1(counts) >= FLOOR_OF_SINGLE_PAGES


def test_inspect_saves_a_forum_as_a_fixture(serve, tmp_path):
    forum, folder = Forum(PRESETS["implicit"]), tmp_path / "report"
    command = ("inspect", serve(forum).url(forum.form.base), "--save", str(folder))
    sentinel(*command, "-s", "DOWNLOAD_DELAY=0")
    counts = count_posts(folder)
    assert counts["wanted"] > 5 and f1(counts) == 1
    [front] = sentinel("extract", str(folder / "01.html")).rows
    assert forum.form.language.boards.split("|")[0] in front["text"]

    again = sentinel(*command, check=False)
    assert again.status and "it is not empty" in again.stderr


def test_inspect_saves_the_pages_of_a_forum_that_it_cannot_learn(serve, tmp_path):
    url = serve({"/": "<p>Nothing but a greeting.</p>"}).url()
    arguments = ("--save", str(tmp_path / "report"), "-a", "strategy=links")
    assert sentinel("inspect", url, *arguments, check=False).status
    assert "greeting" in (tmp_path / "report" / "01.html").read_text("utf-8")
