"""Terms that are words: by their frequency in examples, from a description, or as suggestions."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from operator import not_

import numpy as np
from msgspec.structs import replace

from sentinel.analysis.learning.svm import Vector
from sentinel.analysis.learning.validation import Mask
from sentinel.analysis.matching import Matcher
from sentinel.analysis.topic_score import TopicMatcher
from sentinel.analysis.words import is_content_word, split_words, word_spans
from sentinel.model.topics import Topic
from sentinel.text.english import base_forms
from sentinel.text.normalise import Normalised, normalise

LONGEST_WORD = 40
# A word in more than this share of ordinary posts tells nothing about a topic.
EVERYDAY_SHARE = 0.02
# How people talk about the posts that they want, which those posts do not say.
DESCRIBING = re.compile(
    r"\b(?:look(?:ing)? for|interested in|find|posts?|pages?|threads?|ads?|advert\w*|people|often"
    r"|usually|typically|sometimes|describ\w+|mention\w*|called|includ\w+|examples?|etc)\b"
    r"|[广廣広]告|帖子|投稿|例如|比如|包括|通常|[经經]常|[寻尋]找|查找|相[关關]|[内內]容",
    re.IGNORECASE,
)
ACRONYM = re.compile(r"\(([A-Z]{2,6})s?\)")
# A suggested term is at least this many times likelier in a confirmed post than in another.
LEAST_LIFT = 5


class Vocabulary:
    """Reads texts' terms in normalised form, and remembers how each was first written."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}

    def words(self, original: str) -> list[str]:
        text = Normalised(original)
        return self._terms(text, _content_spans(text.text))

    def words_and_pairs(self, text: Normalised) -> tuple[list[str], list[str]]:
        """The content words, and the pairs of them that follow one another directly."""
        spans = _content_spans(text.text)
        pairs = [
            (start, end)
            for (start, middle), (resumed, end) in pairwise(spans)
            if text.text[middle:resumed] in ("", " ")
        ]
        return self._terms(text, spans), self._terms(text, pairs)

    def _terms(self, text: Normalised, spans: Sequence[tuple[int, int]]) -> list[str]:
        terms = [text.text[start:end] for start, end in spans]
        for term, span in zip(terms, spans, strict=True):
            if term not in self.spellings:
                written = term if term.isascii() else text.original[slice(*text.span(*span))]
                self.spellings[term] = written if written.isalpha() else term
        return terms


def _content_spans(text: str) -> list[tuple[int, int]]:
    spans = word_spans(text)
    return [(s, e) for s, e in spans if e - s <= LONGEST_WORD and is_content_word(text[s:e])]


class FrequencyLearner:
    """Chen's weighting: a word weighs its percentage of all occurrences in the positive examples.

    The commonest words are kept, until they make up the share `cutoff` of the occurrences.
    """

    def __init__(
        self, topic: Topic, texts: Sequence[str], labels: Sequence[bool], cutoff: float
    ) -> None:
        self._topic, self._cutoff, self._vocabulary = topic, cutoff, Vocabulary()
        self._texts = texts
        self._words = [
            self._vocabulary.words(text) if label else []
            for text, label in zip(texts, labels, strict=True)
        ]

    def learn(self, chosen: Mask) -> Topic:
        counts = Counter(word for words in compress(self._words, chosen) for word in words)
        total, covered, terms = counts.total(), 0, {}
        for word, count in counts.most_common():
            if covered >= self._cutoff * total:
                break
            covered += count
            terms[self._vocabulary.spellings[word]] = float(f"{100 * count / total:.3g}")
        return replace(self._topic, terms=terms)

    def margins(self, chosen: Mask, wanted: Mask) -> Vector:
        raw = map(TopicMatcher([self.learn(chosen)]).raw, compress(self._texts, wanted))
        return np.array([score - self._topic.threshold for score in raw])


