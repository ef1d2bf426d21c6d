"""Whether a copy that its page no longer shows is really gone.

It may have moved to another page of its thread, or the host may be showing a challenge, a
throttling notice or a question in place of its pages. No word tells those from a takedown; only the
host's other pages do.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Concatenate, Protocol
from urllib.parse import urljoin

from sentinel.errors import SiteError
from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page, page_id
from sentinel.model.record import digest
from sentinel.services.copies.check import may_be
from sentinel.services.copies.sightings import (
    KnownCopy,
    Sighting,
    Witness,
    gather_context,
    record_sighting,
)
from sentinel.services.parsing.answers import lost_share
from sentinel.store import Store
from sentinel.strategy.urls import local_part

# Fetches an address, which may be a page of the copy's thread. A failure is a `problem`.
Look = Callable[[str, Page | None], Awaitable[Sighting]]

NOT_FOUND = 404
# No wall says these.
TAKEN_DOWN = {410, 451}
# In each direction from the copy's page.
MOST_PAGES = 5
# The share of a stored text that its page may lack, and still read rightly.
TOLERANCE = 0.25
PATCHY = "Only some pages of its thread show their posts"


class Threads(Protocol):
    """Runs blocking work away from the event loop."""

    async def in_store[**P, T](
        self, work: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...

    async def analyse[**P, T](
        self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...


async def recheck(
    known: KnownCopy,
    url: str,
    fetched: Fetched,
    fetch: Callable[[str], Awaitable[Fetched]],
    threads: Threads,
) -> bool:
    """Record and say whether the copy is up, given its page. SiteError says why that is unsure."""

    async def look(url: str, page: Page | None) -> Sighting:
        try:
            return await threads.analyse(known.read, url, await fetch(url), page)
        except SiteError as error:
            return Sighting(url=url, problem=str(error))

    first = await threads.analyse(known.read, url, fetched, known.page)
    shown_at = first.shown_at
    if not (shown_at or known.is_removed):
        await threads.in_store(gather_context, known)
        shown_at = await _locate(known, first, look)
    if shown_at or not known.is_removed or first.status in {NOT_FOUND, *TAKEN_DOWN}:
        await threads.in_store(record_sighting, known, shown_at)
    return shown_at is not None


async def _locate(known: KnownCopy, first: Sighting, look: Look) -> str | None:
    """The address of a copy that `first` did not show, or None if it is gone."""
    if _readable(first).status in TAKEN_DOWN:
        return None
    if moved := await _search_thread(known, first, look):
        return moved
    await _rule_out_wall(known, first, look)
    # A throttle may have ended meanwhile, or may refuse every other request.
    for _ in range(_times(first)):
        again = _readable(await look(first.url, known.page))
        if again.shown_at:
            return again.shown_at
        if (again.status, bool(again.posts)) != (first.status, bool(first.posts)):
            raise SiteError("It answers differently each time")
    return None


def _readable(seen: Sighting) -> Sighting:
    if seen.problem:
        raise SiteError(seen.problem)
    if seen.visit and seen.visit.status in {"failed", "forbidden"}:
        raise SiteError(f"It shows no posts: {seen.visit.detail}")
    return seen


def _times(first: Sighting) -> int:
    """A status that says "gone" needs less proof than a text that may."""
    return 1 if first.status == NOT_FOUND else 2


async def _search_thread(known: KnownCopy, first: Sighting, look: Look) -> str | None:
    """Posts shift to earlier pages as others are deleted, and to later ones if the newest lead."""
    post, page = known.post, known.page
    is_edited = post.source_id and any(may_be(seen, post) for seen in first.posts)
    if page is None or page.kind != "thread" or is_edited:
        return None
    read = [first]
    for side in (_earlier_pages(known, first, look), _later_pages(page, first, look)):
        steps = 0
        async for seen in side:
            if seen.shown_at:
                return seen.shown_at
            read.append(seen)
            if _surround(known, read):
                break
            if (steps := steps + 1) == MOST_PAGES:
                if post.posted_at and seen.posts:
                    raise SiteError("Its thread has shifted too far to follow it")
                break
    return None


async def _earlier_pages(known: KnownCopy, later: Sighting, look: Look) -> AsyncIterator[Sighting]:
    for page in known.earlier_pages:
        seen = _readable(await look(page.url, page))
        # Only past the end of a thread may a page have no posts.
        if (later.posts and not seen.posts) or (seen.next_url and not later.posts):
            raise SiteError(PATCHY)
        yield (later := seen)


async def _later_pages(page: Page, seen: Sighting, look: Look) -> AsyncIterator[Sighting]:
    while url := seen.next_url:
        key = page_id(page.site, page.kind, page.series, page.number + 1)
        page = replace(page, id=key, url=url, number=page.number + 1)
        if not (seen := _readable(await look(url, page))).posts:
            raise SiteError(PATCHY)
        yield seen


def _surround(known: KnownCopy, read: Sequence[Sighting]) -> bool:
    """Whether the pages reach from before the post to after it. Any may repeat the first post."""
    times = [post.posted_at for seen in read for post in seen.posts[1:] if post.posted_at]
    written = known.post.posted_at
    return bool(written and times and min(times) < written < max(times))


async def _rule_out_wall(known: KnownCopy, first: Sighting, look: Look) -> None:
    """Raise unless other pages read rightly, and this answer is one that a removal gives."""
    sound, alike = await _hear_witnesses(known, first, look)
    has_baseline = any(witness.texts and not witness.has_copy for witness in known.witnesses)
    if first.status == NOT_FOUND and (sound or not has_baseline):
        return
    if sum(not witness.has_copy for witness in alike) > 1 or (alike and not sound):
        raise SiteError(f"{_describe(first)}, as do other pages of its host")
    if not sound and (has_baseline or first.status != 200):
        raise SiteError(f"{_describe(first)}, and no other page of its host reads rightly")
    is_plain = first.visit is not None or (first.status == 200 and not _is_diverted(known, first))
    if sound and is_plain and not alike:
        return
    absent = _readable(
        await look(urljoin(first.url, f"no-such-page-{digest(first.url)[:8]}"), None)
    )
    # Beside pages that read, that answer says "gone". Without any, the host may say no other.
    if first.resembles(absent) != bool(sound):
        raise SiteError(f"{_describe(first)}, which may be a wall")


async def _hear_witnesses(
    known: KnownCopy, first: Sighting, look: Look
) -> tuple[int, list[Witness]]:
    """How many read rightly, and which answer as the copy's page does."""
    sound, alike = 0, []
    for witness in known.witnesses:
        seen = await look(witness.url, None)
        if _reads_rightly(witness, seen, first):
            sound += 1
        elif seen.resembles(first) and witness.url != first.final_url:
            alike.append(witness)
        if sound >= _times(first):
            break
    return sound, alike


def _reads_rightly(witness: Witness, seen: Sighting, first: Sighting) -> bool:
    if seen.problem or seen.status != 200:
        return False
    if not witness.texts:
        return not seen.resembles(first)
    intact = sum(lost_share(text, seen.text) <= TOLERANCE for text in witness.texts)
    return 2 * intact > len(witness.texts)


def _is_diverted(known: KnownCopy, seen: Sighting) -> bool:
    """To another page, such as a question. Many hosts send what is gone to their start page."""
    asked, start, final = (
        local_part(url).rstrip("/") for url in (seen.url, known.start, seen.final_url)
    )
    return final not in {asked, start}


def _describe(seen: Sighting) -> str:
    if seen.status == 200 and seen.answer:
        return f"It says {seen.answer.excerpt!r}"
    return f"It answers HTTP {seen.status}"
