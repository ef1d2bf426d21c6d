"""Whether a passage offers something, or denies, warns, reports, quotes, asks or recounts.

The cues are in data/meaning/cues.toml. Talk has a scope, and a term or a sales cue inside that
scope is not the author's own. What is left of the sales pitch is then weighed against the talk.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from sentinel.analysis.meaning.lexicon import word_lists
from sentinel.model.findings import Fact, TermHit
from sentinel.text.normalise import normalise

_OFFER_WEIGHTS = {"contact": 5, "call": 3, "sale": 2, "price": 2, "perk": 2}
_STRONG, _WEAK = 4, 2
# Disclaimers cost an advertiser nothing, so no heap of them outweighs a full pitch.
_MAX_TALK = 6

_SENTENCE_END = re.compile(r"[。!?\n]|\.(?=\s|$)")
_CLAUSE_END = re.compile(r"[。!?\n,;:|~()—]|\.(?=\s|$)| - |\bbut\b|但|(?<=[^ -~]) ")
# "We sell no cracks, keygens or serials" denies all three.
_REST_OF_LIST = re.compile(r"(?:, [\w -]{1,25}){1,5}?,? n?or [\w -]{1,25}")
_QUOTED = re.compile(
    r'"[^"\n]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」|『[^『』]{1,400}』|^>.*', re.M
)
# Shorter quotation marks hold a name or lend emphasis.
_MIN_QUOTE_BYTES = 20


class Cue(NamedTuple):
    kind: str
    start: int
    end: int
    weight: int = _STRONG


class _Scope(NamedTuple):
    cue: Cue
    start: int
    end: int


@dataclass(slots=True)
class Stance:
    # The terms that the author asserts.
    hits: list[TermHit]
    # The author's own sales cues, strongest first and one of a kind.
    offers: list[Cue]
    # The cue that best shows the passage to be mere talk, if it is.
    talk: Cue | None


def read_stance(
    text: str, hits: Sequence[TermHit], facts: Sequence[Fact], *, strict: bool
) -> Stance:
    """The stance of a short passage. Unless `strict`, only plain talk counts against its hits."""
    folded = fold(text)
    # Adverts negate and warn too: "no credit check", "not a scam", 谨防假冒.
    pitches = [*_find(folded, "reassurance"), *(Cue("term", hit.start, hit.end) for hit in hits)]
    talk = [
        cue
        for cue in _talk(folded, strict)
        if not any(pitch.start <= cue.start < pitch.end and _hides(pitch, cue) for pitch in pitches)
    ]
    scopes = [_scope(folded, cue) for cue in talk if cue.weight == _STRONG]
    own_hits = [hit for hit in hits if not any(_covers(scope, hit.start) for scope in scopes)]
    offers = _own_offers(folded, facts, scopes)
    if not own_hits:
        covering = (scope.cue for scope in scopes if _covers(scope, hits[0].start))
        return Stance([], offers, next(covering))

    # A denial or a quotation of something else says nothing about the terms.
    idle = {
        scope.cue
        for scope in scopes
        if scope.cue.kind in ("negation", "denial", "quote")
        and not any(_covers(scope, hit.start) for hit in hits)
    }
    talk = [cue for cue in talk if cue not in idle]
    against = sum({folded[cue.start : cue.end]: cue.weight for cue in talk}.values())
    further_terms = len({hit.term for hit in own_hits}) - 1
    pitch = sum(cue.weight for cue in offers) + min(further_terms, 2)
    is_talk = bool(talk) and min(against, _MAX_TALK) >= pitch
    return Stance(own_hits, offers, max(talk, key=lambda cue: cue.weight) if is_talk else None)


def fold(text: str) -> str:
    """The text in one width, case and script, character for character, so that offsets hold."""
    return "".join(map(_fold_character, text))


@cache
def _fold_character(character: str) -> str:
    folded = normalise(character)
    return {"’": "'"}.get(character) or (folded if len(folded) == 1 else character)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    return _between(_SENTENCE_END, text, start, end)


def _talk(text: str, strict: bool) -> Iterator[Cue]:
    for kind in ("warning", "report", "speech", "negation", "denial"):
        yield from _find(text, kind)
    for quote in _QUOTED.finditer(text):
        if len(quote[0].encode(errors="replace")) >= _MIN_QUOTE_BYTES and quote[0] != text.strip():
            yield Cue("quote", *quote.span())
    if strict:
        for kind in ("story", "question", "discussion"):
            yield from _find(text, kind)
        yield from _find(text, "aside", _WEAK)


def _hides(pitch: Cue, cue: Cue) -> bool:
    return cue.kind != "quote" and (pitch.kind != "term" or cue.end <= pitch.end)


def _scope(text: str, cue: Cue) -> _Scope:
    start, end = cue.start, cue.end
    if cue.kind == "speech":
        end = len(text)
    elif cue.kind == "negation":
        end = _between(_CLAUSE_END, text, start, end)[1]
        if rest := _REST_OF_LIST.match(text, end):
            end = rest.end()
    elif cue.kind == "denial":
        start = _between(_CLAUSE_END, text, start, end)[0]
    elif cue.kind != "quote":
        start, end = sentence_around(text, start, end)
    return _Scope(cue, start, end)


def _own_offers(text: str, facts: Sequence[Fact], scopes: Sequence[_Scope]) -> list[Cue]:
    offers = []
    for kind, weight in _OFFER_WEIGHTS.items():
        if kind == "price":
            cues = [Cue(kind, f.start, f.end, weight) for f in facts if f.kind in ("price", "rate")]
        else:
            cues = _find(text, kind, weight)
        own = (cue for cue in cues if not any(_covers(scope, cue.start) for scope in scopes))
        if cue := next(own, None):
            offers.append(cue)
    return offers


def _covers(scope: _Scope, at: int) -> bool:
    return scope.start <= at < scope.end


def _between(boundary: re.Pattern[str], text: str, start: int, end: int) -> tuple[int, int]:
    first = max((match.end() for match in boundary.finditer(text, 0, start)), default=0)
    last = boundary.search(text, max(start, end - 1))
    return first, max(end, last.start()) if last else len(text)


def _find(text: str, kind: str, weight: int = _STRONG) -> list[Cue]:
    scripts = ["en"] if text.isascii() else ["en", "zh", "ja"]
    return [
        Cue(kind, *match.span(), weight)
        for script in scripts
        for match in _pattern(kind, script).finditer(text)
    ]


@cache
def _pattern(kind: str, script: str) -> re.Pattern[str]:
    choices = "|".join(word_lists("cues")[kind][script].strip().splitlines())
    if script == "en":
        return re.compile(rf"(?<![a-z0-9])(?:{choices})(?!(?<=[a-z])[a-z])", re.MULTILINE)
    return re.compile("".join(c if c.isascii() else fold(c) for c in choices), re.MULTILINE)
