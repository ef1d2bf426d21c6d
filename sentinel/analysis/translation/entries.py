"""Turns CC-CEDICT and EDICT into tables that lead to English and back.

A table's keys are folded text without the outer spaces. Its Chinese or Japanese keys give English
senses, and its English keys give Chinese or Japanese ones.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

from sentinel.model.search import Sense
from sentinel.text.english import SMALL_WORDS
from sentinel.text.normalise import normalise
from sentinel.text.searchable import PIECE, is_run, needle, pieces, stem

LONGEST_HEADWORD = 8
LONGEST_PHRASE = 4
MOST_SENSES = 30
# What a word inside a longer definition counts for, beside a definition of one word.
PART_WEIGHT = 0.5
# How fast a word's senses lose weight down its entry.
LATER_SENSE = 0.15

NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
LEAD_IN = re.compile(r"^(?:(?:lit\.|fig\.|to|be|an?|the) )+")
# Remarks on usage, cross-references, and EDICT's entry numbers.
REMARK = re.compile(
    r"CL:|EntL\d|see |used in |classifier for |(?:also|Taiwan) (?:pr\.|written)|surname |abbr\. "
    r"|(?:\w+ )?variant of "
)
RARE_SENSE = re.compile(r"\((?:arch|archaic|obs|obsc|old|literary|dialect|rare|oK|iK|ok|ik)\)")
INFLECTING = re.compile(r"[(,](?:v[15][a-z-]*|adj-i)[,)]")
UNTELLING = SMALL_WORDS | {"s", "sb", "sth", "etc", "esp"}


@dataclass(slots=True)
class DictionaryEntry:
    word: str
    # The part of the word that inflection leaves alone.
    root: str
    definitions: list[str]
    weight: float = 1.0


def cedict_entries(lines: Iterable[str]) -> Iterator[DictionaryEntry]:
    """From lines like `價格 价格 [jia4 ge2] /price/`."""
    for line in lines:
        head, *definitions = line.rstrip().split("/")
        if len(forms := head.split()) > 2 and not line.startswith("#"):
            # A word's usual reading tends to have most definitions. A capital marks a name.
            weight = min(1.0, 0.8 + len(definitions) / 25) * (0.9 if forms[2][1:2].isupper() else 1)
            yield DictionaryEntry(forms[1], forms[1], definitions, weight)


def edict_entries(lines: Iterable[str]) -> Iterator[DictionaryEntry]:
    """From lines like `売る [うる] /(v5r,vt) to sell/(P)/`; EDICT2 parts spellings by ";"."""
    for line in lines:
        head, *definitions = line.rstrip().split("/")
        if not definitions:
            continue
        spellings, _, readings = head.strip().removesuffix("]").partition(" [")
        # "(P)" marks a common word, and "(uk)" one that is usually written in kana.
        weight = 1.0 if "(P)" in definitions else 0.6
        words = spellings.split(";") + (readings.split(";") if "(uk)" in definitions[0] else [])
        for word in (NOTE.sub("", word) for word in words):
            inflects = INFLECTING.search(definitions[0]) and (len(word) > 2 or word[:1] > "\u3400")
            yield DictionaryEntry(word, word[:-1] if inflects else word, definitions, weight)


def build_table(entries: Iterable[DictionaryEntry]) -> dict[str, list[Sense]]:
    table: defaultdict[str, list[Sense]] = defaultdict(list)
    # How many longer words start or end with a word: the dictionary's hint at how common it is.
    compounds: Counter[str] = Counter()
    for entry in entries:
        parts = pieces(entry.root)
        if len(parts) != 1 or not is_run(root := parts[0]) or len(root) > LONGEST_HEADWORD:
            continue
        for size in range(2, len(root)):
            compounds[root[:size]] += 1
            compounds[root[-size:]] += 1
        wordings = (wording for each in entry.definitions for wording in _wordings(each))
        for position, wording in enumerate(wordings):
            factor = entry.weight / (1 + LATER_SENSE * position)
            for sense in wording:
                table[root].append(english := sense.scaled(factor))
                table[english.needle.strip()].append(Sense(entry.word, root, english.weight))
    _wordings.cache_clear()

    def rank(sense: Sense) -> float:
        return float(sense.weight * (1 + compounds.get(sense.needle, 0)) ** 0.15)

    for key, senses in table.items():
        if len(senses) > 1:
            best: dict[str, Sense] = {}
            for sense in sorted(senses, key=rank, reverse=True):
                best.setdefault(sense.needle, sense)
            table[key] = list(best.values())[:MOST_SENSES]
    return table


@lru_cache(maxsize=100_000)
def _wordings(definition: str) -> tuple[tuple[Sense, ...], ...]:
    """For each way in which a definition puts it: the whole, and the words in it."""
    # Notes are nested two deep at most.
    plain = NOTE.sub("", NOTE.sub("", definition)).strip()
    if REMARK.match(plain):
        return ()
    weight = 0.5 if RARE_SENSE.search(definition) else 1.0
    # What follows a comma explains: "Warsaw, capital of Poland".
    wordings = (" ".join(wording.split()) for wording in plain.partition(", ")[0].split(";"))
    return tuple(filter(None, (_senses(LEAD_IN.sub("", each), weight) for each in wordings)))


def _senses(wording: str, weight: float) -> tuple[Sense, ...]:
    words = PIECE.findall(wording.lower() if wording.isascii() else normalise(wording))
    if not words or any(run for run, _ in words):
        return ()
    stems = {word: stem(word) for _, word in words}
    senses = []
    if len(words) <= LONGEST_PHRASE:
        senses.append(Sense(wording, needle([stems[word] for _, word in words]), weight))
    telling = [word for word in stems if word not in UNTELLING]
    if len(words) > 1 and len(telling) <= LONGEST_PHRASE:
        share = weight * PART_WEIGHT / sqrt(len(telling) or 1)
        senses += [Sense(word, f" {stems[word]} ", share) for word in telling]
    return tuple(senses)
