"""Ranked search over stored posts and pages, across English, Chinese and Japanese."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from statistics import fmean
from urllib.parse import urlsplit

from sentinel.analysis.search.query import (
    PHRASE,
    QueryVersion,
    parse_query,
    sentence_without_quotes,
)
from sentinel.analysis.search.ranking import QueryMatch, Searched, best_match
from sentinel.analysis.search.senses import translate_query
from sentinel.analysis.search.snippets import snippet
from sentinel.analysis.translation.translator import LANGUAGES
from sentinel.model.filters import Filters
from sentinel.model.posts import Post
from sentinel.model.search import Hit, Results
from sentinel.services.search.candidates import Candidates
from sentinel.services.search.dictionaries import INSTALL_HINT
from sentinel.services.search.glossing import dictionary_language, gloss, translator
from sentinel.services.search.indexing import body, finding_topics, headlines
from sentinel.services.semantic.reranking import RERANKED, order_by_meaning
from sentinel.store import Store
from sentinel.store.search import text_index
from sentinel.text.cards import mask_cards
from sentinel.text.searchable import Folded, fold
from sentinel.text.similarity import near_duplicates, signature

MOST_HITS = 500
NO_PHRASE = "No post has the quoted phrase. These have words of the query in another language."
CUT_SHORT = f"A search ends at {MOST_HITS} hits. To reach others, add a filter, or use the console."
# Hits are settled down to each of these ranks in turn, so a short list is the start of a long one.
# The first is a page of ten, and the hit that shows there to be another page.
DEPTHS = (11, 101, MOST_HITS)
# For each, posts are read in rounds, until the rest cannot compete or a limit is reached.
ROUND = 30
MOST_READ = 300
MOST_CHARACTERS = 500_000
HOPELESS = 0.6
KEPT_POSTS = 2000
HUB = 0.5
LONGEST_GLOSSED = 200
# Country domains that are sold to all the world.
GENERIC_DOMAINS = frozenset({"ai", "cc", "co", "eu", "fm", "gg", "io", "me", "to", "tv", "ws"})


class CandidatePost:
    """A post, with what is worked out about it when first needed."""

    def __init__(self, post: Post) -> None:
        self.post = post
        self.body = body(post)

    @cached_property
    def searched(self) -> Searched:
        return Searched(fold(headlines(self.post)), fold(self.body), self.post.language)

    @cached_property
    def folded(self) -> Folded:
        return Folded(self.body)

    @cached_property
    def signature(self) -> bytes:
        return signature(self.post.text or self.searched.headlines)


type Ranked = tuple[CandidatePost, QueryMatch, list[str]]


class Searcher:
    """Answers any number of queries. Make a new one to see the posts stored since.

    One that is given an earlier one's `newest` sees the same posts, and so can turn its pages.
    """

    def __init__(self, store: Store, newest: int | None = None) -> None:
        self._store = store
        self._index = text_index(store)
        self._candidates = Candidates(self._index, newest)
        self.newest = self._candidates.newest
        self._read: dict[int, CandidatePost] = {}
        self._translator = lru_cache(None)(translator)

    def search(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        limit: int = 10,
        skip: int = 0,
        reader: str | None = None,
    ) -> Results:
        """The best hits. Titles are glossed in the `reader`'s language, by default the query's."""
        results, _, ranked = self._start(query, filters or Filters(), reader)
        wanted = islice(ranked, skip, max(skip, min(skip + limit, MOST_HITS)))
        results.hits = self._hits(wanted, query, reader)
        if results.hits and skip + len(results.hits) == MOST_HITS:
            results.notes.append(CUT_SHORT)
        return results

    def _start(
        self, query: str, filters: Filters, reader: str | None
    ) -> tuple[Results, list[QueryVersion], Iterator[Ranked]]:
        """Results that lack only their hits, the ways in which the query is read, and the hits."""
        results = Results(query=query, hits=[], translations=[], notes=[])
        typed = parse_query(query)
        if not typed.terms:
            return results, [], iter([])
        source = dictionary_language(query, reader)
        readings = [typed, *self._translated(query, source, filters, results)]
        ranked = self._ranked(readings, filters)
        best = list(islice(ranked, 1))
        if not best and (sentence := sentence_without_quotes(query)):
            # What a sentence quotes is mostly a name, which no dictionary has.
            readings = list(self._translated(sentence, source, filters, results))
            ranked = self._ranked(readings, filters)
            if best := list(islice(ranked, 1)):
                results.notes.append(NO_PHRASE)
        return results, readings, self._by_meaning(query, source, chain(best, ranked))

    def _by_meaning(self, query: str, language: str, ranked: Iterator[Ranked]) -> Iterator[Ranked]:
        """The first hits may change places. Their scores do not, so that they still fall."""
        first = list(islice(ranked, RERANKED))
        scored = [(candidate.post, match.score) for candidate, match, _ in first]
        order = order_by_meaning(self._store, query, language, scored)
        for at, (_, score) in zip(order, scored, strict=True):
            first[at][1].score = score
            yield first[at]
        yield from ranked

    def _hits(self, ranked: Iterable[Ranked], query: str, reader: str | None) -> list[Hit]:
        reader = reader or dictionary_language(query, None)
        hits = []
        for candidate, match, duplicates in ranked:
            post = candidate.post
            passage = snippet(mask_cards(candidate.body), candidate.folded, match)
            hit = Hit(
                post=post,
                score=round(match.score, 4),
                snippet=passage,
                gloss=gloss((post.title or "")[:LONGEST_GLOSSED], post.language, reader),
                country=country(post.url),
                kind="hub" if post.hub >= HUB else "content",
                duplicates=duplicates,
            )
            hits.append(hit)
        return hits

    def _translated(
        self, query: str, source: str, filters: Filters, results: Results
    ) -> Iterator[QueryVersion]:
        results.translations = []
        for target in LANGUAGES:
            wanted = target != source and filters.language in (None, target)
            if not wanted or not self._candidates.has_language(target):
                continue
            if (words := self._translator(source, target)) is None:
                results.notes = [INSTALL_HINT]
                continue
            reading, translations = translate_query(query, words, self._candidates.sample)
            if translations:
                # A phrase holds word for word, except where it has been translated.
                reading.language = target if PHRASE.search(results.query) else None
                results.translations += translations
                yield reading

    def _ranked(self, readings: list[QueryVersion], filters: Filters) -> Iterator[Ranked]:
        """All hits, in an order that does not depend on how many of them are wanted."""
        for reading in readings:
            self._candidates.weigh(reading)
        prospects = self._candidates.prospects(readings, filters)
        matches: list[tuple[CandidatePost, QueryMatch]] = []
        given = start = characters = 0
        usual_length, ceiling = 0.0, 1.0
        for depth in DEPTHS:
            wanted, most_characters = depth - given, characters + MOST_CHARACTERS
            while start < min(len(prospects), MOST_READ + 2 * depth):
                hopeless = prospects[start][1] < HOPELESS * prospects[0][1]
                if len(matches) >= wanted and (
                    characters > most_characters
                    or (hopeless and len(_fold(matches, wanted)[0]) == wanted)
                ):
                    break
                numbers = [number for number, _ in prospects[start : start + ROUND]]
                read = self._load(numbers, filters)
                usual_length = usual_length or fmean([len(each.body) + 1 for each in read] or [0])
                for candidate in read:
                    if match := best_match(candidate.searched, readings, usual_length):
                        matches.append((candidate, match))
                    characters += len(candidate.body)
                start += ROUND
            best, matches = _fold(matches, wanted)
            for candidate, match, duplicates in best:
                # A post that was read late may be better than its place.
                ceiling = match.score = min(match.score, ceiling)
                yield candidate, match, duplicates
            given += len(best)

    def _load(self, numbers: list[int], filters: Filters) -> list[CandidatePost]:
        """The posts that still exist and pass the filters."""
        if len(self._read) > KEPT_POSTS:
            self._read.clear()
        if unread := [number for number in numbers if number not in self._read]:
            ids = self._index.posts(unread)
            posts = self._store.get_many(Post, ids.values())
            self._read |= {n: CandidatePost(posts[key]) for n, key in ids.items() if key in posts}
        read = [c for c in map(self._read.get, numbers) if c and filters.admits(c.post)]
        if filters.topic:
            topics = finding_topics(self._store, (candidate.post.id for candidate in read))
            return [candidate for candidate in read if filters.topic in topics[candidate.post.id]]
        return read


def country(url: str | None) -> str | None:
    try:
        domain = (urlsplit(url or "").hostname or "").rstrip(".").rpartition(".")[2]
    except ValueError:
        return None
    if len(domain) != 2 or not domain.isalpha() or domain in GENERIC_DOMAINS:
        return None
    return "GB" if domain == "uk" else domain.upper()


def _fold(
    matches: list[tuple[CandidatePost, QueryMatch]], limit: int
) -> tuple[list[Ranked], list[tuple[CandidatePost, QueryMatch]]]:
    """The best matches, each with the IDs of its lower near-duplicates; and the other matches."""
    kept: list[Ranked] = []
    others = []
    for candidate, match in sorted(matches, key=lambda pair: -pair[1].score):
        for other, _, duplicates in kept:
            if near_duplicates(candidate.signature, other.signature):
                duplicates.append(candidate.post.id)
                break
        else:
            if len(kept) < limit:
                kept.append((candidate, match, []))
            else:
                others.append((candidate, match))
    return kept, others
