"""The schedule: `python -m benchmarks.schedule [urho3d] [lean] [site] [--days N] [--front ...]`.

Drives the monitor's own scheduler, on a SQLite store and a simulated clock, through the change
traces in ../shared/data and through a generated plain site, beside simpler policies.

The baselines space their requests evenly and see a whole board on one listing. Only one sweeps.
Sentinel may send a few requests in a row, within its daily budget. It reads listings of 30 rows,
and pays for its first crawl and for the default sweep of 30 days.
"""

import argparse
import json
import lzma
import time
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from sentinel.model.sites import SiteOptions
from sentinel.store import open_store
from tests.support.simulation import DAY, PlainSite, TraceForum, Watch, World, replay

DATA = Path(__file__).parents[1] / "../shared/data"
TRACES = {"urho3d": ("trace_urho3d/data.jsonl", 100), "lean": ("trace_lean/data.jsonl.xz", 2000)}
SITE_PAGES, SITE_BUDGET, SITE_DAYS = 500, 250, 180
SWEEP = SiteOptions().sweep.total_seconds()


def moved_threads(forum: TraceForum, board: str, seen: dict[str, int]) -> list[str]:
    moved = []
    for key in reversed(forum.boards[board]):
        if seen.get(key, 0) == forum.versions[key]:
            break
        seen[key] = forum.versions[key]
        moved.append(key)
    return moved


def listings_in_turn(forum: TraceForum) -> Iterator[object]:
    seen: dict[str, int] = {}
    for board in cycle(forum.boards):
        moved = moved_threads(forum, board, seen)
        yield None
        yield from moved


def listings_in_turn_and_sweep(forum: TraceForum) -> Iterator[object]:
    """A thread that has gone without a fetch for the default sweep goes first."""
    fetched: dict[object, float] = {}
    for key in listings_in_turn(forum):
        if key is not None:
            fetched.pop(key, None)
            fetched[key] = forum.now
        yield key
        while fetched and forum.now - fetched[oldest := next(iter(fetched))] > SWEEP:
            del fetched[oldest]
            fetched[oldest] = forum.now
            yield oldest


def front_page_first(forum: TraceForum) -> Iterator[object]:
    seen: dict[str, int] = {}
    while True:
        latest = {board: next(reversed(rows)) for board, rows in forum.boards.items() if rows}
        boards = [board for board, key in latest.items() if seen.get(key, 0) != forum.versions[key]]
        yield None
        for board in boards:
            moved = moved_threads(forum, board, seen)
            yield None
            yield from moved


def every_page_in_turn(forum: TraceForum) -> Iterator[object]:
    known: set[str] = set()
    pages = deque(("listing", board) for board in forum.boards)
    while True:
        kind, key = pages[0]
        pages.rotate(-1)
        if kind == "listing":
            new = [thread for thread in forum.boards[key] if thread not in known]
            known.update(new)
            pages.extendleft(("thread", thread) for thread in new)
        yield key if kind == "thread" else None


def watch(world: World, budget: int) -> str:
    """Run Sentinel's schedule, and say how it kept its limits."""
    with TemporaryDirectory() as folder, open_store(f"{folder}/store.db") as store:
        started = time.process_time()
        run = Watch(store, world, budget=budget).run()
        cpu = (time.process_time() - started) / len(run.requests)
    return (
        f"{len(run.requests) * DAY / (world.end - world.start):.0f} requests a day, at most "
        f"{run.busiest_day()} in 24 h; longest gap between visits "
        f"{run.longest_gap() / timedelta(days=1):.1f} d; {cpu * 1000:.2f} CPU ms a request"
    )


def read_trace(name: str, days: int | None) -> list[dict[str, Any]]:
    path = DATA / TRACES[name][0]
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt") as lines:
        threads = [json.loads(line) for line in lines]
    if days:
        end = min(thread["posts"][0] for thread in threads) + days * DAY
        for thread in threads:
            thread["posts"] = [at for at in thread["posts"] if at < end]
    return [thread for thread in threads if thread["posts"]]


def trace(name: str, days: int | None, fronts: list[str]) -> None:
    threads, budget = read_trace(name, days), TRACES[name][1]
    print(f"{name}, {budget} requests a day: mean hours from a post to its fetch")
    policies = (every_page_in_turn, listings_in_turn, listings_in_turn_and_sweep, front_page_first)
    baselines = {
        policy: replay(TraceForum(threads), policy, budget).mean_delay() for policy in policies
    }
    for policy, delay in baselines.items():
        print(f"  {policy.__name__.replace('_', ' '):32}{delay:8.3f}", flush=True)
    for front in fronts:
        forum = TraceForum(threads, useful_front=front == "useful")
        limits, delay = watch(forum, budget), forum.mean_delay()
        gain = baselines[listings_in_turn] / delay
        print(f"  {f'Sentinel, {front} front page':32}{delay:8.3f}  {gain:.1f}x listings in turn")
        print(f"    {limits}", flush=True)


def plain_site(seed: int) -> PlainSite:
    """Rates are log-normal around one edit a month, whatever a page's depth or sensitivity."""
    random, changes = Random(seed), []
    for number in range(SITE_PAGES):
        rate, at = min(random.lognormvariate(0, 1.5) / 30, 2) / DAY, 2.0 * DAY
        while (at := at + random.expovariate(rate)) < SITE_DAYS * DAY:
            changes.append((at, number))
    sensitive = set(random.sample(range(SITE_PAGES), SITE_PAGES // 20))
    return PlainSite(SITE_PAGES, changes, sensitive, 0, SITE_DAYS * DAY)


def site(seed: int) -> None:
    print(f"plain site (seed {seed}), {SITE_BUDGET} requests a day: mean hours to an edit's fetch")
    make = partial(plain_site, seed)
    in_turn, ours = replay(make(), lambda _: cycle(range(SITE_PAGES)), SITE_BUDGET), make()
    limits = watch(ours, SITE_BUDGET)
    for label, keys in (("all pages", None), ("sensitive pages", ours.sensitive)):
        theirs, own = in_turn.mean_delay(keys), ours.mean_delay(keys)
        print(f"  {label:16} in turn {theirs:5.1f}, Sentinel {own:5.1f}  {theirs / own:.2f}x")
    print(f"    {limits}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*TRACES, "site"])
    parser.add_argument("--days", type=int, help="replay only the start of each trace")
    parser.add_argument("--front", choices=["useful", "useless"], action="append")
    parser.add_argument("--seed", type=int, default=0, help="for the plain site")
    arguments = parser.parse_args()
    for case in arguments.cases:
        if case == "site":
            site(arguments.seed)
        else:
            trace(case, arguments.days, arguments.front or ["useful", "useless"])
