import xml.etree.ElementTree as ET

import numpy as np
import pytest

from sentinel.analysis.learning import plot, svm
from sentinel.analysis.learning.curve import Curve
from sentinel.analysis.learning.vocabulary import FrequencyLearner, from_description
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.errors import InputError
from sentinel.model.topics import Topic

CURVE = Curve([1, 2, 3, 4, 5, 6, 7, 8], [False, False, False, True, False, True, True, True], 0.1)


def test_the_svm_reaches_its_optimum():
    random = np.random.default_rng(1)
    cells = random.random((60, 25)) < 0.2
    cells[7] = False
    topic_matcher, signs = random.random(60) + 0.5, np.where(cells[:, :3].any(axis=1), 1.0, -1.0)
    rows = svm.SparseRows(cells.nonzero()[1], cells.sum(axis=1), topic_matcher, np.ones(25))
    weights, bias = svm.fit(rows, signs, np.zeros(60), np.ones(60), intercept=True)
    dense = cells * topic_matcher[:, None]
    errors = signs * np.maximum(0, 1 - signs * (dense @ weights + bias))
    assert np.abs(weights - dense.T @ errors).max() < 0.1
    assert abs(bias - errors.sum()) < 0.1


def test_the_curve_counts_texts_at_or_above_a_threshold():
    assert (CURVE.at(4).precision, CURVE.at(4).recall) == (0.8, 1)
    assert (CURVE.at(6).precision, CURVE.at(6).recall) == (1, 0.75)


def test_an_asked_precision_gets_the_most_recall():
    assert 5 < CURVE.threshold_for(0.9) <= 6
    assert 3 < CURVE.threshold_for(0.8) <= 4


def test_a_precision_out_of_reach_is_refused():
    with pytest.raises(InputError, match="the highest is 0.50"):
        Curve([1, 2], [True, False], 0.1).threshold_for(0.9)


def test_the_threshold_lies_midway_between_labels_that_do_not_overlap():
    curve = Curve([1, 2, 6, 7], [False, False, True, True], 0.1)
    assert curve.best_threshold() == pytest.approx(4, abs=0.05)


def test_plots_mark_the_threshold_in_use():
    points, in_use = CURVE.points(6), CURVE.at(6)
    circle = ET.fromstring(plot.as_svg(points, in_use)).find("{*}circle")
    assert (circle.get("cx"), circle.get("cy")) == ("225.0", "0.0")
    assert "O" in plot.as_text(points, in_use).splitlines()[1]


@pytest.mark.parametrize(
    ("cutoff", "terms"),
    [(1.0, {"disc": 60, "軟體": 30, "cheap": 10}), (0.9, {"disc": 60, "軟體": 30})],
)
def test_frequency_weights_are_cut_at_a_share_of_occurrences(cutoff, terms):
    texts = ["the disc " * 6 + "軟體，" * 3 + "Cheap", "weather"]
    learner = FrequencyLearner(Topic(name="t"), texts, [True, False], cutoff)
    assert learner.learn([True, True]).terms == terms


def test_a_description_gives_a_topic_that_works():
    description = "People who are selling counterfeit watches and replica handbags. 出售假冒手表"
    topic = from_description("fakes", description, ["People say hello"] * 50)
    assert "people" not in topic.terms
    topic_matcher = TopicMatcher([topic])
    assert topic_matcher.raw("I sell a counterfeit watch") >= topic.threshold
    assert topic_matcher.raw("大量假冒手表") >= topic.threshold
    assert topic_matcher.raw("People watch too much television") < topic.threshold


def test_a_description_gives_acronyms_and_not_its_own_phrasing():
    topic = from_description("t", "I am looking for adverts that take Western Union (WU).", [])
    assert topic.synonyms["western union"] == ["wu"]
    assert not topic.terms.keys() & {"looking", "adverts", "wu"}


def test_a_japanese_description_keeps_its_kanji_words():
    assert from_description("t", "腕時計を販売する広告", []).terms.keys() == {"腕時計", "販売"}


def test_a_whole_word_counts_once_and_is_shown_where_it_stands():
    topic = Topic(name="t", threshold=0.1, fragments={"｜free｜": 2, "｜free｜entry｜": 1})
    [scored] = TopicMatcher([topic]).weigh("ＦＲＥＥ  entry, free")
    assert [hit.term for hit in scored.hits] == ["ＦＲＥＥ", "entry"]
    assert sum(hit.weight for hit in scored.hits) == pytest.approx(scored.raw, abs=0.01)
    assert TopicMatcher([topic]).raw("freedom") == 0
