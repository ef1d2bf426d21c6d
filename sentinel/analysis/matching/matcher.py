"""One pass over a text for any number of phrases."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from ahocorasick_rs import AhoCorasick, Implementation

from sentinel.analysis.matching.candidate import Candidate
from sentinel.analysis.matching.chinese import Segmentation
from sentinel.analysis.matching.spelling import is_spelling, stands_apart
from sentinel.text import folding
from sentinel.text.english import inflections
from sentinel.text.normalise import normalise
from sentinel.text.pinyin import EVERYDAY_READINGS

# A phrase as it is listed, and its span in the normalised text.
Match = tuple[str, int, int]
_PLACE = itemgetter(1, 2, 0)


class Matcher:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: dict[str, list[str]] = {}
        literal: dict[str, list[str]] = {}
        for phrase in phrases:
            plain = " ".join(normalise(phrase).split())
            # Symbols at an end, as in "c++" or an emoji, are the point of such a phrase.
            if folding.skeleton(plain[:1]) and plain[-1:].isalnum():
                for form in _forms(plain):
                    self._phrases.setdefault(form, []).append(phrase)
            elif plain:
                literal.setdefault(plain, []).append(phrase)
        by_skeleton: dict[str, list[str]] = {}
        for form in self._phrases:
            for skeleton in _skeletons(form):
                by_skeleton.setdefault(skeleton, []).append(form)
        self._forms = list(by_skeleton.values())
        self._chinese = ["".join(forms) if _is_han(forms[0]) else "" for forms in self._forms]
        self._automaton = _automaton(by_skeleton)
        self._literal_phrases = list(literal.values())
        self._literal_automaton = _automaton(literal) if literal else None

    def find(self, text: str) -> list[Match]:
        """Every occurrence of a phrase in a normalised text, overlapping ones too."""
        words = Segmentation(text)
        found: dict[tuple[str, int], int] = {}
        for reading in folding.readings(text):
            for form, start, end in self._find_forms(text, reading, words):
                for phrase in self._phrases[form]:
                    found[phrase, start] = end
        if self._literal_automaton:
            for index, start, end in self._literal_automaton.find_matches_as_indexes(text, True):
                if stands_apart(text, start, end):
                    found.update({(phrase, start): end for phrase in self._literal_phrases[index]})
        return sorted(((phrase, start, end) for (phrase, start), end in found.items()), key=_PLACE)

    def _find_forms(self, text: str, reading: str, words: Segmentation) -> Iterator[Match]:
        candidates = self._automaton.find_matches_as_indexes(folding.skeleton(reading), True)
        if not candidates:
            return
        offsets = folding.skeleton_offsets(reading)
        for index, first, after in candidates:
            start, end = offsets[first], offsets[after - 1] + 1
            # Nearly all candidates are settled here, before the cost of examining them.
            if characters := self._chinese[index]:
                if reading is text:
                    if text[start] not in characters and text[end - 1] not in characters:  # noqa: SIM102
                        if after - first == 2:
                            continue
                    if (found := text[start:end]) in self._forms[index]:
                        if words.allows(start, end):
                            yield found, start, end
                        continue
                elif reading[start:end] == text[start:end]:
                    continue
            elif not stands_apart(reading, start, end):
                continue
            candidate = Candidate(text, reading, offsets[first:after], words)
            for form in self._forms[index]:
                if is_spelling(candidate, form):
                    yield form, start, candidate.end


def _automaton(patterns: Iterable[str]) -> AhoCorasick:
    return AhoCorasick(list(patterns), implementation=Implementation.ContiguousNFA)


def _is_han(form: str) -> bool:
    return folding.is_han(min(form)) and folding.is_han(max(form))


def _forms(phrase: str) -> set[str]:
    """The phrase, and its forms with the first or the last word inflected."""
    if not phrase.isascii():
        return {phrase}
    *others, last = phrase.split(" ")
    endings = inflections(last)
    if others and last.endswith("s") and not last.endswith("ss") and len(last) > 3:
        endings = [last[:-3] + "y", last[:-2], last[:-1]] if last.endswith("es") else [last[:-1]]
    firsts = [others[0], *inflections(others[0])] if others else []
    heads = [" ".join([first, *others[1:], ""]) for first in firsts] or [""]
    return {heads[0] + ending for ending in endings} | {
        head + ending for head in heads for ending in [last, *endings[:1]]
    }


def _skeletons(form: str) -> set[str]:
    """The form's skeleton, and those that its characters' other readings give."""
    skeletons = {folding.skeleton(form)}
    for character in EVERYDAY_READINGS.keys() & set(form):
        for reading in EVERYDAY_READINGS[character].split():
            skeletons.add(folding.skeleton(form.replace(character, folding.syllable(reading))))
    return skeletons
