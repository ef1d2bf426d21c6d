"""A site over time: the posts and findings behind it, and the visits ahead."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from sentinel.errors import InputError
from sentinel.model.findings import Finding
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.store import Store

STEPS = {
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=30),
    "quarter": timedelta(days=91),
    "year": timedelta(days=365),
}
PERIODS = 36
UPCOMING = 8


@dataclass(slots=True, kw_only=True)
class Period:
    start: datetime
    posts: int
    findings: int


def activity(store: Store, site: str, step: str, now: datetime) -> list[Period]:
    """Up to the end of today. A post and its flagged findings count when it was written or, if
    it is undated, first seen.
    """
    if step not in STEPS:
        raise InputError(f"{step!r} is none of {', '.join(STEPS)}")
    end = now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    periods = []
    for back in range(PERIODS, 0, -1):
        start = end - back * STEPS[step]
        within = {"$gte": start, "$lt": start + STEPS[step]}
        dated = store.count(Post, {"site": site, "posted_at": within})
        undated = store.count(Post, {"site": site, "posted_at": None, "first_seen": within})
        findings = store.count(Finding, {"site": site, "posted_at": within, "flagged": True})
        periods.append(Period(start=start, posts=dated + undated, findings=findings))
    return periods


def fitting_step(store: Store, site: str, now: datetime) -> str:
    """The shortest step whose periods reach back to the site's first post, or else the longest."""
    for step, length in STEPS.items():
        earlier = {"site": site, "posted_at": {"$lt": now - (PERIODS - 1) * length}}
        if not store.values(Post, ["posted_at"], earlier, limit=1):
            return step
    return "year"


def upcoming_pages(store: Store, site: str) -> list[Page]:
    """The pages that the monitor will visit next."""
    pages = [
        page
        for queue in ("urgent", "sweep")
        for page in store.find(
            Page, {"site": site, "queue": queue}, order=["next_visit"], limit=UPCOMING
        )
        if page.next_visit
    ]
    return sorted(pages, key=attrgetter("next_visit"))[:UPCOMING]
