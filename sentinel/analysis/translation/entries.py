"""Turns CC-CEDICT and EDICT into tables that lead to English and back.

A table's keys are folded text without the outer spaces. Its Chinese or Japanese keys give English
senses, and its English keys give Chinese or Japanese ones.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sentinel.model.search import Sense
from sentinel.text.english import SMALL_WORDS
from sentinel.text.searchable import is_run, needle, pieces, stem

LONGEST_HEADWORD = 8
LONGEST_PHRASE = 4
MOST_SENSES = 30
# What a word inside a longer definition counts for, beside a definition of one word.
PART_WEIGHT = 0.5

NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
LEAD_IN = re.compile(r"^(?:(?:lit\.|fig\.|to|be|an?|the) )+")
# Remarks on usage, cross-references, and EDICT's entry numbers.
REMARK = re.compile(
    r"CL:|EntL\d|see |used in |classifier for |(?:also|Taiwan) (?:pr\.|written)|surname |abbr\. "
    r"|(?:\w+ )?variant of "
)
RARE_SENSE = re.compile(r"\((?:arch|archaic|obs|obsc|old|literary|dialect|rare|oK|iK|ok|ik)\)")
INFLECTING = re.compile(r"[(,](?:v[15][a-z-]*|adj-i)[,)]")
SMALL_STEMS = frozenset(map(stem, SMALL_WORDS)) | {"s", "sb", "sth", "etc", "esp"}


@dataclass(slots=True)
class Entry:
    word: str
    # The part of the word that inflection leaves alone.
    root: str
    definitions: list[str]
    weight: float = 1.0


def cedict_entries(lines: Iterable[str]) -> Iterator[Entry]:
    """From lines like `價格 价格 [jia4 ge2] /price/`."""
    for line in lines:
        head, *definitions = line.rstrip().split("/")
        if len(forms := head.split()) > 2 and not line.startswith("#"):
            yield Entry(forms[1], forms[1], definitions)


def edict_entries(lines: Iterable[str]) -> Iterator[Entry]:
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
            yield Entry(word, word[:-1] if inflects else word, definitions, weight)


def build_table(entries: Iterable[Entry]) -> dict[str, list[Sense]]:
    table: defaultdict[str, dict[str, Sense]] = defaultdict(dict)
    # How many longer words start or end with a word: the dictionary's hint at how common it is.
    compounds: Counter[str] = Counter()

    def add(key: str, sense: Sense) -> None:
        known = table[key].get(sense.needle)
        if known is None or known.weight < sense.weight:
            table[key][sense.needle] = sense

    for entry in entries:
        parts = pieces(entry.root)
        if len(parts) != 1 or not is_run(root := parts[0]) or len(root) > LONGEST_HEADWORD:
            continue
        compounds.update(
            part for size in range(2, len(root)) for part in (root[:size], root[-size:])
        )
        for english in _english_senses(entry.definitions):
            add(root, english)
            add(english.needle.strip(), Sense(entry.word, root, english.weight * entry.weight))

    def rank(sense: Sense) -> float:
        return -sense.weight * (1 + compounds.get(sense.needle, 0)) ** 0.15

    return {key: sorted(senses.values(), key=rank)[:MOST_SENSES] for key, senses in table.items()}


def _english_senses(definitions: list[str]) -> Iterator[Sense]:
    position = 0
    for definition in definitions:
        rarity = 0.5 if RARE_SENSE.search(definition) else 1.0
        # Notes are nested two deep at most.
        plain = NOTE.sub("", NOTE.sub("", definition)).strip()
        if not plain or REMARK.match(plain):
            continue
        # What follows a comma explains: "Warsaw, capital of Poland".
        for wording in plain.partition(", ")[0].split(";"):
            wording = LEAD_IN.sub("", " ".join(wording.split()))
            stems = pieces(wording)
            if not stems or any(map(is_run, stems)):
                continue
            weight = round(rarity / (1 + 0.15 * position), 2)
            position += 1
            if len(stems) <= LONGEST_PHRASE:
                yield Sense(wording, needle(stems), weight)
            if len(stems) > 1:
                yield from _words_of(wording, weight)


def _words_of(wording: str, weight: float) -> Iterator[Sense]:
    words = {word: pieces(word) for word in re.findall(r"\w+", wording)}
    telling = {
        word: stems for word, stems in words.items() if stems and stems[0] not in SMALL_STEMS
    }
    if len(telling) <= LONGEST_PHRASE:
        for word, stems in telling.items():
            yield Sense(word, needle(stems), round(weight * PART_WEIGHT / len(telling) ** 0.5, 2))
