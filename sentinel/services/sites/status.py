"""How each site fares: its health, coverage and schedule."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sentinel.model.audit import Survey
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Health, Site
from sentinel.services.media.queue import count_embeds
from sentinel.services.sites.first_crawl import describe_time_left, time_left
from sentinel.services.sites.health import set_health
from sentinel.store import Store
from sentinel.strategy.schedule import DAY, SWEEP_AIM, sweep_budget

# A watched site that no job has held for this long is not being monitored.
UNATTENDED = timedelta(minutes=10)


@dataclass(slots=True, kw_only=True)
class SiteStatus:
    site: str
    url: str
    kind: str
    watch: str | None
    health: Health
    detail: str | None
    health_since: datetime | None
    strategy: str | None
    # An estimate of the share of the site's posts that are stored; None if nothing tells.
    coverage: float | None
    pages: int
    queued: int
    # Seconds, at the present pace; None unless a first crawl is under way.
    first_crawl_left: int | None
    failed: int
    # Pages that were not revisited within the sweep.
    overdue: int
    # Files and short links that are still to be read, and that could not be.
    media_waiting: int
    media_failed: int
    last_success: datetime | None
    next_visit: datetime | None
    # Seconds from a new post to its fetch: a moving mean.
    delay: float | None
    budget: int
    sweep_days: float
    counts: dict[str, int]
    is_wrong: bool


def site_statuses(store: Store, now: datetime) -> list[SiteStatus]:
    return [site_status(store, site, now) for site in store.find(Site, order=["id"])]


def site_status(store: Store, site: Site, now: datetime) -> SiteStatus:
    own = {"site": site.id}
    by_status = store.count_by(Page, "status", own)
    pages = sum(by_status.values())
    present = by_status.get("present", 0)
    unread = by_status.get("new", 0) + by_status.get("failed", 0)
    deadline = now - site.options.sweep * (1 - SWEEP_AIM)
    late = {"queue": "sweep", "next_visit": {"$lt": deadline}}
    overdue = store.count(Page, own | late) if site.watch == "on" else 0
    stalled = is_stalled(site, now)
    waiting, failed = (count_embeds(store, site, state) for state in ("waiting", "failed"))
    queued = store.count(Page, own | {"priority": {"$ne": None}})
    left = time_left(store, site, pages - by_status.get("new", 0), queued, now)
    notes = [
        _stalled_note(site) if stalled else site.health_detail,
        left and describe_time_left(left),
        site.watch == "on" and _sweep_note(site, pages, overdue),
        waiting and f"files and short links that wait: {waiting}",
        failed and f"files and short links that could not be read: {failed}",
        _assumes_utc(store, site) and "times assume UTC; set the site's timezone",
        site.last_problem and f"last page problem: {site.last_problem}",
    ]
    return SiteStatus(
        site=site.id,
        url=site.url,
        kind=site.kind,
        watch=site.watch,
        health="stalled" if stalled else site.health,
        detail="; ".join(note for note in notes if note) or None,
        health_since=site.health_since,
        strategy=site.layout.strategy if site.layout else "bfs" if site.kind == "site" else None,
        coverage=_coverage(store, site, present / (present + unread) if present else 0.0),
        pages=present,
        queued=queued,
        first_crawl_left=round(left.total_seconds()) if left else None,
        failed=by_status.get("failed", 0),
        overdue=overdue,
        media_waiting=waiting,
        media_failed=failed,
        last_success=site.last_success,
        next_visit=site.next_visit if site.watch == "on" else None,
        delay=site.progress.delay,
        budget=site.options.budget,
        sweep_days=site.options.sweep / DAY,
        counts=site.counts,
        is_wrong=stalled or overdue > 0 or _is_in_trouble(site),
    )


def _coverage(store: Store, site: Site, pages_read: float) -> float | None:
    """An ordinary site's posts are its pages. A forum's listings may count those never seen."""
    if site.kind == "site" or not pages_read:
        return pages_read
    survey = store.get(Survey, site.id)
    if survey and survey.coverage is not None:
        return survey.coverage * pages_read
    return pages_read if pages_read < 1 and site.crawled_at is None else None


def _assumes_utc(store: Store, site: Site) -> bool:
    if site.options.timezone or site.kind != "forum":
        return False
    latest = store.values(Post, ["time_basis"], {"site": site.id}, order=["-first_seen"], limit=10)
    return ("assumed_utc",) in latest


def is_stalled(site: Site, now: datetime) -> bool:
    return site.watch == "on" and now - _last_attended(site) > UNATTENDED


def report_stalled(store: Store, now: datetime) -> None:
    """Alert for the sites that no monitor serves, since no monitor can."""
    for site in store.find(Site, {"watch": "on", "health": {"$ne": "stalled"}}):
        report_if_stalled(store, site, now)


def report_if_stalled(store: Store, site: Site, now: datetime) -> None:
    if site.health != "stalled" and is_stalled(site, now) and _evict(store, site):
        set_health(store, site, "stalled", _stalled_note(site), now)


def _evict(store: Store, site: Site) -> bool:
    """End the lease, so that a monitor which was only suspended reads the site's state anew."""
    unchanged = {"id": site.id, "fence": site.fence, "leased_until": site.leased_until}
    site.fence += 1
    return bool(store.update(Site, unchanged, {"fence": site.fence}))


def _is_in_trouble(site: Site) -> bool:
    """Pausing or removing a site dismisses the trouble that it was in."""
    if site.health in {"new", "ok"} or site.watch == "paused":
        return False
    removed_at = site.watched_at if site.watch is None else None
    return not (removed_at and site.health_since and site.health_since <= removed_at)


def _sweep_note(site: Site, pages: int, overdue: int) -> str | None:
    needed = sweep_budget(pages, site.options.sweep)
    if needed > site.options.budget:
        return (
            f"budget={site.options.budget} is too tight for the sweep of {pages} pages; "
            f"raise it above {needed}, or lengthen sweep"
        )
    return f"{overdue} pages are past their sweep" if overdue else None


def _stalled_note(site: Site) -> str:
    since = f"{_last_attended(site):%Y-%m-%d %H:%M} UTC"
    return f"no job has served it since {since}; start `sentinel crawl monitor`"


def _last_attended(site: Site) -> datetime:
    return max(filter(None, (site.added_at, site.watched_at, site.leased_until)))
