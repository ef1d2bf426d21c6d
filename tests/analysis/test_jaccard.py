from math import log

import pytest

from sentinel.analysis.jaccard import Likeness, count_terms, link_score, term_score
from sentinel.model.similar import Profile
from tests.support.works import FILLER, SAME_SUBJECT, WORKS


def profile(text, links=""):
    return Profile(url="", terms=count_terms(text), links=frozenset(links))


def score(inputs, page):
    likeness = Likeness(inputs)
    likeness.see(page)
    likeness.reweigh()
    return likeness.score(page)


def test_the_two_formulas():
    assert link_score(frozenset("abc"), frozenset("bcde")) == 2 / 5
    assert term_score({"a": 1, "b": 2}, {"b": 3, "c": 1}) == 6 / (5 + 10 - 6)
    assert link_score(frozenset(), frozenset()) == term_score({}, {}) == 0


def test_terms_weigh_by_rarity_and_by_their_words():
    left = Profile(url="", terms={"brass": 2, "brass lens": 1})
    shared, phrase = log(3 / 2), log(3 / 1 * 2)
    expected = 2 * shared**2 / (4 * shared**2 + phrase**2 + shared**2 - 2 * shared**2)
    assert score([left], Profile(url="", terms={"brass": 1})).terms == pytest.approx(expected)


def test_a_score_is_the_mean_over_the_inputs_of_two_halves():
    scores = score([profile("lantern", "ab"), profile("compost", "cd")], profile("lantern", "ab"))
    assert scores == pytest.approx((0.5, 0.5))
    assert scores.combined == pytest.approx(0.5)


def test_repeated_pairs_are_terms():
    assert count_terms("Brass lens, the brass lens") == {"brass": 2, "lens": 2, "brass lens": 2}


@pytest.mark.parametrize("language", WORKS)
def test_a_shared_subject_scores_higher(language):
    inputs = [profile(WORKS[language])]
    assert score(inputs, profile(SAME_SUBJECT[language])) > score(inputs, profile(FILLER[0]))
