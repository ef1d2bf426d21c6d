"""Tells quotations that repeat a stored post from those that only look like one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import chain

from sentinel.model.filters import Filters, post_date
from sentinel.model.posts import Post, Revision
from sentinel.services.search.labels import filter_condition
from sentinel.store import Store
from sentinel.store.search import text_index
from sentinel.text.searchable import needle, pieces

# Most quotations are of a recent post; the text index finds the others.
RECENT_POSTS = 30
LOOKUPS_PER_POST = 4
LOOKUP_CHARACTERS = 60
LOOKUP_POSTS = 5
# A post with more quoted lines is no reply, and its further lines count as its own.
MOST_LINES = 500
LONGEST_ATTRIBUTION = 60

# Forums and authors shorten what they quote.
OMISSION = re.compile(r"\[snip\]|\.{3,}|…+", re.IGNORECASE)
LEAD_IN = re.compile(rf"(.{{1,{LONGEST_ATTRIBUTION}}}?)[:：](.*)")
NOT_LETTERS = re.compile(r"[\W_]+")


def original_quotes(store: Store, posts: Sequence[Post]) -> dict[str, str]:
    """For each post that has any, the quoted lines that no other post of its site accounts for.

    `posts` need not be stored yet.
    """
    if not any(post.quotes for post in posts):
        return {}
    threads = defaultdict(list)
    for post in posts:
        threads[post.site, post.thread_id].append(QuotedPost(post))
    original = {}
    for sources in threads.values():
        pending = [Quoter(source.post) for source in sources if source.post.quotes]
        if pending := _unexplained(pending, sources):
            pending = _unexplained(pending, _recent(store, pending, sources))
        if pending:
            pending = _unexplained(pending, chain.from_iterable(threads.values()))
        for quoter in pending:
            quoter.look_up(store)
            if text := quoter.text:
                original[quoter.post.id] = text
    return original


class QuotedPost:
    """A post that others may quote, as it is or with a text that it once had."""

    def __init__(self, post: Post, text: str | None = None) -> None:
        self.post = post
        self._text = text or f"{post.title or ''}\n{post.text}\n{post.signature or ''}"

    @cached_property
    def written(self) -> str:
        return _letters(self._text)

    @cached_property
    def with_quotes(self) -> str:
        return f"{_letters(' '.join(self.post.quotes))}{self.written}"

    def offered_to(self, quoter: Post) -> str:
        """Of two posts that quote the same outside text, the first has it as its own."""
        post = self.post
        is_later = post.posted_at and quoter.posted_at and post.posted_at > quoter.posted_at
        if post.id == quoter.id or post.site != quoter.site or is_later:
            return ""
        same_thread = post.thread_id is not None and post.thread_id == quoter.thread_id
        return self.with_quotes if same_thread and _place(post) < _place(quoter) else self.written


class Quoter:
    """A post, and those of its quoted lines that no source has explained yet."""

    def __init__(self, post: Post) -> None:
        self.post = post
        lines = [line for quote in post.quotes for line in quote.splitlines()]
        self._lines = {line: _fragments(line) for line in lines[:MOST_LINES]}
        self._rest = lines[MOST_LINES:]
        self._openings = {quote.partition("\n")[0] for quote in post.quotes if "\n" in quote}

    @property
    def text(self) -> str:
        return "\n".join([*self._lines, *self._rest])

    def compare(self, source: QuotedPost) -> None:
        if not (self._lines and (written := source.offered_to(self.post))):
            return
        author = source.post.author
        left = {
            line: fragments
            for line, fragments in self._lines.items()
            if not (_within(fragments, written) or _is_introduced(line, author, written))
        }
        if len(left) < len(self._lines):
            self._lines = {line: left[line] for line in left if not self._attributes(line, author)}

    def look_up(self, store: Store) -> None:
        index, site = text_index(store), filter_condition(Filters(site=self.post.site))
        for line in sorted(self._lines, key=len, reverse=True)[:LOOKUPS_PER_POST]:
            fragment = max(OMISSION.split(line), key=len)[-LOOKUP_CHARACTERS:]
            parts = pieces(fragment)
            # The words at either end may have been cut.
            if line in self._lines and (parts := parts[1:-1] or parts):
                numbers = index.find([[needle(parts)], *site], LOOKUP_POSTS)
                for post in store.get_many(Post, index.posts(numbers).values()).values():
                    self.compare(QuotedPost(post))

    def _attributes(self, line: str, author: str | None) -> bool:
        """Whether it is a line such as "X wrote:"."""
        names_author = bool(author and author in line)
        opens = line in self._openings and (line.endswith((":", "：")) or names_author)
        return opens and len(line) <= LONGEST_ATTRIBUTION


def _unexplained(quoters: Sequence[Quoter], sources: Iterable[QuotedPost]) -> list[Quoter]:
    for source in sources:
        for quoter in quoters:
            quoter.compare(source)
    return [quoter for quoter in quoters if quoter.text]


def _recent(
    store: Store, quoters: Sequence[Quoter], given: Sequence[QuotedPost]
) -> Iterator[QuotedPost]:
    """The stored posts that lead up to these in their thread, and the texts edited out of them."""
    last = max((quoter.post for quoter in quoters), key=_place)
    posts = {source.post.id: source.post for source in given}
    if last.thread_id is not None:
        where = {"site": last.site, "thread_id": last.thread_id}
        before = {"posted_at": {"$lte": last.posted_at}} if last.posted_at else {}
        limit = RECENT_POSTS + len(given)
        stored = store.find(Post, {**where, **before}, order=["-posted_at"], limit=limit)
        yield from map(QuotedPost, stored)
        posts |= {post.id: post for post in stored}
    if edited := [key for key, post in posts.items() if post.revision > 1]:
        for key, text in store.values(Revision, ["post", "text"], {"post": {"$in": edited}}):
            yield QuotedPost(posts[key], text)


def _is_introduced(line: str, author: str | None, written: str) -> bool:
    """Whether it is "X wrote: ..." on one line."""
    lead_in = LEAD_IN.fullmatch(line) if author and author in line else None
    if not (author and lead_in and author in lead_in[1] and lead_in[2].strip()):
        return False
    return _within(_fragments(lead_in[2]), written)


def _within(fragments: Sequence[str], written: str) -> bool:
    return all(fragment in written for fragment in fragments)


def _fragments(line: str) -> list[str]:
    return list(map(_letters, OMISSION.split(line)))


def _letters(text: str) -> str:
    return NOT_LETTERS.sub("", text).lower()


def _place(post: Post) -> tuple[datetime, bool, int, str]:
    return post_date(post), post.reply, len(post.id), post.id
