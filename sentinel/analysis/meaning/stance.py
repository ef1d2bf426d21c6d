"""Whether a passage offers something, or denies, warns, reports, quotes, asks or recounts.

Talk has a scope, and a term or a sales cue inside that scope is not the author's own. What is left
of the sales pitch is then weighed against the talk.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from sentinel.analysis.meaning.cues import Cue
from sentinel.analysis.meaning.passage import TermContext
from sentinel.text.width import text_size

_OFFER_WEIGHTS = {"contact": 5, "call": 3, "sale": 2, "price": 2, "listing": 2, "perk": 2}
_TALK_WEIGHT, _ASIDE_WEIGHT = 4, 2
# Disclaimers cost an advertiser nothing, so no heap of them outweighs a full pitch.
_MAX_TALK, _MAX_ASIDES = 6, 4
# One cue makes an advert of a terse line, but prose has stray ones.
_MIN_PITCH_IN_PROSE = 4

# "We do not sell cracks, keygens or serials" denies all three.
_REST_OF_LIST = re.compile(r"(?:, [\w -]{1,25}){1,5}?,? n?or [\w -]{1,25}")
_QUOTED = re.compile(
    r'"[^"\n]{1,400}"|“[^“”]{1,400}”|[「『][^「」『』]{1,400}[」』]|>(?<![^\n]>).*'
)
# A price tag has a line or a cell to itself, or follows a dash.
_BEFORE_A_TAG = re.compile(r"(?:[\n\t|:–—]| -) *\Z")
_AFTER_A_TAG = re.compile(r"[^\w\n]*(?:\n|\Z)")
# Shorter quotation marks hold a name or lend emphasis.
_MIN_QUOTE_SIZE = 20


class Stance(Struct):
    # The terms that the author asserts.
    terms: Sequence[Cue]
    # The cue that best shows the passage to be mere talk, if it is.
    talk: Cue | None = None
    # What makes the passage an offer, strongest first, if one is wanted.
    offers: Sequence[Cue] = ()


class _Scope(Struct):
    cue: Cue
    start: int
    end: int

    def covers(self, other: Cue) -> bool:
        return self.start <= other.start < self.end


def read_stance(passage: TermContext, *, wants_offer: bool) -> Stance:
    """Where no offer is wanted, questions and stories about the terms count as assertions."""
    talk = _plain_talk(passage)
    if wants_offer:
        talk += _conversation(passage)
    elif not talk:
        return Stance(passage.terms)
    scopes = [_scope(passage, cue) for cue in _in_earnest(passage, talk)]
    terms = _outside(scopes, passage.terms)
    if not terms:
        return Stance(terms, next(s.cue for s in scopes if s.covers(passage.terms[0])))

    # A denial or a quotation of something else says nothing about the terms.
    talk = [
        scope.cue
        for scope in scopes
        if scope.cue.kind not in ("negation", "denial", "quote")
        or any(map(scope.covers, passage.terms))
    ]
    if not (talk or wants_offer):
        return Stance(terms)
    asides = _in_earnest(passage, passage.find("aside")) if wants_offer else []
    against = min(
        _count(talk) * _TALK_WEIGHT + min(_count(asides) * _ASIDE_WEIGHT, _MAX_ASIDES), _MAX_TALK
    )
    offers = list(_offers(passage, scopes))
    pitch = sum(_OFFER_WEIGHTS[cue.kind] for cue in offers)
    if against and against >= pitch:
        return Stance(terms, (talk or asides)[0])
    is_stray = passage.is_prose and pitch < _MIN_PITCH_IN_PROSE
    return Stance(terms, None, () if is_stray else offers)


def _plain_talk(passage: TermContext) -> list[Cue]:
    talk = passage.find("warning", "report", "speech", "negation", "denial")
    for quote in _QUOTED.finditer(passage.folded):
        if text_size(quote[0]) >= _MIN_QUOTE_SIZE and len(quote[0]) < len(passage.text.strip()):
            talk.append(Cue("quote", *quote.span()))
    return talk


def _conversation(passage: TermContext) -> list[Cue]:
    """Questions and tales, but not an advert's hook, which leads up to "message me"."""
    last_contact = max((cue.start for cue in passage.find("contact")), default=0)
    cues = passage.find("story", "question", "discussion")
    return [cue for cue in cues if passage.clause(cue)[1] >= last_contact]


def _in_earnest(passage: TermContext, talk: list[Cue]) -> list[Cue]:
    """Less the cues that are part of a term, or of sales talk such as "not a scam" or 谨防假冒."""
    reassurances = passage.find("reassurance") if talk else []
    return [
        cue
        for cue in talk
        if not any(term.start <= cue.start and cue.end <= term.end for term in passage.terms)
        and not any(pitch.start <= cue.start < pitch.end for pitch in reassurances)
    ]


def _scope(passage: TermContext, cue: Cue) -> _Scope:
    match cue.kind:
        case "quote":
            return _Scope(cue, cue.start, cue.end)
        case "speech":
            return _Scope(cue, cue.start, len(passage.text))
        case "denial":
            return _Scope(cue, passage.clause(cue)[0], cue.end)
        case "negation":
            end = passage.clause(cue)[1]
            rest = _REST_OF_LIST.match(passage.folded, end)
            return _Scope(cue, cue.start, rest.end() if rest else end)
    return _Scope(cue, *passage.sentence(cue))


def _offers(passage: TermContext, scopes: Sequence[_Scope]) -> Iterator[Cue]:
    """The author's own first cue of each kind."""
    prices = [Cue("price", fact.start, fact.end) for fact in passage.facts if fact.kind == "price"]
    priced = {"price": prices, "listing": list(_listings(passage, prices))}
    for kind in _OFFER_WEIGHTS:
        yield from _outside(scopes, priced[kind] if kind in priced else passage.find(kind))[:1]


def _listings(passage: TermContext, prices: Sequence[Cue]) -> Iterator[Cue]:
    """The prices that stand apart from the name of the goods, or beside an amount of them."""
    if passage.is_prose or not prices:
        return
    has_amount = any(fact.kind == "quantity" for fact in passage.facts)
    for price in prices:
        before, after = passage.folded[: price.start], passage.folded[price.end :]
        if has_amount or (_BEFORE_A_TAG.search(before) and _AFTER_A_TAG.match(after)):
            yield Cue("listing", price.start, price.end)


def _outside(scopes: Sequence[_Scope], cues: Sequence[Cue]) -> list[Cue]:
    return [cue for cue in cues if not any(scope.covers(cue) for scope in scopes)]


def _count(cues: Sequence[Cue]) -> int:
    """Cues that overlap count once."""
    return bool(cues) + sum(
        a.end <= b.start for a, b in pairwise(sorted(cues, key=lambda c: c.start))
    )
