"""A query in another language, with the senses that the collected posts support."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import chain

from sentinel.analysis.search.query import PHRASE, QueryVersion, Term
from sentinel.analysis.translation.translator import Translator, Word
from sentinel.model.search import Sense, Translation
from sentinel.text.searchable import is_run, pieces

# A sample of the posts that have a needle, by number.
Sample = Callable[[str], Collection[int]]

KEPT_SENSES = 8
# A post in the query's own language comes before an equally good one in another.
TRANSLATED_WEIGHT = 0.9
# For a lone character, which is as often a part of some other word.
CHARACTER_WEIGHT = 0.4
# For a sense that is never seen in a post with the rest of the query.
ALONE_WEIGHT = 0.5


@dataclass(slots=True)
class Choice:
    word: Word
    senses: list[Sense]


def translate_query(
    query: str, translator: Translator, sample: Sample
) -> tuple[QueryVersion, list[Translation]]:
    """There are no translations if a quoted phrase cannot be translated whole."""

    def supported(word: Word) -> list[Sense]:
        return [sense for sense in _candidates(word, translator) if sample(sense.needle)]

    def cut(text: str) -> list[Word]:
        return list(translator.words(text, lambda word: bool(supported(word))))

    phrases = [cut(phrase) for phrase in PHRASE.findall(query) if pieces(phrase)]
    # A lone character in quotation marks is asked for as a character.
    is_character = any(len(phrase) == 1 == len(phrase[0].needle) for phrase in phrases)
    if is_character or any(word.is_small or not supported(word) for word in chain(*phrases)):
        return QueryVersion([]), []
    words = [*chain(*phrases), *cut(PHRASE.sub(" ", query))]
    telling = {word.needle: word for word in words if len(words) == 1 or not word.is_small}
    choices = [Choice(word, supported(word)) for word in telling.values()]
    _prefer_company(choices, sample)
    translations = [
        Translation(translator.target, choice.word.text, senses)
        for choice in choices
        if (senses := [sense.word for sense in choice.senses if sense.needle != choice.word.needle])
    ]
    terms = {choice.word.needle: _term(choice) for choice in choices}
    reading = QueryVersion(
        list(terms.values()),
        groups=[[terms[word.needle] for word in phrase] for phrase in phrases],
        weight=TRANSLATED_WEIGHT,
    )
    return reading, translations


def _candidates(word: Word, translator: Translator) -> list[Sense]:
    senses = {sense.needle: sense.scaled(_trust(sense.needle)) for sense in translator.senses(word)}
    # Names and numbers stay as they are, and Chinese and Japanese share many words.
    if translator.target != "en" or not is_run(word.needle):
        senses[word.needle] = Sense(word.text, word.needle, 1.0)
    return list(senses.values())


def _trust(needle: str) -> float:
    return CHARACTER_WEIGHT if len(needle) == 1 else 1.0


def _prefer_company(choices: list[Choice], sample: Sample) -> None:
    """Keep each word's best senses, favouring those seen in a post with another word's."""
    posts = [set().union(*(sample(sense.needle) for sense in each.senses)) for each in choices]
    for choice, own in zip(choices, posts, strict=True):
        others = [numbers for numbers in posts if numbers is not own]
        weighed = [
            sense.scaled(ALONE_WEIGHT)
            if all(numbers.isdisjoint(sample(sense.needle)) for numbers in others)
            else sense
            for sense in choice.senses
        ]
        choice.senses = sorted(weighed, key=lambda sense: -sense.weight)[:KEPT_SENSES]


def _term(choice: Choice) -> Term:
    best = max((sense.weight for sense in choice.senses), default=1.0)
    needles = {sense.needle: sense.weight / best for sense in choice.senses}
    return Term(needles, min(best, 1.0) ** 0.5 * _trust(choice.word.needle))
