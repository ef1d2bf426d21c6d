"""Which registered works some posts copy, alone or together with the rest of their threads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sentinel.analysis.reuse.alignment import EXCERPT_RUN_LETTERS, Run, align, is_copy
from sentinel.analysis.reuse.comparison import Seed
from sentinel.analysis.reuse.index import WorkIndex
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.model.media import Media
from sentinel.model.posts import Post
from sentinel.model.works import Comparison, Edition, Work
from sentinel.store import Store

# How many of a thread's stored posts, latest first, may hold the rest of a split copy.
THREAD_POSTS = 100
CACHED_CHARACTERS = 4_000_000


@dataclass(slots=True)
class WorkMatch:
    work: str
    post: Post
    comparison: Comparison
    # The number of posts in its thread that have parts of the work.
    parts: int
    # The image or attachment that has the copy, if the post's text does not.
    file: Media | None = None


@dataclass(slots=True)
class Part:
    """A post with more of a work than a stock phrase, though perhaps too little for a copy."""

    work: str
    seed: Seed
    post: Post
    text: Tokens
    runs: list[Run]
    file: Media | None


class Catalogue:
    """The works of one edition: an index of all, and the texts that were needed lately."""

    def __init__(self, store: Store, edition: str) -> None:
        self.edition = edition
        self._index = WorkIndex(dict(store.values(Work, ["id", "sketch"])))
        self._seeds: dict[str, Seed] = {}
        self._cached_characters = 0

    def parts(self, store: Store, posts: Iterable[Post]) -> Iterator[Part]:
        for post, file in _places(posts):
            text = Tokens(file.content if file else post.text)
            for work, seed in self._load(store, self._index.shortlist(text)).items():
                runs = align(seed, text)
                longest = max((run.letters for run in runs), default=0)
                if longest >= min(EXCERPT_RUN_LETTERS, text.letters / 2) or is_copy(
                    seed, runs, text.letters
                ):
                    yield Part(work, seed, post, text, runs, file)

    def _load(self, store: Store, names: list[str]) -> dict[str, Seed]:
        if self._cached_characters > CACHED_CHARACTERS:
            self._seeds, self._cached_characters = {}, 0
        for work in store.get_many(Work, set(names).difference(self._seeds)).values():
            self._seeds[work.id] = Seed(work.text)
            self._cached_characters += work.characters
        return {name: self._seeds[name] for name in names if name in self._seeds}


_catalogues: WeakKeyDictionary[Store, Catalogue] = WeakKeyDictionary()


def match_posts(store: Store, posts: Sequence[Post], edition: Edition) -> list[WorkMatch]:
    """The copies among the posts, and the stored posts that hold other parts of them."""
    if store not in _catalogues or _catalogues[store].edition != edition.token:
        _catalogues[store] = Catalogue(store, edition.token)
    catalogue = _catalogues[store]
    parts = list(catalogue.parts(store, posts))
    given = {post.id for post in posts}
    touched = {(part.work, _thread(part.post)) for part in parts}
    for site, thread_id in {(part.post.site, part.post.thread_id) for part in parts}:
        if thread_id is not None:
            where = {"site": site, "thread_id": thread_id, "deleted_at": None}
            stored = store.find(Post, where, order=["-posted_at"], limit=THREAD_POSTS)
            parts += catalogue.parts(store, (post for post in stored if post.id not in given))
    groups = defaultdict(list)
    for part in parts:
        groups[part.work, _thread(part.post)].append(part)
    matches = [match for key, group in groups.items() if key in touched for match in _judge(group)]
    # A post has one finding for a work, from wherever it repeats the most of it.
    best = {(one.post.id, one.work): one for one in sorted(matches, key=_coverage)}
    return [match for match in matches if best[match.post.id, match.work] is match]


def _places(posts: Iterable[Post]) -> Iterator[tuple[Post, Media | None]]:
    for post in posts:
        yield post, None
        yield from ((post, file) for file in post.media if file.content)


def _coverage(match: WorkMatch) -> float:
    return match.comparison.coverage


def _thread(post: Post) -> tuple[str, str]:
    return post.site, post.id if post.thread_id is None else post.thread_id


def _judge(parts: list[Part]) -> Iterator[WorkMatch]:
    """Parts of one work in one thread are copies on their own, or all together."""
    runs = [run for part in parts for run in part.runs]
    together = is_copy(parts[0].seed, runs, sum(part.text.letters for part in parts))
    posts = len({part.post.id for part in parts})
    for part in parts:
        if together or is_copy(part.seed, part.runs, part.text.letters):
            comparison = part.seed.compare(part.text, part.runs)
            yield WorkMatch(part.work, part.post, comparison, posts, part.file)
