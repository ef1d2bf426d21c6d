"""The shipped topics on model-labelled offers and on talk about them."""

import csv
from importlib.resources import files
from pathlib import Path

import pytest

from sentinel.model.topics import parse_topic
from sentinel.services.topics.scoring import Scorer

NAMES = ["counterfeits", "drugs", "fraud", "gambling", "lending", "piracy", "spam", "stolen-data"]


def shipped(name):
    return parse_topic(
        (files("sentinel.data") / "topics" / f"{name}.toml").read_text("utf-8"), name
    )


def cases(name):
    lines = Path(__file__).with_name("cases.tsv").read_text("utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if row["topic"] == name]


@pytest.mark.parametrize("name", NAMES)
def test_tells_offers_from_talk_and_reads_their_prices(name):
    scorer = Scorer([shipped(name)])
    assert {case["flagged"] for case in cases(name)} == {"0", "1"}
    for case in cases(name):
        result = scorer.assess(case["text"])
        assert result.flagged == (case["flagged"] == "1"), (case["text"], result.reason)
        if case["price"]:
            value, currency = case["price"].split()
            prices = [(fact.value, fact.currency) for fact in result.facts]
            assert (float(value), currency) in prices, case["text"]


def test_a_reason_quotes_the_longest_wording_of_a_term():
    topic = parse_topic('terms."真人百家" = 1\nsynonyms."真人百家" = ["真人百家乐"]', "games")
    assert Scorer([topic]).assess("真人百家乐开业").reason == "mentions “真人百家乐”"


@pytest.mark.parametrize("name", NAMES)
def test_rules_name_listed_terms_and_no_phrase_is_listed_twice(name):
    topic = shipped(name)
    assert {term for rule in topic.rules for term in rule.terms + rule.also} <= topic.terms.keys()
    phrases = [*topic.terms, *(phrase for group in topic.synonyms.values() for phrase in group)]
    assert [phrase for phrase in set(phrases) if phrases.count(phrase) > 1] == []
