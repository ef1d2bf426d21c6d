"""Scores a post against a query: BM25F, and how closely the matches stand together."""

from collections import Counter
from dataclasses import dataclass
from math import log

from sentinel.analysis.search.adjacency import side_by_side
from sentinel.analysis.search.query import QueryVersion

SATURATION = 0.9
LENGTH_EFFECT = 0.6
HEADLINE_WEIGHT = 3.0
CLOSENESS_SHARE = 0.35
# About a sentence, in bytes of UTF-8, which say about as much in any script.
PASSAGE_BYTES = 160
MATCHES_PER_NEEDLE = 50


@dataclass(slots=True)
class Searched:
    """The folded parts of a post."""

    headlines: str
    body: str
    language: str | None


@dataclass(slots=True)
class QueryMatch:
    score: float
    reading: QueryVersion
    # Where the body's best passage starts; None if only the headlines match.
    passage: int | None


def rarity(frequency: float, posts: int) -> float:
    """Inverse document frequency, as BM25 has it."""
    frequency = min(frequency, posts)
    return log(1 + (posts - frequency + 0.5) / (frequency + 0.5))


def best_match(
    post: Searched, readings: list[QueryVersion], usual_length: float
) -> QueryMatch | None:
    matches = (_match(post, reading, usual_length) for reading in readings)
    return max(filter(None, matches), key=lambda match: match.score, default=None)


def occurrences(needle: str, folded: str) -> list[int]:
    starts: list[int] = []
    start = -1
    while (start := folded.find(needle, start + 1)) >= 0 and len(starts) < MATCHES_PER_NEEDLE:
        starts.append(start)
    return starts


def _match(post: Searched, reading: QueryVersion, usual_length: float) -> QueryMatch | None:
    if reading.language not in (None, post.language) or not all(
        phrase in post.body or phrase in post.headlines for phrase in reading.phrases
    ):
        return None
    for group in reading.groups:
        if not (side_by_side(group, post.body) or side_by_side(group, post.headlines)):
            return None
    dilution = 1 - LENGTH_EFFECT + LENGTH_EFFECT * len(post.body) / usual_length
    score = in_headlines = 0.0
    is_hit = False
    found: list[tuple[int, int, float]] = []
    for index, term in enumerate(reading.terms):
        count = headline = 0.0
        for needle, weight in term.needles.items():
            if needle in post.body:
                starts = occurrences(needle, post.body)
                count += weight * len(starts) / dilution
                found += [(start, index, weight * term.worth) for start in starts]
            if needle in post.headlines:
                headline = max(headline, weight)
        if count := count + HEADLINE_WEIGHT * headline:
            score += term.worth * count / (count + SATURATION)
            in_headlines += term.worth * headline
            is_hit = is_hit or not term.minor
    if not is_hit:
        return None
    width = PASSAGE_BYTES * len(post.body) // len(post.body.encode())
    closeness, passage = _best_passage(sorted(found), width)
    score += CLOSENESS_SHARE * (max(closeness, in_headlines) - score)
    return QueryMatch(
        reading.weight * score / sum(t.worth for t in reading.terms), reading, passage
    )


def _best_passage(found: list[tuple[int, int, float]], width: int) -> tuple[float, int | None]:
    """The worth and the start of the stretch that holds most; a term counts once in it."""
    best, best_start, worth, left = 0.0, None, 0.0, 0
    inside: Counter[int] = Counter()
    credited: dict[int, float] = {}
    for start, term, value in found:
        inside[term] += 1
        if value > credited.get(term, 0.0):
            worth += value - credited.get(term, 0.0)
            credited[term] = value
        while found[left][0] < start - width:
            leaving = found[left][1]
            inside[leaving] -= 1
            if not inside[leaving]:
                worth -= credited.pop(leaving)
            left += 1
        if worth > best + 1e-9:
            best, best_start = worth, found[left][0]
    return best, best_start
