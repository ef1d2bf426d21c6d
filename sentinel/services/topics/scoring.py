"""Scores posts and texts against topics. Nothing here uses the store."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from msgspec import Struct

from sentinel.analysis import meaning
from sentinel.analysis.framing import judge_frame
from sentinel.analysis.topic_score import Senses, TopicMatcher, TopicScore
from sentinel.model.findings import Fact, Finding, Part, TermHit, finding_id
from sentinel.model.media import media_texts
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.signs import Sign
from sentinel.model.topics import Topic
from sentinel.text.language import detect_language

EXCERPT_LENGTH = 240
EXCERPT_LEAD = 60
BATCH = 500

# A scored, and what the semantic filter made of it if it ran.
Judged = tuple[TopicScore, meaning.Judgement | None]


class Assessment(Struct, kw_only=True):
    """What the topics make of a text, also when it is below every threshold."""

    language: str | None
    topic: str | None = None
    score: float = 0.0
    flagged: bool = False
    reason: str = "no terms"
    terms: list[TermHit] = []
    facts: list[Fact]
    phrases: list[str] = []


class Scorer:
    def __init__(self, topics: Sequence[Topic], senses: Senses | None = None) -> None:
        """Without `senses`, as in a crawl, the encoder has no part."""
        self._senses = senses or {}
        self._topics = {topic.name: topic for topic in topics}
        self._only_topic = next(iter(self._topics)) if len(self._topics) == 1 else None
        self._scales = TopicMatcher(topics, senses)
        # A thread's title and an author's signature come again with each post.
        self._passing = lru_cache(maxsize=256)(self._weigh_passing)

    def score(self, post: Post, quoted: str | None = None) -> list[Finding]:
        """A finding for each topic whose threshold the post reaches, from its strongest part.

        `quoted` is what its quotes say that no other post does.
        """
        strongest: dict[str, Finding] = {}
        for finding in self._findings(post, quoted):
            strongest.setdefault(finding.topic, finding)
        named = [one for one in strongest.values() if self._topics[one.topic].size]
        # A topic of signs alone is for the adverts that no other topic can name.
        if len(named) < len(strongest) and any(self._flags(post, one, quoted) for one in named):
            return named
        return list(strongest.values())

    def judge(self, post: Post, finding: Finding, quoted: str | None = None) -> None:
        """Run the semantic filter. Where it clears the strongest part, it tries the others."""
        self._judge(post, finding)
        if finding.flagged:
            return
        for other in self._findings(post, quoted):
            if other.topic == finding.topic and other.text != finding.text:
                self._judge(post, other)
                if other.flagged:
                    for name in Finding.__slots__:
                        setattr(finding, name, getattr(other, name))
                    return

    def findings(self, post: Post, quoted: str | None = None) -> list[Finding]:
        """The post's findings, scored and judged."""
        findings = self.score(post, quoted)
        for finding in findings:
            self.judge(post, finding, quoted)
            if finding.flagged:
                finding.reason += self._likeness(finding.topic, finding.text or "")
        return findings

    def assess(self, text: str) -> Assessment:
        """The verdict of the topic that flags the text or, failing that, comes closest to it."""
        return next(self.assess_all([text]))

    def assess_all(self, texts: Iterable[str]) -> Iterator[Assessment]:
        """Each step runs over a batch of texts, and so finds its tables in the CPU's cache."""
        remaining = iter(texts)
        while batch := list(islice(remaining, BATCH)):
            languages = list(map(detect_language, batch))
            facts = list(map(meaning.read_facts, batch, languages, strict=False))
            weighings = self._scales.weigh_all(batch)
            judgements = list(map(_judge_best, batch, languages, facts, weighings, strict=False))
            assessments = list(map(self._assessment, languages, facts, judgements, strict=False))
            for text, assessment in zip(batch, assessments, strict=True):
                if assessment.flagged:
                    assessment.reason += self._likeness(assessment.topic or "", text)
            yield from assessments

    def _likeness(self, topic: str, text: str) -> str:
        return f"; {self._senses[topic].reason(text)}" if topic in self._senses else ""

    def _assessment(
        self, language: str | None, facts: list[Fact], best: Judged | None
    ) -> Assessment:
        if not best:
            return Assessment(language=language, topic=self._only_topic, facts=facts)
        scored, judgement = best
        return Assessment(
            language=language,
            topic=scored.topic.name,
            score=round(scored.score, 4),
            flagged=judgement.flagged if judgement else scored.passes,
            reason=judgement.reason if judgement else _standing(scored),
            terms=scored.hits,
            facts=facts,
            phrases=judgement.phrases if judgement else [],
        )

    def _flags(self, post: Post, finding: Finding, quoted: str | None) -> bool:
        self.judge(post, trial := copy(finding), quoted)
        return trial.flagged

    def _judge(self, post: Post, finding: Finding) -> None:
        text, topic = finding.text or "", self._topics[finding.topic]
        language = (finding.part == "text" and post.language) or detect_language(text)
        finding.facts = meaning.read_facts(text, language)
        if not (finding.flagged and topic.meaning):
            return
        scored = TopicScore(topic, hits=finding.terms)
        if any(hit.term in topic.signs for hit in finding.terms):
            # A finding does not keep its signs' evidence.
            passing = self._passing(text, _known_signs(post, finding.part))
            scored = next((one for one in passing if one.topic is topic), scored)
        judgement = read_meaning(text, language, scored, finding.facts)
        finding.flagged, finding.reason = judgement.flagged, judgement.reason
        finding.phrases = judgement.phrases

    def _weigh_passing(self, text: str, signs: tuple[Sign, ...] | None) -> list[TopicScore]:
        return [scored for scored in self._scales.weigh(text, signs=signs) if scored.is_kept]

    def _findings(self, post: Post, quoted: str | None) -> Iterator[Finding]:
        """One for each topic and part of the post that passes, the strongest first."""
        parts: dict[Part, str | None] = {
            "text": post.text,
            # The title is the work of whoever opened the thread.
            "title": None if post.reply else post.title,
            "signature": post.signature,
            "hidden_text": post.hidden_text,
            "quotes": quoted,
        }
        files = media_texts(post.media) if post.media else {}
        texts: list[tuple[Part, str | None]] = [*parts.items(), *(("media", one) for one in files)]
        passing = [
            (scored, part, text)
            for part, text in texts
            if text
            for scored in self._passing(text, _known_signs(post, part))
        ]
        for scored, part, text in sorted(passing, key=lambda entry: -entry[0].score):
            yield Finding(
                id=finding_id(post.id, "topic", scored.topic.name),
                site=post.site,
                post=post.id,
                url=post.url,
                topic=scored.topic.name,
                score=round(scored.score, 4),
                flagged=scored.passes,
                reason=_standing(scored),
                excerpt=excerpt_around(text, scored.hits),
                part=part,
                file=files[text] if part == "media" else None,
                text=text,
                terms=list(scored.hits),
                found_at=utc_now(),
            )


