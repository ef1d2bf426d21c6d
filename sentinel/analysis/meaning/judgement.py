"""The semantic filter: is a post that has a topic's terms what the topic is after, and why?"""

import re
from collections.abc import Sequence

from msgspec import Struct

from sentinel.analysis.meaning.cues import Cue
from sentinel.analysis.meaning.facts import read_facts
from sentinel.analysis.meaning.lexicon import fold, whole
from sentinel.analysis.meaning.passage import TermContext, passages
from sentinel.analysis.meaning.phrases import concept_phrases
from sentinel.analysis.meaning.stance import Stance, read_stance
from sentinel.model.findings import Fact, TermHit
from sentinel.model.rules import DAYS_IN, PER_US_DOLLAR, Rule

_MAX_PHRASES = 30
_MAX_FACTS_PARSED = 3
_MAX_TERMS_SHOWN = 3
_MAX_EXCERPT = 40

_TALK = {
    "negation": "negated",
    "denial": "negated",
    "warning": "a warning",
    "report": "a news report",
    "speech": "quoted",
    "quote": "quoted",
    "question": "a question",
    "story": "a personal story",
    "discussion": "a discussion",
    "aside": "a discussion",
}


class Judgement(Struct):
    flagged: bool
    reason: str
    # Those of the whole text.
    facts: list[Fact]
    language: str | None
    # The deciding passage's clauses with its weightiest term and its first facts, one to a line.
    clauses: str = ""

    @property
    def phrases(self) -> list[str]:
        return concept_phrases(self.clauses, self.language)[:_MAX_PHRASES]


def judge(
    text: str,
    language: str | None,
    hits: Sequence[TermHit],
    rules: Sequence[Rule],
    facts: list[Fact] | None = None,
    signs: float = 0,
) -> Judgement:
    """Flag a text if one passage asserts its terms and, where there are rules, meets one.

    `signs` is the weight of its signs of an advert, which counts in every passage.
    """
    facts = read_facts(text, language) if facts is None else facts
    # A term of negative weight speaks for the whole text, as a sign does.
    against = {hit.term: hit.weight for hit in hits if hit.weight < 0} if rules else {}
    lead = signs + sum(against.values())
    first = None
    for passage in passages(text, language, hits):
        if len(passage.text) == len(text):
            passage.facts = facts
        flagged, reason = _verdict(passage, rules, lead)
        if flagged:
            return Judgement(True, reason, facts, language, _clauses(passage))
        first = first or Judgement(False, reason, facts, language, _clauses(passage))
    return first or Judgement(not rules, "no term to judge", facts, language)


def _verdict(passage: TermContext, rules: Sequence[Rule], lead: float) -> tuple[bool, str]:
    stance = read_stance(passage, wants_offer=bool(rules))
    if stance.talk:
        return False, f"{_TALK[stance.talk.kind]}: {_excerpts(passage, [stance.talk])}"
    for rule in rules:
        if evidence := _evidence(rule, rules, passage, stance, lead):
            return True, f"{rule.name}: {_excerpts(passage, evidence)}"
    mention = f"mentions {_excerpts(passage, _weightiest(stance.terms)[:_MAX_TERMS_SHOWN])}"
    return (False, f"{mention}, but meets no rule") if rules else (True, mention)


def _clauses(passage: TermContext) -> str:
    spans: list[Cue | Fact] = [_weightiest(passage.terms)[0], *passage.facts[:_MAX_FACTS_PARSED]]
    clauses = [passage.text[start:end] for start, end in sorted(set(map(passage.clause, spans)))]
    return "\n".join(clauses)


def _weightiest(terms: Sequence[Cue]) -> list[Cue]:
    """The first occurrence of each term, by falling weight."""
    if len(terms) == 1:
        return list(terms)
    firsts = {term.kind: term for term in reversed(terms)}
    return sorted(firsts.values(), key=lambda term: (-term.weight, term.start))


def _evidence(
    rule: Rule, rules: Sequence[Rule], passage: TermContext, stance: Stance, lead: float
) -> list[Cue | Fact]:
    """What shows that each of the rule's conditions holds; nothing if one does not."""
    terms = _weightiest(stance.terms)
    conditions: list[Sequence[Cue | Fact]] = []
    for named in filter(None, (rule.terms, rule.also)):
        conditions.append([term for term in terms if term.kind in named][:1])
    if rule.other_term:
        heavy = (term for term in terms if term.weight >= rule.other_term)
        conditions.append([t for t in heavy if not any(t.kind in r.terms for r in rules)][:1])
    if rule.weight:
        weight = sum(term.weight for term in terms) + lead
        weight += rule.trade * _shows_trade(stance)
        if passage.is_prose and terms[0].weight < rule.weight:
            weight -= rule.prose
        is_enough = round(weight, 9) >= rule.weight
        conditions.append(terms[:_MAX_TERMS_SHOWN] if is_enough else [])
    if rule.fact:
        conditions.append([fact for fact in passage.facts if _meets(fact, rule, passage)][:1])
    if rule.offer:
        conditions.append(stance.offers)
    return [span for spans in conditions for span in spans] if all(conditions) else []


def _shows_trade(stance: Stance) -> bool:
    """Whether the author sells, lists goods or gives a contact, or backs a price with sales talk.

    A price alone is as common in talk, and perks alone fill every honest advert. A cue within a
    term has been weighed already.
    """
    kinds = {
        cue.kind
        for cue in stance.offers
        if not any(term.start <= cue.start < term.end for term in stance.terms)
    }
    if kinds & {"contact", "sale", "listing"}:
        return True
    return "price" in kinds and len(stance.offers) > 1


def _meets(fact: Fact, rule: Rule, passage: TermContext) -> bool:
    value = _in_unit(fact, rule.unit) if fact.kind == rule.fact else None
    if value is None:
        return False
    if rule.below is not None and value >= rule.below:
        return False
    if rule.above is not None and value <= rule.above:
        return False
    heads = [whole(f"{re.escape(head)}(?:e?s)?", head) for head in map(fold, rule.heads) if head]
    start, end = passage.sentence(fact)
    return bool(re.search("|".join(heads), passage.folded[start:end]))


def _in_unit(fact: Fact, unit: str | None) -> float | None:
    """The fact's value in a rule's unit; None if it cannot be converted."""
    if unit is None or unit == fact.unit:
        return fact.value
    if fact.currency:
        return round(fact.value / PER_US_DOLLAR[fact.currency] * PER_US_DOLLAR[unit], 9)
    if fact.kind == "rate" and fact.unit:
        days = DAYS_IN.get(fact.unit) or int(fact.unit.removesuffix(" days"))
        return round(fact.value / days * DAYS_IN[unit], 9)
    return None


def _excerpts(passage: TermContext, spans: Sequence[Cue | Fact]) -> str:
    """The spans in quotation marks and in the text's order, less those that lie within another."""
    excerpts: list[str] = []
    shown_until = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end > shown_until:
            words = " ".join(passage.text[span.start : span.end].split())
            excerpts.append(f"“{words[:_MAX_EXCERPT]}{'…' * (len(words) > _MAX_EXCERPT)}”")
            shown_until = span.end
    return ", ".join(dict.fromkeys(excerpts))
