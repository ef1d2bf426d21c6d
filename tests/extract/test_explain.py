import pytest

from sentinel.extract.induction.weights import Decision
from sentinel.services.parsing.saved_pages import read_page
from tests.extract.test_posts import NOW, TEXTS, post
from tests.support.processes import sentinel

THREAD = "".join(post(number, text) for number, text in enumerate(TEXTS, 11))
URL = "http://forum.test/t/1"


def test_a_score_follows_the_formula_of_the_weights_file():
    decision = Decision(base=1, add={"a": 2}, multiply={"b": 0.5}, subtract={"c": 0.25})
    assert decision.score({"a": 3, "b": 2, "c": 1}) == (1 + 2 * 3) * 0.5**2 - 0.25
    with pytest.raises(KeyError, match="unweighed"):
        decision.score({"unweighed": 1})


def test_the_command_shows_candidates_with_scores_and_features(tmp_path):
    (page := tmp_path / "page.html").write_text(THREAD)
    [plain], [explained] = (
        sentinel("extract", str(page), "--url", URL, *option).rows for option in ([], ["--explain"])
    )
    assert explained | {"explanation": None} == plain
    explanation = explained["explanation"]
    accepted = explanation["candidates"][0]
    assert (accepted["post"], accepted["count"], accepted["rejected"]) == ("div.post", 3, None)
    author = accepted["fields"]["author"][0]
    assert author["selector"] == explanation["template"]["author"]
    assert (author["example"], author["features"]["links_to_profile"]) == ("member11", 1)


def test_a_rejection_names_the_test_that_failed():
    teasers = "".join(
        post(number, text).replace("</span>", f'</span><h3><a href="/t/{number}">{text}</a></h3>')
        for number, text in enumerate(TEXTS, 11)
    )
    explanation = read_page(teasers, URL, NOW, explain=True).explanation
    assert explanation.verdict == "no posts were found"
    assert "teasers" in explanation.candidates[0].rejected


def test_a_first_post_may_be_called_the_subject():
    opening = post(10, " ".join(TEXTS * 2)).replace('"body"', '"body" id="subject_msg"')
    opening = opening.replace('class="post"', 'class="card"')
    assert len(read_page(opening + THREAD, URL, NOW).posts) == 4


def test_no_further_kind_of_post_may_take_the_bylines_of_the_known_ones():
    notice = f'<div><a href="/user/9">Al</a> <i>2027-01-01</i><span class="when">{TEXTS[0] * 4}'
    posts = "".join(post(n, f"{text} {n} " * 9) for n, text in enumerate(TEXTS, 11))
    page = read_page(f"{notice}</span></div>{posts}", URL, NOW, explain=True)
    rejections = {group.body: group.rejected for group in page.explanation.candidates}
    assert "bylines of the known posts" in rejections["span.when"]
    assert all(found.posted_at for found in page.posts)
