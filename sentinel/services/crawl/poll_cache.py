"""Knows without parsing that a polled page says what it said, though a token or a clock differs."""

import re
import zlib
from collections import OrderedDict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import accumulate

from sentinel.model.fetched import Fetched
from sentinel.model.pages import Page
from sentinel.model.record import digest
from sentinel.model.visit import Visit

# A run of letters and digits, or a whole quoted value that looks like Base64.
WORD = re.compile(rb"((?<=[\"'])[\w+/=-]{24,}+(?=[\"'])|[A-Za-z0-9]++)")
LARGEST_PAGE = 1_000_000
MOST_BYTES = 64 * 2**20
# Should a word that has not mattered come to matter, that shows within this time.
LIFETIME = timedelta(hours=1)


@dataclass(slots=True)
class Mask:
    """A page as fixed stretches, with one word of noise between each and the next."""

    lengths: list[int]
    digest: bytes

    def fits(self, body: bytes) -> bool:
        fixed, view, start = blake2b(), memoryview(body), 0
        for length in self.lengths[:-1]:
            fixed.update(view[start : start + length])
            if (word := WORD.match(body, start + length)) is None:
                return False
            start = word.end()
        fixed.update(view[start:])
        return fixed.digest() == self.digest


@dataclass(slots=True)
class Poll:
    """What is remembered of a page's last reading."""

    url: str
    packed_body: bytes
    content_hash: str | None
    # A digest of all that was read from it.
    summary: str
    # The places, among its words, of those that have changed while the summary did not.
    noise: frozenset[int]
    mask: Mask
    # The least age among dates such as "5 minutes ago". After a longer pause they mean news.
    youngest: timedelta
    read_at: datetime


class PollCache:
    """For the event loop. The polls that were used longest ago make room for new ones."""

    def __init__(self) -> None:
        self._polls: OrderedDict[str, Poll] = OrderedDict()
        self._bytes = 0

    def get(self, page_id: str) -> Poll | None:
        return self._polls.get(page_id)

    def put(self, page_id: str, poll: Poll | None) -> None:
        if old := self._polls.pop(page_id, None):
            self._bytes -= len(old.packed_body)
        if poll:
            self._polls[page_id] = poll
            self._bytes += len(poll.packed_body)
        while self._bytes > MOST_BYTES:
            self._bytes -= len(self._polls.popitem(last=False)[1].packed_body)

    def is_unchanged(self, page: Page, url: str, body: bytes, now: datetime) -> bool:
        poll = self._polls.get(page.id)
        if poll is None or now - poll.read_at > LIFETIME or page.fetched_at is None:
            return False
        is_stored = (poll.url, poll.content_hash) == (url, page.content_hash)
        if not (is_stored and now - page.fetched_at < poll.youngest and poll.mask.fits(body)):
            return False
        self._polls.move_to_end(page.id)
        return True


def remember(visit: Visit, fetched: Fetched, last: Poll | None) -> Poll | None:
    """Call it before the pipelines change the visit."""
    body = fetched.body
    if visit.status != "present" or visit.limited or len(body) > LARGEST_PAGE:
        return None
    summary, noise = _summary(visit, fetched.date), frozenset[int]()
    lengths, fixed = [len(body)], body
    if last and last.summary == summary:
        pieces = WORD.split(body)
        noise = _noise(WORD.split(zlib.decompress(last.packed_body)), pieces, last.noise)
        lengths, fixed = _without(noise, pieces, body)
    ages = (fetched.date - row.active_at for row in visit.entries if row.relative and row.active_at)
    return Poll(
        url=fetched.url,
        packed_body=zlib.compress(body, 1),
        content_hash=visit.content_hash,
        summary=summary,
        noise=noise,
        mask=Mask(lengths, blake2b(fixed).digest()),
        youngest=min(ages, default=timedelta.max),
        read_at=visit.at,
    )


def _summary(visit: Visit, now: datetime) -> str:
    """A relative date counts by its words: by its age, and not by the moment that it means."""
    rows = (
        repr((replace(row, active_at=None), now - row.active_at))
        if row.relative and row.active_at
        else repr(row)
        # The mark stands for the counters that matter, which those of views do not.
        for row in (replace(entry, counts=[]) for entry in visit.entries)
    )
    return digest(repr((visit.content_hash, visit.title, visit.next_url)), *rows)


def _noise(old: list[bytes], new: list[bytes], known: frozenset[int]) -> frozenset[int]:
    """The words stand at the odd places."""
    if old[::2] != new[::2]:
        return frozenset()
    return known | {place for place in range(1, len(new), 2) if old[place] != new[place]}


def _without(noise: frozenset[int], pieces: list[bytes], body: bytes) -> tuple[list[int], bytes]:
    ends, places = list(accumulate(map(len, pieces))), sorted(noise)
    starts = [0, *(ends[place] for place in places)]
    stops = [*(ends[place - 1] for place in places), len(body)]
    stretches = [body[start:stop] for start, stop in zip(starts, stops, strict=True)]
    return list(map(len, stretches)), b"".join(stretches)