def from_description(name: str, description: str, background: Sequence[str]) -> Topic:
    """A topic of the description's words, and of its pairs of words at twice the weight.

    Words that the background texts often have are left out, as are those that only describe.
    """
    vocabulary, subject = Vocabulary(), DESCRIBING.sub(",", description)
    words, pairs = vocabulary.words_and_pairs(Normalised(subject))
    weights = dict.fromkeys(pairs, 2.0) | dict.fromkeys(words, 1.0)
    topic = Topic(name=name, description=" ".join(description.split()))
    counted: set[str] = set()
    for phrase, acronym in _acronyms(description):
        topic.terms[phrase], topic.synonyms[phrase] = 2.0, [acronym]
        counted.update([phrase, acronym])
    spread = _spread(Matcher(weights), background)
    limit = max(2, EVERYDAY_SHARE * len(background))
    for term, weight in weights.items():
        bases = base_forms(term)
        if spread[term] <= limit and counted.isdisjoint([term, *bases]):
            counted.update([term, *bases])
            topic.terms[vocabulary.spellings[term]] = weight
            if bases:
                topic.synonyms[term] = bases
    # Three words, or two of a short description: one alone is in too many posts.
    total = sum(topic.terms.values())
    topic.threshold = 3.0 if total >= 9 else 2.0 if total >= 3 else 1.0
    return topic


def _acronyms(description: str) -> Iterator[tuple[str, str]]:
    """The phrases that are followed by their initials, as in "Western Union (WU)"."""
    for match in ACRONYM.finditer(description):
        acronym = match[1].lower()
        words = normalise(description[: match.start()]).replace("-", " ").split()[-len(acronym) :]
        if "".join(word[0] for word in words) == acronym:
            yield " ".join(words), acronym


@dataclass(slots=True)
class Suggestion:
    term: str
    weight: float
    # How many of the confirmed texts have it, and how many of the others.
    confirmed: int
    others: int


def suggest(
    topic: Topic, confirmed: Sequence[str], others: Sequence[str], limit: int
) -> list[Suggestion]:
    """The words and pairs that mark out the confirmed texts, and that the topic does not list."""
    vocabulary, texts = Vocabulary(), list(map(Normalised, confirmed))
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(dict.fromkeys(chain(*vocabulary.words_and_pairs(text))).keys())
    known = Matcher([*dict(topic.phrases()), *topic.exceptions])
    # The words within the topic's own phrases, as "online" is within "online casino".
    parts = {word for phrase in _written(known, texts) for word in split_words(phrase)}
    frequent = [
        term
        for term, count in counts.most_common(50 * limit)
        if count >= min(2, len(confirmed)) and term not in parts
    ]
    candidates = list(compress(frequent, map(not_, known.find_all(frequent))))
    # Everyday words make nearly all the hits, and a few of the other texts show which they are.
    tenths = [others[start::10] for start in range(10)]
    elsewhere = _spread(Matcher(candidates), tenths[0])
    allowance = len(tenths[0]) / LEAST_LIFT
    candidates = [
        t for t in candidates if elsewhere[t] < 3 + counts[t] / len(confirmed) * allowance
    ]

    def lift(term: str) -> float:
        return counts[term] / len(confirmed) * (len(others) + 1) / (elsewhere[term] + 0.1)

    # A term's lift only falls as more is read, so those that are out are not looked for again.
    for part in (tenths[1:3], tenths[3:]):
        candidates = [term for term in candidates if lift(term) >= LEAST_LIFT]
        elsewhere += _spread(Matcher(candidates), list(chain(*part)))

    # Of a pair and its words, all found equally often, the pair says most.
    ranked = sorted(candidates, key=lambda t: (-counts[t] * math.log(lift(t)), -len(t), t))
    chosen: list[str] = []
    for term in ranked:
        if len(chosen) == limit:
            break
        if lift(term) >= LEAST_LIFT and not any(term in t or t in term for t in chosen):
            chosen.append(term)
    return [
        Suggestion(vocabulary.spellings[term], topic.threshold / 2, counts[term], elsewhere[term])
        for term in chosen
    ]


def _written(matcher: Matcher, texts: Sequence[Normalised]) -> set[str]:
    """The matcher's phrases as the texts have them."""
    plain = [text.text for text in texts]
    found = zip(plain, matcher.find_all(plain), strict=True)
    return {text[start:end] for text, matches in found for _, start, end in matches}


def _spread(matcher: Matcher, texts: Sequence[str]) -> Counter[str]:
    """How many of the texts have each phrase."""
    found = matcher.find_all(list(map(normalise, texts)))
    return Counter(phrase for matches in found for phrase in {match[0] for match in matches})
