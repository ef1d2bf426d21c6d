"""A period at a glance: what was found, what is new, and where Sentinel cannot see."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from math import ceil

from sentinel.errors import InputError
from sentinel.model.actors import Campaign, Indicator
from sentinel.model.findings import Finding
from sentinel.model.posts import Revision
from sentinel.model.sites import Site
from sentinel.model.works import Copy
from sentinel.services.sites.health import MEANINGS
from sentinel.services.sites.status import is_stalled
from sentinel.store import Store, Where

MOST_ROWS = 10
MOST_STEPS = 31
# Of the campaigns, contacts and changes that are looked through for those rows.
MOST_READ = 500
DAY = timedelta(days=1)
LONGEST_PERIOD = 3660 * DAY
# Findings that a person has not dismissed.
STANDING = {"flagged": True, "verdict": {"$ne": "rejected"}}


@dataclass(slots=True)
class Trend:
    name: str
    # Findings in each step of the period.
    counts: list[int]


@dataclass(slots=True)
class Growth:
    campaign: Campaign
    findings: int


@dataclass(slots=True, kw_only=True)
class Change:
    """A post with a finding that was seen to be gone, or back."""

    at: datetime
    finding: str
    topic: str
    site: str
    excerpt: str


@dataclass(slots=True)
class BlindSite:
    site: str
    problem: str
    detail: str | None
    since: datetime | None


@dataclass(slots=True, kw_only=True)
class Overview:
    since: datetime
    until: datetime
    site: str | None
    topic: str | None
    # The last moment of each.
    steps: list[datetime]
    findings: list[int]
    # In the period of the same length before.
    findings_before: int
    by_topic: list[Trend]
    by_site: list[Trend]
    new_campaigns: list[Growth]
    growing_campaigns: list[Growth]
    new_contacts: list[Indicator]
    taken_down: list[Change]
    came_back: list[Change]
    backlog: int
    oldest_open: datetime | None
    blind: list[BlindSite]


def overview(
    store: Store,
    until: datetime,
    period: timedelta,
    site: str | None = None,
    topic: str | None = None,
) -> Overview:
    """By when Sentinel found things. `topic` may also name a work or a watchlist."""
    if period > LONGEST_PERIOD:
        raise InputError(f"An overview covers at most {LONGEST_PERIOD.days:,} days")
    since, scope = until - period, {k: v for k, v in (("site", site), ("topic", topic)) if v}
    step = DAY * ceil(period / DAY / MOST_STEPS)
    edges = [max(since, until - step * n) for n in range(ceil(period / step), -1, -1)]
    steps = [{**_found(start, end), **scope} for start, end in pairwise(edges)]
    by_topic, by_site = ([store.count_by(Finding, f, s) for s in steps] for f in ("topic", "site"))
    growths = _growths(store, {**_found(since, until), **scope})
    waiting = {"verdict": None, "flagged": True, **scope}
    oldest = store.values(Finding, ["found_at"], waiting, order=["found_at"], limit=1)
    return Overview(
        since=since,
        until=until,
        site=site,
        topic=topic,
        steps=[end - timedelta(milliseconds=1) for end in edges[1:]],
        findings=[sum(counts.values()) for counts in by_topic],
        findings_before=store.count(Finding, {**_found(since - period, since), **scope}),
        by_topic=_trends(by_topic),
        by_site=_trends(by_site),
        new_campaigns=[one for one in growths if _is_new(one.campaign, since)][:MOST_ROWS],
        growing_campaigns=[one for one in growths if not _is_new(one.campaign, since)][:MOST_ROWS],
        new_contacts=_new_contacts(store, since, until, site, topic),
        taken_down=_changes(store, "deleted", since, until, scope),
        came_back=_changes(store, "restored", since, until, scope),
        backlog=store.count(Finding, waiting),
        oldest_open=oldest[0][0] if oldest else None,
        blind=_blind(store, until, site),
    )


def _found(start: datetime, end: datetime) -> Where:
    return {"found_at": {"$gt": start, "$lte": end}, **STANDING}


def _trends(steps: list[dict[str, int]]) -> list[Trend]:
    """The largest, and one for all the rest."""
    totals = sum(map(Counter, steps), Counter[str]())
    names = [name for name, _ in totals.most_common(MOST_ROWS)]
    trends = [Trend(name, [counts.get(name, 0) for counts in steps]) for name in names]
    rest = [sum(n for name, n in counts.items() if name not in names) for counts in steps]
    return [*trends, Trend("", rest)] if any(rest) else trends


def _growths(store: Store, found: Where) -> list[Growth]:
    largest = Counter(store.count_by(Finding, "campaign", found)).most_common(MOST_READ)
    several = {"id": {"$in": [key for key, _ in largest]}, "posts": {"$gt": 1}}
    campaigns = {campaign.id: campaign for campaign in store.find(Campaign, several)}
    return [Growth(campaigns[key], count) for key, count in largest if key in campaigns]


def _is_new(campaign: Campaign, since: datetime) -> bool:
    return campaign.found_at is not None and campaign.found_at > since


def _new_contacts(
    store: Store, since: datetime, until: datetime, site: str | None, topic: str | None
) -> list[Indicator]:
    where = {"found_at": {"$gt": since, "$lte": until}, "flagged": {"$gt": 0}, "shared": False}
    most = MOST_READ if site or topic else MOST_ROWS
    return [
        contact
        for contact in store.find(Indicator, where, order=["-flagged"], limit=most)
        if not site or site in (one.name for one in contact.sites)
        if not topic or topic in (one.name for one in contact.topics)
    ][:MOST_ROWS]


def _changes(
    store: Store, change: str, since: datetime, until: datetime, scope: Where
) -> list[Change]:
    period = {"$gt": since, "$lte": until}
    times = dict(store.values(Revision, ["post", "at"], {"change": change, "at": period}))
    state = "removed" if change == "deleted" else "back"
    copies = dict(
        store.values(Copy, ["post", "checked_at"], {"state": state, "checked_at": period})
    )
    times = copies | times
    fields = ["post", "key", "topic", "site", "excerpt"]
    found = store.values(Finding, fields, {"post": {"$in": list(times)}, **STANDING, **scope})
    changes = [
        Change(at=times[post], finding=key, topic=topic, site=site, excerpt=excerpt)
        for post, key, topic, site, excerpt in found
    ]
    return sorted(changes, key=lambda one: one.at, reverse=True)


def _blind(store: Store, now: datetime, only: str | None) -> list[BlindSite]:
    blind = []
    for site in store.find(Site, {"id": only} if only else None, order=["id"]):
        health = "stalled" if is_stalled(site, now) else site.health
        if health != "ok" or site.watch == "paused":
            problem = "is paused" if site.watch == "paused" else MEANINGS[health]
            blind.append(BlindSite(site.id, problem, site.health_detail, site.last_success))
    return blind
