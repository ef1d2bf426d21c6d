"""The review queue: campaigns in some order, a page at a time.

A page starts at a position, not after a number of rows, since rows leave while it is read.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, islice
from typing import Any, get_type_hints

import msgspec

from sentinel.errors import InputError
from sentinel.model.findings import Finding
from sentinel.services.review.shown import Shown
from sentinel.services.review.triage import View, shown_in
from sentinel.store import Store, Where

# Each follows an index.
ORDERS = {
    "score": ["-score", "campaign"],
    "found": ["-found_at", "campaign"],
    "newest": ["-posted_at", "campaign"],
    "oldest": ["posted_at", "-campaign"],
    **{name: [name, "-score", "campaign"] for name in ("site", "topic", "language", "author")},
}
STRIDE = 500
# A larger campaign is not read whole.
LARGE = 500

# A finding's values for the fields of an order.
type Place = tuple[Any, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueRow:
    """A campaign in the queue, as far as its findings are in the view."""

    campaign: str
    # Its first finding in the queue's order.
    best: Finding
    size: int
    sites: list[str]
    # What a verdict on this row applies to.
    seen: str
    # Where the rows after this one start.
    position: str


def queue(
    store: Store,
    view: View,
    *,
    order: str = "score",
    after: str | None = None,
    limit: int = 50,
    skip: int = 0,
) -> list[QueueRow]:
    """A page of campaigns, each where its first finding stands."""
    if order not in ORDERS:
        raise InputError(f"{order!r} is none of {', '.join(ORDERS)}")
    fields = [name for name in ORDERS[order] if not isinstance(view.where.get(name), str)]
    start = _parse_position(after, fields) if after else None
    places = islice(_first_places(store, view, fields, start), skip, None)
    rows: list[QueueRow] = []
    for batch in batched(places, limit, strict=False):
        rows += _rows(store, view, fields, batch)
        if len(rows) >= limit:
            break
    return rows[:limit]


def _first_places(
    store: Store, view: View, order: Sequence[str], start: Place | None
) -> Iterator[Place]:
    """Read down an index, leaping over a campaign's copies that stand in one place."""
    met = set()
    while places := _following(store, view, order, start):
        for place in places:
            if place[-1] not in met:
                met.add(place[-1])
                yield place
        start = places[-1]


def _following(store: Store, view: View, order: Sequence[str], start: Place | None) -> list[Place]:
    for where in _beyond(view.where, order, start) if start else [view.where]:
        if places := store.values(Finding, _names(order), where, order=order, limit=STRIDE):
            return places
    return []


def _beyond(where: Where, order: Sequence[str], place: Place) -> Iterator[Where]:
    """Conditions that together select what follows a place, the nearest first."""
    names = _names(order)
    for depth in reversed(range(len(order))):
        further = {"$lt" if order[depth].startswith("-") else "$gt": place[depth]}
        equal = dict(zip(names[:depth], place, strict=False))
        yield {**where, **equal, names[depth]: where.get(names[depth], {}) | further}


def _rows(
    store: Store, view: View, order: Sequence[str], places: Sequence[Place]
) -> Iterator[QueueRow]:
    """Less the campaigns that stood on an earlier page, or have been reviewed meanwhile."""
    within = {"campaign": {"$in": [place[-1] for place in places]}, **view.where}
    sizes = store.count_by(Finding, "campaign", within)
    members, fields = defaultdict(list), ["id", "key", "revision", "site", *_names(order)]
    small = [campaign for campaign, size in sizes.items() if size <= LARGE]
    for row in store.values(Finding, fields, {**within, "campaign": {"$in": small}}):
        members[row[-1]].append(row)
    firsts = {campaign: _first(rows, order) for campaign, rows in members.items()}
    for campaign in sizes.keys() - small:
        found = store.values(Finding, fields, view.within(campaign), order=order[:-1], limit=1)
        if found:
            firsts[campaign] = found[0]
    ids = {first[4:]: first[0] for first in firsts.values()}
    findings = store.get_many(Finding, [ids[place] for place in places if place in ids])
    for place in places:
        if best := findings.get(ids.get(place, "")):
            campaign, rows = place[-1], members[place[-1]]
            yield QueueRow(
                campaign=campaign,
                best=best,
                size=sizes[campaign],
                sites=sorted({row[3] for row in rows} or _sites(store, view, campaign)),
                seen=str(
                    Shown.of(view.state, (row[1:3] for row in rows))
                    if rows
                    else shown_in(store, view, campaign)
                ),
                position=urlsafe_b64encode(msgspec.json.encode(place)).decode(),
            )


def _sites(store: Store, view: View, campaign: str) -> set[str]:
    # Not `count_by`: to save a sort, SQLite would read the whole index by site.
    return {site for (site,) in store.values(Finding, ["site"], view.within(campaign))}


def _first(rows: list[Place], order: Sequence[str]) -> Place:
    """Of rows that end in the order's fields."""
    for at, name in enumerate(order[:-1], -len(order)):
        extreme = (max if name.startswith("-") else min)(row[at] for row in rows)
        rows = [row for row in rows if row[at] == extreme]
    return rows[0]


def _parse_position(written: str, order: Sequence[str]) -> Place:
    types = get_type_hints(Finding)
    try:
        values = msgspec.json.decode(urlsafe_b64decode(written), type=list)
        named = zip(values, _names(order), strict=True)
        return tuple(msgspec.convert(value, types[name]) for value, name in named)
    except (ValueError, msgspec.MsgspecError) as error:
        raise InputError("This position is not from this list. Start from its top.") from error


def _names(order: Sequence[str]) -> list[str]:
    return [name.lstrip("-") for name in order]
