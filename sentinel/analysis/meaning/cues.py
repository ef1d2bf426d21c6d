"""Finding the cues of data/meaning/cues.toml in a folded text."""

import re
from functools import cache
from itertools import product

from ahocorasick_rs import AhoCorasick
from msgspec import Struct

from sentinel.analysis.meaning.lexicon import fold, word_lists
from sentinel.analysis.meaning.prefilter import clues

_LATIN_WORD = re.compile("[a-z][a-z]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_KANA = re.compile("[ぁ-ヺ]")
# Added to each text, as the clue of the patterns that have none.
_ALWAYS = "\0"


class Cue(Struct, frozen=True, order=True):
    """A span of a passage. For a topic's term, `kind` is the term as listed."""

    kind: str
    start: int
    end: int
    weight: float = 0


def find_cues(text: str, languages: tuple[str, ...], kinds: tuple[str, ...]) -> list[Cue]:
    """The cues of each kind in turn, in the text's order."""
    automaton, patterns = _index(languages, kinds)
    # One pass for all the patterns' clues spares running most of them, or even compiling them.
    possible: set[tuple[str, str]] = set()
    for clue in automaton.find_matches_as_strings(text + _ALWAYS, True):
        possible.update(patterns[clue])
    cues = []
    for kind, source in possible:
        for match in _compiled(source).finditer(text):
            cues.append(Cue(kind, *match.span()))
    if len(cues) > 1:
        cues.sort(key=lambda cue: (kinds.index(cue.kind), cue))
    return cues


def cue_languages(text: str, language: str | None) -> tuple[str, ...]:
    """Adverts mix English into any language, but Chinese cues would misread Japanese."""
    english = ("en",) if _LATIN_WORD.search(text) else ()
    if text.isascii():
        return english
    if language == "ja":
        return (*english, "ja")
    return (*english, "zh", "ja") if _KANA.search(text) else (*english, "zh")


@cache
def _index(
    languages: tuple[str, ...], kinds: tuple[str, ...]
) -> tuple[AhoCorasick, dict[str, list[tuple[str, str]]]]:
    """An automaton of clues, and the kinds and patterns that each clue may show."""
    patterns: dict[str, list[tuple[str, str]]] = {}
    for kind, language in product(kinds, languages):
        for source, found in _patterns(kind, language).items():
            for clue in found:
                patterns.setdefault(clue or _ALWAYS, []).append((kind, source))
    return AhoCorasick(list(patterns)), patterns


@cache
def _patterns(kind: str, language: str) -> dict[str, set[str]]:
    """Each pattern with its clues."""
    listed = word_lists("cues")[kind].get(language, "")
    lines = _NOT_ASCII.sub(lambda run: fold(run[0]), listed).strip().splitlines()
    if language == "en":
        sources = [rf"(?=[a-z0-9@])(?<![a-z0-9])(?:{'|'.join(lines)})(?!(?<=[a-z])[a-z])"]
    else:
        # The engine skips to possible starts only if every choice begins with a plain letter.
        sources = ["|".join(line for line in lines if line[0].isalpha())]
        sources += [line for line in lines if not line[0].isalpha()]
    return {source: clues(source) for source in sources if source}


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)
