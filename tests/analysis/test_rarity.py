import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.fragments import Fragments
from sentinel.analysis.learning.rarity import USUAL_SHARE, RarityCurve, apparent_share
from sentinel.analysis.shapes import shape_of, shape_offsets
from sentinel.model.topics import Topic
from sentinel.text.normalise import Normalised


def curve_of(examples, posts):
    return RarityCurve(examples, posts, np.full(len(posts), np.nan), lowest=0.1)


@pytest.mark.parametrize("share", [0.005, 0.01, 0.05, 0.2])
def test_estimates_hold_on_fresh_scores(share):
    random = np.random.default_rng(1)

    def on_topic(count):
        return random.normal(6, 1.5, count)

    def ordinary(count):
        return random.standard_t(5, count) * 0.8

    planted = round(3000 * share)
    curve = curve_of(on_topic(50), np.concatenate([on_topic(planted), ordinary(3000 - planted)]))
    point = curve.at(curve.best_threshold())
    recall, false = ((draw(50_000) >= point.threshold).mean() for draw in (on_topic, ordinary))
    precision = share * recall / (share * recall + (1 - share) * false)
    assert min(precision, recall) > 0.6
    assert (point.precision, point.recall) == pytest.approx((precision, recall), abs=0.2)


def test_examples_that_score_like_any_post_do_not_make_the_topic_common():
    random = np.random.default_rng(2)
    examples, posts = random.normal(size=20), random.normal(size=2000)
    curve = curve_of(examples, posts)
    assert apparent_share(examples, posts) == USUAL_SHARE
    assert (posts >= curve.best_threshold()).mean() < 0.06
    assert curve.at(curve.best_threshold()).precision < 0.2


@given(st.floats(-5, 5), st.floats(-5, 5))
def test_scores_that_are_all_alike_give_a_threshold(example, post):
    curve = curve_of(np.full(2, example), np.full(300, post))
    point = curve.at(curve.best_threshold())
    assert point.threshold >= 0.1
    assert 0 <= point.f1 <= 1


def test_a_shape_keeps_how_a_text_is_written():
    assert shape_of("Buy 250mg!") == "＿Ａａａ＿００ａａ！＿"
    assert shape_of("at 𝐂𝐀𝐒𝐈𝐍𝐎 now") == shape_of("on C A S I N O too") == "＿ａａ＿ＤＤ＿ａａ＿"


@given(st.text(max_size=60))
def test_every_text_has_its_hits_within_it(text):
    assert len(shape_offsets(text)) == len(shape_of(text)) + 1
    fragments = Fragments(
        Topic(name="t", fragments=dict.fromkeys([" ", "a", "0", "＿", "Ｈ＿"], 1))
    )
    for hit in fragments.explain(Normalised(text)):
        assert hit.term == text[hit.start : hit.end] != ""


@pytest.mark.parametrize("written", ["𝐜𝐚𝐬𝐢𝐧𝐨", "c a s i n o", "cаsinо", "c̲a̲s̲i̲n̲o̲"])
def test_fragments_see_through_disguises(written):
    fragments, text = (
        Fragments(Topic(name="t", fragments={"｜casino｜": 5})),
        f"best {written} here",
    )
    assert fragments.score(text) == fragments.score("best casino here") > 0
    assert written.startswith(fragments.explain(Normalised(text))[0].term)
