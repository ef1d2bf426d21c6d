"""The semantic filter: is a post that has a topic's terms what the topic is after, and why?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sentinel.analysis.meaning.facts import read_facts
from sentinel.analysis.meaning.lexicon import whole
from sentinel.analysis.meaning.phrases import concept_phrases
from sentinel.analysis.meaning.stance import Cue, Stance, fold, read_stance, sentence_around
from sentinel.model.findings import Fact, TermHit
from sentinel.model.rules import DAYS_IN, PER_US_DOLLAR, Rule

# A long post is judged by the passages around its terms. Sizes are in characters.
_CONTEXT = 200
_MAX_PASSAGE = 1000
_MAX_PASSAGES = 50
_MAX_PHRASES = 30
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


@dataclass(slots=True)
class Judgement:
    flagged: bool
    reason: str
    # Those of the whole text.
    facts: list[Fact]
    # Those of the passage that decided.
    phrases: list[str]


def judge(
    text: str, language: str | None, hits: Sequence[TermHit], rules: Sequence[Rule]
) -> Judgement:
    """Flag a text if one passage asserts its terms and, where there are rules, meets one."""
    flagged, reason, decisive = not rules, "no term to judge", ""
    for passage, its_hits in islice(_passages(text, hits), _MAX_PASSAGES):
        flagged, why = _judge_passage(passage, language, its_hits, rules)
        if flagged or not decisive:
            reason, decisive = why, passage
        if flagged:
            break
    phrases = concept_phrases(decisive, language)[:_MAX_PHRASES]
    return Judgement(flagged, reason, read_facts(text, language), phrases)


def _passages(text: str, hits: Sequence[TermHit]) -> Iterator[tuple[str, list[TermHit]]]:
    """Runs of nearby hits with their context, the hits' offsets counting from the passage."""
    runs: list[list[TermHit]] = []
    for hit in sorted((hit for hit in hits if hit.weight > 0), key=lambda hit: hit.start):
        near = runs and hit.start - runs[-1][-1].end <= _CONTEXT
        if near and hit.start - runs[-1][0].start <= _MAX_PASSAGE:
            runs[-1].append(hit)
        else:
            runs.append([hit])
    # The richest first, so that padding a post with stray terms cannot use up the passages.
    for run in sorted(runs, key=lambda run: -sum({h.term: h.weight for h in run}.values())):
        start = max(0, run[0].start - _CONTEXT)
        shifted = [replace(hit, start=hit.start - start, end=hit.end - start) for hit in run]
        yield text[start : run[-1].end + _CONTEXT], shifted


def _judge_passage(
    text: str, language: str | None, hits: Sequence[TermHit], rules: Sequence[Rule]
) -> tuple[bool, str]:
    facts = read_facts(text, language)
    stance = read_stance(text, hits, facts, strict=bool(rules))
    if stance.talk:
        return False, f"{_TALK[stance.talk.kind]}: {_excerpts(text, [stance.talk])}"
    if not rules:
        if stance.offers:
            return True, f"an offer: {_excerpts(text, stance.offers)}"
        return True, f"mentions {_excerpts(text, stance.hits[:3])}"
    for rule in rules:
        if evidence := _evidence(rule, text, stance, facts):
            return True, f"{rule.name}: {_excerpts(text, evidence)}"
    return False, f"mentions {_excerpts(text, stance.hits[:3])}, but meets no rule"


def _evidence(
    rule: Rule, text: str, stance: Stance, facts: Sequence[Fact]
) -> list[Cue | Fact | TermHit]:
    """What shows that each of the rule's conditions holds; nothing if one does not."""
    conditions: list[Sequence[Cue | Fact | TermHit]] = []
    if rule.terms:
        conditions.append([hit for hit in stance.hits if hit.term in rule.terms][:1])
    if rule.fact:
        conditions.append([fact for fact in facts if _meets(fact, rule, text)][:1])
    if rule.offer:
        conditions.append(stance.offers)
    return [span for spans in conditions for span in spans] if all(conditions) else []


def _meets(fact: Fact, rule: Rule, text: str) -> bool:
    value = _in_unit(fact, rule.unit) if fact.kind == rule.fact else None
    if value is None:
        return False
    if rule.below is not None and value >= rule.below:
        return False
    if rule.above is not None and value <= rule.above:
        return False
    if not rule.heads:
        return True
    start, end = sentence_around(fold(text), fact.start, fact.end)
    heads = (whole(f"{re.escape(head)}(?:e?s)?", head) for head in map(fold, rule.heads) if head)
    return bool(re.search("|".join(heads), fold(text[start:end])))


def _in_unit(fact: Fact, unit: str | None) -> float | None:
    """The fact's value in a rule's unit; None if it cannot be converted."""
    if unit is None or unit == fact.unit:
        return fact.value
    if fact.currency:
        return fact.value / PER_US_DOLLAR[fact.currency] * PER_US_DOLLAR[unit]
    if fact.kind == "rate" and fact.unit:
        days = DAYS_IN.get(fact.unit) or int(fact.unit.removesuffix(" days"))
        return round(fact.value / days * DAYS_IN[unit], 10)
    return None


def _excerpts(text: str, spans: Sequence[Cue | Fact | TermHit]) -> str:
    words = (" ".join(text[span.start : span.end].split()) for span in spans)
    cut = (word if len(word) <= _MAX_EXCERPT else f"{word[:_MAX_EXCERPT]}…" for word in words)
    return ", ".join(f"“{word}”" for word in dict.fromkeys(cut))
