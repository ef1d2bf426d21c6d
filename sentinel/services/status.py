"""How each site fares: its health, coverage and schedule."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sentinel.model.pages import Page
from sentinel.model.sites import Health, Site
from sentinel.services.health import set_health
from sentinel.store import Store

# A watched site that no job has held for this long is not being monitored.
UNATTENDED = timedelta(minutes=10)
# Pages this far past their sweep show that the budget cannot keep the sweep's promise.
SWEEP_SLACK = 0.1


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
    # The share of known pages that have been fetched.
    coverage: float
    pages: int
    queued: int
    failed: int
    overdue: int
    last_success: datetime | None
    next_visit: datetime | None
    # Seconds from a new post to its fetch: a moving mean.
    delay: float | None
    counts: dict[str, int]

    @property
    def is_wrong(self) -> bool:
        return self.watch != "paused" and (self.health not in {"new", "ok"} or self.overdue > 0)


def site_statuses(store: Store, now: datetime) -> list[SiteStatus]:
    return [site_status(store, site, now) for site in store.find(Site, order=["id"])]


def site_status(store: Store, site: Site, now: datetime) -> SiteStatus:
    own = {"site": site.id}
    by_status = store.count_by(Page, "status", own)
    pages = sum(by_status.values())
    late = {"queue": "sweep", "next_visit": {"$lt": now - site.options.sweep * SWEEP_SLACK}}
    overdue = store.count(Page, own | late) if site.watch == "on" else 0
    stalled = is_stalled(site, now)
    notes = [
        _stalled_note(site) if stalled else site.health_detail,
        overdue and f"{overdue} pages are past their sweep; raise budget or sweep",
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
        coverage=1 - by_status.get("new", 0) / pages if pages else 0.0,
        pages=by_status.get("present", 0),
        queued=store.count(Page, own | {"priority": {"$ne": None}}),
        failed=by_status.get("failed", 0),
        overdue=overdue,
        last_success=site.last_success,
        next_visit=site.next_visit if site.watch == "on" else None,
        delay=site.progress.delay,
        counts=site.counts,
    )


def is_stalled(site: Site, now: datetime) -> bool:
    attended = max(filter(None, (site.watched_at, site.leased_until)), default=now)
    return site.watch == "on" and now - attended > UNATTENDED


def report_stalled(store: Store, now: datetime) -> int:
    """Alert for the sites that no monitor serves, since no monitor can. Says how many."""
    watched = store.find(Site, {"watch": "on", "health": {"$ne": "stalled"}})
    stalled = [site for site in watched if is_stalled(site, now)]
    for site in stalled:
        set_health(store, site, "stalled", _stalled_note(site), now)
    return len(stalled)


def _stalled_note(site: Site) -> str:
    since = site.leased_until or site.watched_at
    return f"no job has served it since {since:%Y-%m-%d %H:%M} UTC; start `scrapy crawl monitor`"
