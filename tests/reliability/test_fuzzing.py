"""Whatever an operator types is refused with a message, or works."""

import re
from contextlib import suppress
from typing import get_type_hints

import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.errors import InputError
from sentinel.model.rules import Rule
from sentinel.model.sites import Site, SiteOptions
from sentinel.model.topics import Topic, format_topic, parse_topic
from sentinel.services.sites.config import add_site, find_site
from sentinel.services.topics.scoring import Scorer
from sentinel.store import open_store
from tests.support.findings import make_post

WORDS = st.sampled_from(
    ["disc", "软件", "USD", "price", "rate", "day", "(a+)+$", "*", " ", "\u200b", "｜disc｜", ""]
) | st.text(max_size=4)
NUMBERS = st.sampled_from([0, 1, -1, 1e308, -1e308, 5e-324, 10**30]) | st.floats()
VALUES = st.one_of(
    WORDS,
    NUMBERS,
    st.booleans(),
    st.lists(WORDS, max_size=3),
    st.dictionaries(WORDS, NUMBERS | st.lists(WORDS, max_size=2), max_size=3),
)
RULE = {"name": "cheap", "fact": "price", "below": 20, "unit": "USD", "heads": ["disc"]}
TOPIC = {"terms": {"disc": 1, "软件": 2}, "synonyms": {"disc": ["CD"]}}
TEXT = "Selling a disc or CD for $5 at 3% a day, 软件只要五元 price (a+)+$ " + "a" * 100
TYPED = st.lists(
    st.sampled_from(
        ["{id}", "{slug}", "/", "/t/", "..", "?", "[", "]", ":", "%", "0", "9" * 12, "d", "s", "-"]
        + ["\0", "\udcff", " ", ",", "div", ">", "Asia", "UTC", "ids", "é", "a.example", "@"]
    ),
    max_size=4,
).map("".join)


def changes_to(kind):
    return st.dictionaries(st.sampled_from(sorted(get_type_hints(kind))), VALUES, max_size=1)


@given(changes_to(Topic), changes_to(Rule), st.dictionaries(WORDS, NUMBERS, max_size=2))
@settings(max_examples=300)
def test_any_topic_file_is_refused_or_scores(changes, rule_changes, terms):
    content = TOPIC | {"terms": TOPIC["terms"] | terms, "rules": [RULE | rule_changes]} | changes
    try:
        topic = parse_topic(tomli_w.dumps(content), "fuzzed")
    except InputError:
        return
    assert parse_topic(format_topic(topic), "fuzzed").terms == topic.terms
    for finding in Scorer([topic]).findings(make_post(1, TEXT, language="en")):
        assert 0.5 <= finding.score <= 1


@given(st.lists(st.sampled_from(re.findall(r"\w+|\W", tomli_w.dumps(TOPIC))), max_size=30))
def test_any_text_is_refused_or_a_topic(pieces):
    with suppress(InputError):
        assert parse_topic("".join(pieces), "fuzzed").terms


@given(
    TYPED, st.dictionaries(st.sampled_from(sorted(get_type_hints(SiteOptions))), TYPED, max_size=1)
)
@settings(max_examples=300)
def test_any_address_and_option_is_refused_or_stored(tmp_path_factory, rest, options):
    with open_store(str(tmp_path_factory.getbasetemp() / "fuzzed.db")) as store:
        store.delete(Site, {"watch": "on"})
        try:
            site = add_site(store, f"https://a.example{rest}", "forum", options)
        except InputError:
            assert not store.count(Site)
            return
        assert find_site(store, site.id).options == site.options
