"""A text's raw score for each of several topics, and the terms that make it up."""

from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from sentinel.analysis.fragments import Fragments
from sentinel.analysis.matching import Match, Matcher
from sentinel.model.findings import TermHit
from sentinel.model.topics import Topic
from sentinel.text.normalise import Normalised

# A term counts once; further occurrences serve highlighting and the semantic filter.
MAX_OCCURRENCES = 20


class TopicScore(Struct):
    topic: Topic
    raw: float = 0.0
    hits: list[TermHit] = []
    # Whether the fragments' weight is left out, because the text reads like an ordinary post.
    is_ordinary: bool = False

    @property
    def score(self) -> float:
        return self.topic.scale(self.raw)

    @property
    def passes(self) -> bool:
        # Weights such as 0.1 and 0.7 add up to a hair less than they should.
        return self.raw >= self.topic.threshold - 1e-9


class TopicMatcher:
    """Weighs a text for all of its topics in one pass."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self._topics = topics
        # For each phrase, the topics that list it and the term that it counts as in each.
        self._terms: dict[str, dict[int, str]] = {}
        self._exceptions: dict[str, list[int]] = {}
        for number, topic in enumerate(topics):
            for phrase, term in topic.phrases():
                self._terms.setdefault(phrase, {}).setdefault(number, term)
            for phrase in topic.exceptions:
                self._exceptions.setdefault(phrase, []).append(number)
        self._matcher = Matcher(self._terms.keys() | self._exceptions.keys())
        self._fragments = {n: Fragments(t) for n, t in enumerate(topics) if t.fragments}

    def weigh(self, original: str, *, explain: bool = True) -> list[TopicScore]:
        """A score for each topic that has anything to say about the text, in their order."""
        text = Normalised(original)
        return self._weigh(text, self._matcher.find(text.text), explain)

    def weigh_all(self, originals: Sequence[str]) -> list[list[TopicScore]]:
        """Like `weigh` for each text, but a step at a time, which suits the CPU's caches."""
        texts = list(map(Normalised, originals))
        matches = self._matcher.find_all([text.text for text in texts])
        return list(map(self._weigh, texts, matches, strict=False))

    def _weigh(
        self, text: Normalised, matches: list[Match], explain: bool = True
    ) -> list[TopicScore]:
        matches = [(phrase, *text.span(start, end)) for phrase, start, end in matches]
        if disguised := self._matcher.find_disguised(text.original):
            known = {phrase for phrase, _, _ in matches}
            matches += [match for match in disguised if match[0] not in known]
        scores = self._weigh_terms(matches) if matches else {}
        for number, fragments in self._fragments.items():
            scored = scores.setdefault(number, TopicScore(self._topics[number]))
            if (score := fragments.score(text.text)) is None:
                scored.is_ordinary = True
                continue
            scored.raw += score
            if explain and scored.passes:
                scored.hits += fragments.explain(text)
        return list(map(scores.__getitem__, sorted(scores)))

    def raw(self, text: str) -> float:
        """The text's raw score, where there is one topic."""
        return sum(scored.raw for scored in self.weigh(text, explain=False))

    def _weigh_terms(self, matches: list[Match]) -> dict[int, TopicScore]:
        excepted: set[tuple[int, int]] = set()
        for phrase, start, end in matches:
            if phrase in self._exceptions:
                excepted.update(product(self._exceptions[phrase], range(start, end)))
        scores: dict[int, TopicScore] = {}
        seen: dict[tuple[int, str], list[int]] = {}
        for phrase, start, end in matches:
            for number, term in self._terms.get(phrase, {}).items():
                if excepted and (number, start) in excepted and (number, end - 1) in excepted:
                    continue
                if not (scored := scores.get(number)):
                    scored = scores[number] = TopicScore(self._topics[number])
                weight = scored.topic.terms[term]
                starts = seen.setdefault((number, term), [])
                if not starts:
                    scored.raw += weight
                if len(starts) < MAX_OCCURRENCES and start not in starts:
                    starts.append(start)
                    scored.hits.append(TermHit(term, start, end, weight))
        return scores
