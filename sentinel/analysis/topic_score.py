"""A text's raw score for each of several topics, and the terms that make it up."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from msgspec import Struct

from sentinel.analysis.fragments import Fragments
from sentinel.analysis.matching import Match, Matcher
from sentinel.analysis.signs import all_signs, disguised_term
from sentinel.analysis.translation.terms import script_language
from sentinel.model.findings import TermHit
from sentinel.model.signs import Sign
from sentinel.model.topics import Topic
from sentinel.text.normalise import Normalised

if TYPE_CHECKING:
    from sentinel.analysis.sense import SenseMatcher

# The encoder's part in the topics that have one, by their names.
type Senses = Mapping[str, SenseMatcher]

# A term counts once; further occurrences serve highlighting and the semantic filter.
MAX_OCCURRENCES = 20
# A learnt topic is known in another language by this many of its translated key words.
FEWEST_KEY_WORDS, LENGTH_FOR_ONE_MORE = 3, 150


class TopicScore(Struct):
    topic: Topic
    raw: float = 0.0
    hits: list[TermHit] = []
    # Whether the fragments' weight is left out, because the text reads like an ordinary post.
    is_ordinary: bool = False
    # Those that the topic weighs. Each is among the hits too.
    signs: list[Sign] = []

    @property
    def score(self) -> float:
        return self.topic.scale(self.raw)

    @property
    def passes(self) -> bool:
        # Weights such as 0.1 and 0.7 add up to a hair less than they should.
        return self.raw >= self.topic.threshold - 1e-9

    @property
    def is_kept(self) -> bool:
        """Whether it passes or is a near miss."""
        return self.passes or self.raw >= (self.topic.near or self.topic.threshold)

    def add_sign(self, sign: Sign, weight: float) -> None:
        self.raw += weight
        self.signs.append(sign)
        self.hits.append(TermHit(sign.kind, sign.start, sign.end, weight))


class TopicMatcher:
    """Weighs a text for all of its topics in one pass."""

    def __init__(self, topics: Sequence[Topic], senses: Senses | None = None) -> None:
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
        self._translations: dict[str, set[str]] = {}
        for number, topic in enumerate(topics):
            for language, terms in topic.translations.items():
                for term, phrases in terms.items():
                    self._translations.setdefault(language, set()).update(phrases)
                    for phrase in phrases:
                        self._terms.setdefault(phrase, {}).setdefault(number, term)
        self._in_language = cache(lambda language: Matcher(self._translations[language]))
        self._fragments = {n: Fragments(t) for n, t in enumerate(topics) if t.fragments}
        self._senses = {
            n: senses[t.name] for n, t in enumerate(topics) if senses and t.name in senses
        }
        self._learnt = self._fragments.keys() | self._senses.keys()
        self._with_signs = [number for number, topic in enumerate(topics) if topic.signs]

    def weigh(
        self, original: str, *, explain: bool = True, signs: Sequence[Sign] | None = ()
    ) -> list[TopicScore]:
        """A score for each topic that has anything to say about the text, in their order.

        `signs` are those known beside the text's own. With None, no sign counts.
        """
        text = Normalised(original)
        return self._weigh(text, self._matcher.find(text.text), explain, signs)

    def weigh_all(self, originals: Sequence[str]) -> list[list[TopicScore]]:
        """Like `weigh` for each text, but a step at a time, which suits the CPU's caches."""
        texts = list(map(Normalised, originals))
        matches = self._matcher.find_all([text.text for text in texts])
        return list(map(self._weigh, texts, matches, strict=False))

    def _weigh(
        self,
        text: Normalised,
        matches: list[Match],
        explain: bool = True,
        signs: Sequence[Sign] | None = (),
    ) -> list[TopicScore]:
        if self._translations and (language := script_language(text.text)) in self._translations:
            matches = [*matches, *self._in_language(language).find(text.text)]
        if matches:
            matches = [(phrase, *text.span(start, end)) for phrase, start, end in matches]
        if disguised := self._matcher.find_disguised(text.original):
            known = {phrase for phrase, _, _ in matches}
            matches = matches + [match for match in disguised if match[0] not in known]
        scores = self._weigh_terms(matches, len(text.text)) if matches else {}
        if self._with_signs and signs is not None:
            self._weigh_signs(scores, text.original, matches, signs)
        for number in self._learnt:
            scored = scores.setdefault(number, TopicScore(self._topics[number]))
            self._weigh_learnt(number, scored, text, explain)
        return list(map(scores.__getitem__, sorted(scores)))

    def raw(self, text: str) -> float:
        """The text's raw score, where there is one topic."""
        return sum(scored.raw for scored in self.weigh(text, explain=False))

    def _weigh_signs(
        self, scores: dict[int, TopicScore], text: str, matches: list[Match], known: Sequence[Sign]
    ) -> None:
        signs = all_signs(text, known)
        for number in self._with_signs:
            topic, own = self._topics[number], signs
            if topic.terms:
                # A sign says that a text is an advert, and only a term says what for.
                scored = scores.get(number)
                if not scored or scored.raw <= 0 or (topic.rules and not scored.passes):
                    continue
                if "disguised term" in topic.signs:
                    listed = [match for match in matches if number in self._terms.get(match[0], ())]
                    own = [*signs, *disguised_term(text, listed)]
            for sign in own:
                if weight := topic.signs.get(sign.kind):
                    scores.setdefault(number, TopicScore(topic)).add_sign(sign, weight)

    def _weigh_learnt(
        self, number: int, scored: TopicScore, text: Normalised, explain: bool
    ) -> None:
        fragments, sense = self._fragments.get(number), self._senses.get(number)
        weight = fragments.score(text.original) if fragments else 0.0
        scored.is_ordinary = weight is None
        scored.raw += weight or 0
        if sense:
            scored.raw = sense.weigh(text.original, scored.raw)
        if explain and fragments and weight and scored.is_kept:
            scored.hits += fragments.explain(text)

    def _weigh_terms(self, matches: list[Match], length: int) -> dict[int, TopicScore]:
        key_words_needed = FEWEST_KEY_WORDS + length // LENGTH_FOR_ONE_MORE
        excepted: set[tuple[int, int]] = set()
        for phrase, start, end in matches:
            if phrase in self._exceptions:
                excepted.update(product(self._exceptions[phrase], range(start, end)))
        scores: dict[int, TopicScore] = {}
        seen: dict[tuple[int, str], dict[int, TermHit]] = {}
        for phrase, start, end in matches:
            for number, term in self._terms.get(phrase, {}).items():
                if excepted and (number, start) in excepted and (number, end - 1) in excepted:
                    continue
                if not (scored := scores.get(number)):
                    scored = scores[number] = TopicScore(self._topics[number])
                weight = scored.topic.terms.get(term, scored.topic.threshold / key_words_needed)
                starts = seen.setdefault((number, term), {})
                if not starts:
                    scored.raw += weight
                if hit := starts.get(start):
                    hit.end = max(hit.end, end)
                elif len(starts) < MAX_OCCURRENCES:
                    starts[start] = TermHit(term, start, end, weight)
                    scored.hits.append(starts[start])
        return scores
