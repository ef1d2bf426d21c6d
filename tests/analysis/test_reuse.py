import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.reuse.alignment import RUN_TOKENS
from sentinel.analysis.reuse.chunks import chunks
from sentinel.analysis.reuse.comparison import Seed
from sentinel.analysis.reuse.index import WorkIndex, sketch
from sentinel.analysis.reuse.phrases import chunk_pairs, default_budget, phrase_queries
from sentinel.analysis.reuse.tokens import Tokens
from tests.support.findings import filler
from tests.support.small_web import disguises
from tests.support.works import FILLER, SAME_SUBJECT, WORKS

LONG_PAGE = [" ".join(map(filler, range(start, start + 100))) for start in (0, 100)]
STOCK = [
    "at the end of the day",
    "as a matter of fact",
    "it goes without saying that",
    "for more information please contact us",
    "all rights reserved",
]


def compare(seed, text):
    return Seed(seed).compare(Tokens(text))


@pytest.mark.parametrize("language", WORKS)
def test_disguised_copies_are_caught_and_shortlisted(language):
    index = WorkIndex({name: sketch(Tokens(text)) for name, text in WORKS.items()})
    for kind, paragraphs in disguises(WORKS[language], language, LONG_PAGE).items():
        text = "\n".join(paragraphs)
        assert compare(WORKS[language], text).copied, kind
        assert index.shortlist(Tokens(text)) == [language], kind


@pytest.mark.parametrize("language", WORKS)
def test_a_shared_subject_is_no_copy(language):
    assert not compare(WORKS[language], SAME_SUBJECT[language]).copied


def test_stock_phrases_are_no_copy():
    def sprinkled(text):
        return " ".join(f"{a} {b}" for a, b in zip(STOCK, text.split(". "), strict=False))

    assert not compare(sprinkled(WORKS["en"]), sprinkled(". ".join(LONG_PAGE * 3))).copied


def test_a_rewording_with_no_long_passage_is_a_copy():
    retold = (
        "At Varrow Point the lighthouse keeper kept a ledger. Damp got at his brass fittings and "
        "turned everything dull, so he scrubbed until his knuckles cracked. A relative sometimes "
        "mailed seed catalogues. Later someone installed an electric beacon there."
    )
    assert compare(WORKS["en"], retold).copied


def test_a_short_work_must_be_nearly_whole():
    motto = "Quiet harbours never taught anyone the names of the winds"
    assert compare(motto, f"{FILLER[0]} {motto}.").copied
    assert not compare(motto, f"{FILLER[0]} the names of the winds").copied
    assert not compare("Good morning, everybody", "Good morning, everybody").copied


@pytest.mark.parametrize("language", WORKS)
def test_comments_around_a_copy_do_not_lower_its_similarity(language):
    work = WORKS[language]
    result = compare(work, f"{FILLER[0]}\n{work}\n{FILLER[1]}")
    assert (result.similarity, result.coverage) == (1, 1)
    (passage,) = result.passages
    assert (passage.seed_start, passage.start) == (0, len(FILLER[0]) + 1)
    assert passage.end - passage.start == passage.seed_end == len(work) - 1


def test_reordering_lowers_similarity_but_not_coverage():
    result = compare(WORKS["en"], " ".join(disguises(WORKS["en"], "en", FILLER)["reordered"]))
    assert result.similarity < 0.6
    assert result.coverage == 1


def test_chunks_follow_the_language():
    assert chunks("One, two three", "en") == ["one two", "two three"]
    assert chunks("我們喜歡音樂。", "zh") == ["我们", "喜欢", "音乐"]
    assert chunks("今日は天気です。", "ja") == ["今日は", "天気です"]


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        "\u200b".join,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.translate({code: code + 0xFEE0 for code in range(33, 127)}),
    ],
)
def test_spelling_tricks_hide_nothing(respell):
    for work in (WORKS["en"].replace("e", "é"), WORKS["ja"]):
        assert compare(work, respell(work)).coverage == 1


def test_long_and_repetitive_texts_are_aligned_whole():
    book = " ".join(map(filler, range(RUN_TOKENS)))
    assert compare(book, book).coverage == 1
    chant = "row your boat " * 200
    assert compare(chant, chant).coverage > 0.95


def test_boilerplate_of_many_works_shortlists_none_but_editions_all():
    notice = "No portion of this volume may be reproduced without written permission. "
    books = {str(n): notice + " ".join(map(filler, range(n * 20, n * 20 + 20))) for n in range(5)}
    editions = {f"edition {n}": WORKS["en"] for n in range(12)}
    index = WorkIndex({name: sketch(Tokens(text)) for name, text in (books | editions).items()})
    assert index.shortlist(Tokens(notice)) == []
    assert index.shortlist(Tokens(books["3"])) == ["3"]
    assert index.shortlist(Tokens(WORKS["en"])) == list(editions)


@pytest.mark.parametrize("language", WORKS)
def test_queries_are_few_and_spread_over_the_work(language):
    work = WORKS[language]
    budget = default_budget(work, language)
    queries = phrase_queries(work, language, budget)
    assert len(queries) <= budget <= chunk_pairs(work, language) / 5
    quarters = {work.index(query) * 4 // len(work) for query in queries if query in work}
    assert quarters == {0, 1, 2, 3}


def test_the_most_distinctive_phrase_comes_first():
    text = "It is as it was to be. " * 3 + "Phosphorescent cormorants outnumber barometers."
    assert phrase_queries(text, "en", 4)[0] == "Phosphorescent cormorants outnumber barometers"


def test_a_query_holds_whole_words_only():
    assert phrase_queries("Bartholomew's brass lens cost 3,600", "en", 1) == ["brass lens cost"]


def test_chinese_is_searched_in_both_scripts():
    assert phrase_queries("钟表匠转动发条", "zh", 2) == ["钟表匠转动发条", "鐘錶匠轉動發條"]


PIECES = st.sampled_from([*WORKS["en"].split(". "), *WORKS["ja"].split("。"), "!g ", '"', "\n"])
TEXTS = st.lists(PIECES | st.text(max_size=8), max_size=12).map("".join)


@given(TEXTS, TEXTS)
def test_passages_lie_within_both_texts_and_never_overlap(seed, text):
    result = compare(seed, text)
    assert 0 <= result.similarity <= 1
    assert 0 <= result.coverage <= 1
    assert result.passages or not result.copied
    for passage in result.passages:
        assert 0 <= passage.seed_start < passage.seed_end <= len(seed)
        assert 0 <= passage.start < passage.end <= len(text)
    assert all(left.end <= right.start for left, right in pairwise(result.passages))


@given(TEXTS, st.sampled_from(["en", "zh", "ja", None]))
def test_queries_hold_no_search_syntax(text, language):
    for query in phrase_queries(text, language, 5):
        assert query
        assert not set(query) & set('"!:<\n')