def _known_signs(post: Post, part: Part) -> tuple[Sign, ...] | None:
    """None where signs say nothing: honest people adorn their signatures and their pictures."""
    return tuple(post.signs) if part == "text" else () if part == "title" else None


def read_meaning(
    text: str, language: str | None, scored: TopicScore, facts: list[Fact]
) -> meaning.Judgement:
    topic = scored.topic
    if not (topic.fragments or topic.sense or scored.signs):
        return meaning.judge(text, language, scored.hits, topic.rules, facts)
    has_listed = any(hit.term in topic.terms or hit.term in topic.signs for hit in scored.hits)
    if not (topic.rules or has_listed):
        return judge_frame(text, language, scored.hits, facts)
    terms = [hit for hit in scored.hits if hit.term not in topic.signs]
    lead = sum(topic.signs[sign.kind] for sign in scored.signs)
    judgement = meaning.judge(text, language, terms, topic.rules, facts, lead)
    if judgement.flagged and scored.signs:
        judgement.reason = f"{judgement.reason}; " * bool(terms) + _evidence(scored)
    return judgement


def _judge_best(
    text: str, language: str | None, facts: list[Fact], weighings: list[TopicScore]
) -> Judged | None:
    """The strongest scored that flags the text or, failing that, the strongest."""
    strongest = None
    if len(weighings) > 1:
        weighings.sort(key=attrgetter("score"), reverse=True)
    for scored in weighings:
        judgement = None
        if scored.passes:
            if scored.topic.meaning:
                judgement = read_meaning(text, language, scored, facts)
            if not judgement or judgement.flagged:
                return scored, judgement
        strongest = strongest or (scored, judgement)
    return strongest


def _standing(scored: TopicScore) -> str:
    if scored.is_ordinary and not scored.passes:
        return "reads more like an ordinary post than like the examples"
    if scored.passes and len(scored.signs) == len(scored.hits) > 0:
        return _evidence(scored)
    side = "reaches" if scored.passes else "nearly reaches" if scored.is_kept else "is below"
    return f"weight {scored.raw:.3g} {side} the threshold of {scored.topic.threshold:.3g}"


def _evidence(scored: TopicScore) -> str:
    return "; ".join(f"{sign.kind}: {sign.evidence}" for sign in scored.signs)


def excerpt_around(text: str, hits: Sequence[TermHit]) -> str:
    """The text around its weightiest term."""
    centre = max(hits, key=lambda hit: hit.weight).start if hits else 0
    start = max(0, min(centre - EXCERPT_LEAD, len(text) - EXCERPT_LENGTH))
    end = start + EXCERPT_LENGTH
    return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
