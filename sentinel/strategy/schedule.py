"""When to visit a page again: the urgent queue, the slow sweep, and the request budget."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import sqrt
from zlib import crc32

from sentinel.model.pages import Page, holds_posts
from sentinel.model.sites import Progress, SiteOptions

DAY = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=10)
SHORTEST_INTERVAL = timedelta(seconds=1)
# A page with a certain finding is visited this many times as often as a like one without.
SENSITIVITY_GAIN = 6
# Sweeps aim this far into their period, to leave time for a queue.
SWEEP_AIM = 0.9
# A listing whose changes the front page signals is still checked this many times a sweep.
LISTING_SWEEPS = 4
# The part of a day's budget that may be spent at once, and the part of that kept for follow-ups.
BURST = 0.1
RESERVE = 0.5


@dataclass(frozen=True, slots=True)
class Temper:
    """How one class of page is watched."""

    half_life_days: float
    # What is assumed of an unseen page: so many changes in so many days.
    prior_changes: float
    prior_days: float
    # Looking more often than this for each expected change is waste, whatever the budget.
    most_visits_per_change: int


SIGNALS = Temper(half_life_days=3, prior_changes=0.2, prior_days=0.002, most_visits_per_change=300)
CONTENT = Temper(half_life_days=60, prior_changes=0.3, prior_days=5, most_visits_per_change=20)
# However many threads have findings, they leave the rest of the urgent queue to the listings.
CONTENT_SHARE = 0.5


def note_changes(page: Page, changes: int, now: datetime) -> None:
    """Update the page's change rate with a visit at `now`."""
    if page.fetched_at:
        days = max(0.0, (now - page.fetched_at) / DAY)
        fading = 0.5 ** (days / _temper(page).half_life_days)
        page.recent_changes = page.recent_changes * fading + changes
        page.recent_days = page.recent_days * fading + days


def reschedule(
    page: Page, options: SiteOptions, progress: Progress, now: datetime, *, failed_before: bool
) -> None:
    """Set the page's weight, queue and next visit. Call it before setting `fetched_at`."""
    weight = _weight(page)
    if holds_posts(page):
        progress.content_weight = max(weight, progress.content_weight + weight - page.weight)
    else:
        progress.signal_weight = max(weight, progress.signal_weight + weight - page.weight)
    page.weight = weight
    interval = _sweep_interval(page, options)
    page.queue = "sweep"
    if page.status == "failed":
        waited = now - page.fetched_at if failed_before and page.fetched_at else timedelta()
        interval = min(interval, max(FIRST_RETRY, 2 * waited))
    elif weight and (urgent := _urgent_interval(page, options, progress)) < interval:
        page.queue, interval = "urgent", urgent
    page.next_visit = now + interval


def _temper(page: Page) -> Temper:
    return CONTENT if holds_posts(page) else SIGNALS


def _rate(page: Page) -> float:
    """Changes a day."""
    temper = _temper(page)
    return (page.recent_changes + temper.prior_changes) / (page.recent_days + temper.prior_days)


def _gain(page: Page) -> float:
    return 1 + (SENSITIVITY_GAIN - 1) * page.sensitivity


def _weight(page: Page) -> float:
    """Visits in proportion to the square root of the change rate give the least mean delay."""
    if page.status != "present":
        return 0.0
    signalled = page.signalled or page.kind == "thread" or page.number > 1
    if signalled and not page.sensitivity and page.kind != "page":
        return 0.0
    nearness = 1 / sqrt(sqrt(1 + page.depth))
    return sqrt(_rate(page)) * _gain(page) * nearness


def _urgent_interval(page: Page, options: SiteOptions, progress: Progress) -> timedelta:
    signals, content = progress.signal_weight, progress.content_weight
    content_share = min(CONTENT_SHARE, content / (content + signals)) if signals else 1.0
    own, share = (content, content_share) if holds_posts(page) else (signals, 1 - content_share)
    affordable = options.budget * (1 - BURST) * share * page.weight / own
    useful = _temper(page).most_visits_per_change * _rate(page) * _gain(page)
    return max(SHORTEST_INTERVAL, DAY / min(affordable, useful))


def _sweep_interval(page: Page, options: SiteOptions) -> timedelta:
    interval = options.sweep * SWEEP_AIM
    if not holds_posts(page) and page.number == 1 and page.status == "present":
        return interval / LISTING_SWEEPS
    if page.fetched_at is None:
        # The pages of a first crawl must not all fall due at once.
        return interval * (0.25 + 0.75 * crc32(page.id.encode()) / 2**32)
    return interval


class Budget:
    """A token bucket that lets no 24 hours hold more than a day's requests."""

    def __init__(self, per_day: int, progress: Progress) -> None:
        self._progress = progress
        self._cost = DAY / (per_day * (1 - BURST))
        self._depth = self._cost * (per_day * BURST - 1)

    def ready_at(self, now: datetime, *, follow_up: bool) -> datetime:
        """When the next request may go. Looking for changes leaves a reserve for fetching them."""
        spent = self._progress.spent_until or now
        return max(now, spent - self._depth * (1 if follow_up else 1 - RESERVE))

    def spend(self, requests: int, now: datetime) -> None:
        self._progress.spent_until = (
            max(self._progress.spent_until or now, now) + self._cost * requests
        )
