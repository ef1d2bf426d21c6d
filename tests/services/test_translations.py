"""A saved topic's terms in other languages, by the real dictionaries."""

import pytest

from sentinel.model.topics import Topic
from sentinel.services.topics.catalog import load_topics, save_topic, topic_source
from sentinel.services.topics.scoring import Scorer
from sentinel.services.topics.translations import translate_topic


def assess(store, source, text):
    save_topic(store, "mine", source)
    assert topic_source(store, "mine") == source
    return Scorer(load_topics(store, ["mine"])).assess(text)


@pytest.mark.parametrize(
    ("term", "text", "written"),
    [
        ("ivory", "出售象牙手镯", "象牙"),
        ("online casino", "最大的線上賭場", "線上賭場"),
        ("cocaine", "コカインあります", "コカイン"),
        ("大麻", "Cheap cannabis here", "cannabis"),
        ("假护照", "We make fake passports", "fake passports"),
    ],
)
def test_a_term_is_found_in_another_language(any_store, term, text, written):
    result = assess(any_store, f'terms."{term}" = 1', text)
    [hit] = result.terms
    assert (result.flagged, hit.term, text[hit.start : hit.end]) == (True, term, written)


@pytest.mark.parametrize(
    "refusal", ["translate = false", 'exceptions = ["象牙"]', 'synonyms.ivory = ["白料"]']
)
def test_a_translation_can_be_refused(store, refusal):
    assert not assess(store, f"{refusal}\nterms.ivory = 1", "出售象牙手镯").terms


def test_single_characters_and_parts_of_definitions_are_left_out():
    translations = translate_topic(Topic(name="t", terms={"ivory": 1, "lucky777": 1}))
    assert translations["zh"] == {"ivory": ["象牙"]}


def test_a_learnt_topic_is_known_by_three_of_its_key_words(store):
    words = ["casino", "baccarat", "bonus"]
    source = "[fragments]\n" + "".join(f'"｜{word}｜" = 2\n' for word in words)
    assert assess(store, source, "赌场百家乐，天天有奖金").flagged
    assert not assess(store, source, "年终奖金发了，想去赌场看看").flagged
