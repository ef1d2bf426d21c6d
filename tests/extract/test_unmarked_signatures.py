from dataclasses import replace

import pytest

from sentinel.extract.induction.signatures import closing_of
from sentinel.model.posts import Revision
from tests.support.forums import PRESETS, Forum, languages, layouts
from tests.support.offline import Offline

MOTTO = "Measure twice, cut once."
APPENDED = replace(
    layouts.LISTS,
    post=layouts.LISTS.post.replace("</div>{signature}", "{signature}</div>"),
    signature="<br><br>{}",
)
MOTTOES = [f"Member of the garden club since {year}" for year in range(1990, 2030)]


def form(mottoes):
    language = replace(languages.ENGLISH, signatures="|".join(mottoes))
    return replace(PRESETS["id-folder"], layout=APPENDED, language=language)


@pytest.mark.parametrize(
    ("text", "others", "closing"),
    [
        (f"Yes.\n{MOTTO}", [f"No.\n{MOTTO}"], MOTTO),
        (f"Yes.\nAnn\n{MOTTO}", [f"No.\nAnn\n{MOTTO}"], f"Ann\n{MOTTO}"),
        (f"Yes.\nAnn\n{MOTTO}", [f"No.\nAnn\n{MOTTO}", f"So.\n{MOTTO}"], MOTTO),
        (f"Yes.\n{MOTTO}", [f"No.\n{MOTTO}", "Why?", "How?"], None),
        (f"Yes.\n{MOTTO}", [f"Yes.\n{MOTTO}"], None),
        (f"Yes.\n{MOTTO}", [], None),
        (MOTTO, [f"No.\n{MOTTO}"], None),
        ("Yes.\nThanks!", ["No.\nThanks!"], None),
    ],
)
def test_a_signature_closes_most_of_an_authors_different_posts(text, others, closing):
    assert closing_of(text, others) == closing


def test_a_crawl_parts_all_signatures_and_records_no_edit_when_they_change(store):
    forum = Forum(form(MOTTOES), threads=30)
    crawl = Offline(store, forum).run()
    signed = [post for post in crawl.posts() if post.signature]
    assert len(signed) > 20
    assert not [post for post in crawl.posts() if "garden club since" in post.text]

    forum.redesign(language=form([MOTTO]).language)
    crawl.run(revisit=True)
    assert {post.id: (post.text, post.signature) for post in crawl.posts() if post.signature} == {
        post.id: (post.text, MOTTO) for post in signed
    }
    assert not store.find(Revision)
