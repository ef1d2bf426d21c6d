"""When to visit a page again: the urgent queue, the slow sweep, and the request budget."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil, sqrt
from zlib import crc32

from sentinel.model.pages import Page, holds_posts
from sentinel.model.sites import Progress, SiteOptions

DAY = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=10)
SHORTEST_INTERVAL = timedelta(seconds=1)
# A page with a certain finding is visited this many times as often as a like one without.
SENSITIVITY_GAIN = 4
# A page whose changes another page signals keeps this much of its weight, in case that fails.
SIGNALLED_WEIGHT = 0.01
# However many threads have findings, they leave the rest of the urgent queue to the listings.
THREAD_SHARE = 0.25
# Sweeps aim this far into their period, to leave time for a queue.
SWEEP_AIM = 0.9
# While other pages wait, the urgent queue gets one request in this many, and gives way further
# as the sweep nears its deadline.
URGENT_TURN = 4
RAREST_URGENT_TURN = 12
# How far the stretch moves while the urgent queue goes round once.
STRETCH_STEP = 1.05
# An urgent page may wait this share of its interval. If none ever waited, budget would go unused.
PATIENCE = 0.1
# The parts of a day's budget that may be spent at once: on any day, and on the first.
BURST = 0.05
HEAD_START = 0.5
SMALLEST_BURST = 7
# The part of a burst that looking for changes leaves for fetching them.
RESERVE = 0.8


@dataclass(frozen=True, slots=True)
class RevisitPrior:
    """How one class of page is watched."""

    half_life_days: float
    # What is assumed of an unseen page: so many changes in so many days.
    prior_changes: float
    prior_days: float
    # Looking more often than this for each expected change is waste, whatever the budget.
    most_visits_per_change: int


SIGNALS = RevisitPrior(
    half_life_days=3, prior_changes=0.2, prior_days=0.002, most_visits_per_change=2000
)
CONTENT = RevisitPrior(
    half_life_days=90, prior_changes=0.3, prior_days=5, most_visits_per_change=500
)


def note_changes(page: Page, changes: int, now: datetime) -> None:
    """Update the page's change rate with a visit at `now`."""
    if page.fetched_at:
        days = max(0.0, (now - page.fetched_at) / DAY)
        fading = 0.5 ** (days / _prior(page).half_life_days)
        page.recent_changes = page.recent_changes * fading + changes
        page.recent_days = page.recent_days * fading + days


def reschedule(
    page: Page, options: SiteOptions, progress: Progress, now: datetime, *, failed_before: bool
) -> None:
    """Set the page's weight, queue and next visit. Call it before setting `fetched_at`."""
    weight = _weight(page)
    if page.kind == "thread":
        progress.content_weight = max(weight, progress.content_weight + weight - page.weight)
    else:
        progress.signal_weight = max(weight, progress.signal_weight + weight - page.weight)
    page.weight, page.queue = weight, "sweep"
    interval = options.sweep * SWEEP_AIM if page.fetched_at else spread(page.id, options.sweep)
    if page.status == "failed":
        waited = now - page.fetched_at if failed_before and page.fetched_at else timedelta()
        interval = min(interval, max(FIRST_RETRY, 2 * waited))
    elif page.status != "present" and page.changed_at and _is_signal(page):
        # Until a lost listing is back, all that it lists goes unseen.
        interval = min(interval, max(FIRST_RETRY, now - page.changed_at))
    elif weight and (visits := _daily_visits(page, options, progress)) > DAY / interval:
        page.queue, interval = "urgent", max(SHORTEST_INTERVAL, DAY / visits)
    page.next_visit = now + interval


def spread(page_id: str, sweep: timedelta) -> timedelta:
    """The time to a page's first sweep. Pages fetched together must not fall due together."""
    return sweep * SWEEP_AIM * (0.25 + 0.75 * crc32(page_id.encode()) / 2**32)


def adjust_stretch(progress: Progress, page: Page, start: datetime) -> None:
    """Slow all urgent pages in proportion; left to queue, each would lose the same time."""
    assert page.fetched_at and page.next_visit
    crowded = start - page.next_visit > PATIENCE * (page.next_visit - page.fetched_at)
    total = progress.signal_weight + progress.content_weight
    step = STRETCH_STEP ** (page.weight / total) if total else 1
    stretch = progress.stretch * (step if crowded else 1 / step)
    progress.stretch = min(max(stretch, 1), RAREST_URGENT_TURN)


def urgent_turn(sweep_lateness: timedelta, sweep: timedelta) -> float:
    """One request in how many the urgent queue gets while other pages wait."""
    pressure = min(max(sweep_lateness / (sweep * (1 - SWEEP_AIM)), 0), 1)
    return URGENT_TURN + pressure * (RAREST_URGENT_TURN - URGENT_TURN)


def sweep_budget(pages: int, sweep: timedelta) -> int:
    """A budget that sweeps so many pages in time, and leaves the urgent queue its turn."""
    steady = pages * (DAY / sweep) / SWEEP_AIM / (1 - 1 / URGENT_TURN)
    return ceil(max(steady / (1 - BURST), steady + SMALLEST_BURST))


def _is_signal(page: Page) -> bool:
    return page.number == 1 and not (holds_posts(page) and page.depth)


def _prior(page: Page) -> RevisitPrior:
    return SIGNALS if _is_signal(page) else CONTENT


def _rate(page: Page) -> float:
    """Changes a day."""
    prior = _prior(page)
    return (page.recent_changes + prior.prior_changes) / (page.recent_days + prior.prior_days)


def _gain(page: Page) -> float:
    return 1 + (SENSITIVITY_GAIN - 1) * page.sensitivity


def _weight(page: Page) -> float:
    """Visits in proportion to the square root of the change rate give the least mean delay."""
    if page.status != "present" or not (
        _is_signal(page) or page.kind == "page" or page.sensitivity
    ):
        return 0.0
    weight = sqrt(_rate(page) / sqrt(1 + page.depth)) * _gain(page)
    return weight * SIGNALLED_WEIGHT if page.signalled and not holds_posts(page) else weight


def _daily_visits(page: Page, options: SiteOptions, progress: Progress) -> float:
    threads, others = progress.content_weight, progress.signal_weight
    thread_share = min(THREAD_SHARE, threads / (threads + others))
    claim = thread_share / threads if page.kind == "thread" else (1 - thread_share) / others
    affordable = options.budget / progress.stretch * claim * page.weight
    return min(affordable, _prior(page).most_visits_per_change * _rate(page) * _gain(page))


class Budget:
    """A token bucket that lets no 24 hours hold more than a day's requests.

    Its depth and a day's refill add up to the budget. On the first day it is deeper, by a
    head start that shrinks to nothing as the day passes.
    """

    def __init__(self, per_day: int, progress: Progress) -> None:
        self._progress = progress
        burst = max(SMALLEST_BURST, per_day * BURST)
        self._cost = DAY / (per_day - burst)
        self._depth = self._cost * (burst - 1)
        self._head_start = self._cost * (per_day * HEAD_START - burst)

    def ready_at(self, now: datetime, *, follow_up: bool) -> datetime:
        """When the next request may go."""
        first, spent = self._progress.first_spent, self._progress.spent_until
        if first is None or spent is None:
            return now
        ready = spent - self._depth * (1 if follow_up else 1 - RESERVE)
        early = first + (ready - first - self._head_start) / (1 - self._head_start / DAY)
        return max(now, min(ready, early))

    def spend(self, now: datetime) -> None:
        """Charge one request."""
        progress = self._progress
        progress.first_spent = progress.first_spent or now
        progress.spent_until = max(progress.spent_until or now, now) + self._cost
