"""Learning among stored posts, of which one in a hundred is on the topic, and from verdicts."""

from datetime import timedelta
from statistics import mean

import pytest
from msgspec.structs import replace

from sentinel.errors import InputError, Stale
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.topics import format_topic, parse_topic
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import Scorer
from sentinel.services.training import feedback
from sentinel.services.training.drafts import draft_topic
from sentinel.services.training.examples import keep_examples, shipped_background
from sentinel.services.training.train import learn_topic, save_draft
from sentinel.store import open_store
from tests.support.adverts import add_posts, advert, chatter, examples
from tests.support.commands import invoke, rows

STORED = [*map(advert, range(6)), *map(chatter, range(600))]


def put_posts(store, texts):
    now = utc_now() + timedelta(milliseconds=1)
    store.put([Post(id=f"b|{t}", site="b", text=t, first_seen=now) for t in dict.fromkeys(texts)])


def flagged(topic, texts):
    return mean(assessment.flagged for assessment in Scorer([topic]).assess_all(texts))


def judge(store, findings):
    for finding in findings:
        verdict = "rejected" if finding.text in STORED[6:] else "confirmed"
        store.update(Finding, {"id": finding.id}, {"verdict": verdict, "reviewed_at": utc_now()})


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        open_store(str(tmp_path_factory.mktemp("learnt") / "store.db")) as store,
    ):
        patch.setenv("SENTINEL_ENCODER", "off")
        put_posts(store, STORED)
        return draft_topic(store, "t", examples())


def with_findings(store, learnt):
    source = format_topic(learnt.topic)
    catalog.save_topic(store, "t", source, learnt.curve, training=learnt.training)
    keep_examples(store, "t", examples())
    add_posts(store, STORED, ["t"])


def test_the_outlook_holds_on_fresh_posts(learnt):
    recall = flagged(learnt.topic, map(advert, range(100, 300)))
    false = flagged(learnt.topic, map(chatter, range(1000, 2500)))
    precision, outlook = recall / (recall + 99 * false), learnt.outlook
    assert min(precision, recall) > 0.7
    assert outlook.precision < precision + outlook.margin
    assert outlook.recall == pytest.approx(recall, abs=outlook.margin)
    assert outlook.per_thousand == pytest.approx(10 * recall + 990 * false, abs=5)


def test_a_topic_that_fills_much_of_the_store_is_not_learnt_as_ordinary(store):
    put_posts(store, [*map(advert, range(80)), *map(chatter, range(240))])
    topic = draft_topic(store, "t", examples()).topic
    assert flagged(topic, map(advert, range(100, 200))) > 0.85
    assert flagged(topic, map(chatter, range(1000, 1200))) < 0.03


def test_few_examples_promise_no_precision(store):
    put_posts(store, STORED[:250])
    outlook = draft_topic(store, "t", examples(4)).outlook
    assert outlook.precision is None
    assert "too few to tell" in str(outlook)


def test_positive_examples_alone_do_on_an_empty_store(store):
    given = ["Cheap replica watches, message me", "Replica bags from the factory", "高仿手表 批发"]
    learnt = learn_topic(store, "t", dict.fromkeys(given, True))
    assert learnt.outlook is None
    assert flagged(learnt.topic, [*given, "Replica watches and bags, cheap"]) == 1
    assert flagged(learnt.topic, map(chatter, range(300))) < 0.05


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        ('Beware, I got this today: "{}" Do not reply.', "a warning: “Beware”"),
        ("{}\nThe scammers sent me that. Be careful.", "a warning: “scammers”"),
        ("提醒大家：{}", "a warning: “提醒”"),
        ("{}. Not a scam.", "mentions"),
        ('"{}"', "mentions"),
    ],
)
def test_a_warning_that_quotes_an_advert_is_set_aside(learnt, frame, reason):
    assessment = Scorer([learnt.topic]).assess(frame.format(", ".join(examples(2))))
    assert assessment.score > 0.5
    assert assessment.reason.startswith(reason)
    assert assessment.flagged == (reason == "mentions")


def test_a_topic_of_warnings_goes_without_the_filter(store):
    warnings = [f"Beware! They sold me {text}" for text in examples(10)]
    assert flagged(draft_topic(store, "t", dict.fromkeys(warnings, True)).topic, warnings) == 1


def test_the_posts_that_teach_most_lie_on_both_sides_of_the_threshold(store, learnt):
    with_findings(store, learnt)
    listed = rows("topic", "teach", "t", "--limit", "100")
    doubts = [abs(row["score"] - 0.5) for row in listed]
    assert doubts == sorted(doubts)
    assert {row["state"] for row in listed} == {"open", "filtered"}
    assert len(listed) < 0.06 * len(STORED)
    assert "nearly reaches" in store.find(Finding, {"flagged": False})[0].reason


def test_verdicts_give_a_new_version_that_can_be_undone(any_store, learnt):
    with_findings(any_store, learnt)
    offered = feedback.teaching_order(any_store, "t", feedback.NEW_VERDICTS)
    judge(any_store, offered[:-1])
    assert feedback.improve_topics(any_store) == []
    judge(any_store, offered[-1:])
    [improved] = feedback.improve_topics(any_store)
    rejected = [finding.text for finding in any_store.find(Finding, {"verdict": "rejected"})]
    assert flagged(improved.topic, rejected) == 0
    assert rows("topic", "history", "t")[0]["note"] == "learnt from 10 new verdicts"
    invoke("topic", "restore", "t")
    assert catalog.load_topic(any_store, "t").fragments == learnt.topic.fragments
    assert catalog.topic_outlook(any_store, "t") == learnt.outlook
    assert feedback.topics_due(any_store) == []


@pytest.mark.parametrize(
    ("edit", "is_due"),
    [({"description": "Replicas"}, True), ({"improve": False}, False), ({"threshold": 9}, False)],
)
def test_what_people_set_is_not_learnt_away(store, learnt, edit, is_due):
    with_findings(store, learnt)
    catalog.save_topic(store, "t", format_topic(replace(learnt.topic, **edit)))
    assert catalog.topic_curve(store, "t") == learnt.curve
    judge(store, feedback.teaching_order(store, "t"))
    assert feedback.topics_due(store) == ["t"] * is_due


def test_a_topic_from_an_empty_store_is_learnt_again_after_the_first_crawl(store):
    learn_topic(store, "t", examples())
    put_posts(store, STORED)
    [improved] = feedback.improve_topics(store)
    assert improved.outlook
    assert feedback.topics_due(store) == []


def test_posts_that_a_listed_term_finds_stay_found(store):
    put_posts(store, [*STORED[6:250], *(f"{text} zorblat" for text in STORED[250:280])])
    catalog.save_topic(store, "t", "[terms]\nzorblat = 2")
    topic = draft_topic(store, "t", examples()).topic
    assert flagged(topic, [f"{text} zorblat" for text in STORED[300:340]]) > 0.9
    assert flagged(topic, shipped_background()) == 0


def test_a_draft_does_not_replace_what_was_saved_meanwhile(store):
    draft = draft_topic(store, "t", examples(3))
    catalog.save_topic(store, "t", "[terms]\ndice = 1")
    with pytest.raises(Stale):
        save_draft(store, draft)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("[terms]\na = 1\nthreshold = 5", "above \\[terms\\]"),
        ("[terms]\na = 1\n[synonyms]\na = 3", "for 'a' under \\[synonyms\\]"),
        ("near = 0\n[terms]\na = 1", "`near` must be"),
    ],
)
def test_a_slip_in_a_topic_file_is_named(source, cause):
    with pytest.raises(InputError, match=cause):
        parse_topic(source, "t")
