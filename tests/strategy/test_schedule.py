"""The monitor's schedule, on a simulated clock."""

from datetime import timedelta
from itertools import cycle
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.model.pages import Page
from sentinel.model.sites import Progress, SiteOptions
from sentinel.services.sites.status import site_status
from sentinel.store import open_store
from sentinel.strategy.schedule import Budget, note_changes, reschedule, sweep_budget
from tests.support.findings import NOW
from tests.support.simulation import DAY, HOUR, PlainSite, TraceForum, Watch, busiest_day, replay

OPTIONS = SiteOptions()


def random_threads(random, count, days, *, old=0):
    """Threads whose posts come in bursts; the `old` ones have had none since the watch began."""
    threads = [{"thread": -n - 1, "board": 0, "created": -n - 1, "posts": []} for n in range(old)]
    for number in range(count):
        posts = [random.uniform(0, days * DAY)]
        while random.random() < 0.7:
            posts.append(posts[-1] + random.expovariate(1 / HOUR))
        board = min(random.randrange(6), random.randrange(6))
        threads.append({"thread": number, "board": board, "created": posts[0], "posts": posts})
    return threads


def edited_site(pages, edits_a_day, sensitive, days):
    random = Random(0)
    changes = [
        (random.uniform(DAY, days * DAY), number)
        for number in range(pages)
        for _ in range(round(edits_a_day(number) * days))
    ]
    return PlainSite(pages, changes, sensitive, 0, days * DAY)


def interval(page, options=OPTIONS, others=100.0):
    reschedule(page, options, Progress(signal_weight=others), NOW, failed_before=False)
    return page.next_visit - NOW


def make_page(kind="page", **fields):
    defaults = {"depth": 1, "status": "present", "fetched_at": NOW, "recent_days": 10}
    return Page(id="p", site="s", url="", kind=kind, series="p", **defaults | fields)


@given(st.integers(24, 2000), st.randoms(use_true_random=True))
@settings(max_examples=30)
def test_no_day_holds_more_than_the_budget(per_day, random):
    budget, now, times = Budget(per_day, Progress()), NOW, []
    while now < NOW + timedelta(days=4):
        if random.random() < 1 / per_day:
            now += timedelta(hours=random.uniform(0, 12))
        now = budget.ready_at(now, follow_up=random.random() < 0.9)
        budget.spend(now)
        times.append(now.timestamp())
    assert 0.4 * per_day < busiest_day(times) <= per_day


@given(
    st.builds(
        make_page,
        st.sampled_from(["listing", "thread", "page", "feed"]),
        status=st.sampled_from(["present", "missing", "forbidden", "failed", "skipped"]),
        depth=st.integers(0, 50),
        number=st.integers(1, 3),
        sensitivity=st.floats(0, 1),
        signalled=st.booleans(),
        changed_at=st.sampled_from([None, NOW - timedelta(days=400)]),
    ),
    st.lists(st.tuples(st.integers(-DAY, 400 * DAY), st.integers(0, 50_000)), max_size=5),
    st.builds(
        SiteOptions,
        budget=st.integers(24, 10**9),
        sweep=st.timedeltas(timedelta(seconds=2), timedelta(days=36_500)),
    ),
)
def test_whatever_its_history_a_page_is_due_within_the_sweep(page, history, options):
    for seconds, changes in history:
        note_changes(page, changes, page.fetched_at + timedelta(seconds=seconds))
    assert timedelta() < interval(page, options) <= options.sweep


@given(st.floats(0, 100), st.integers(1, 20), st.floats(0, 0.5))
def test_findings_changes_and_nearness_each_bring_a_visit_forward(changes, depth, sensitivity):
    alike = {"recent_changes": changes, "depth": depth, "sensitivity": sensitivity}
    for change in (
        {"recent_changes": changes + 1},
        {"depth": depth - 1, "number": 2},
        {"sensitivity": sensitivity + 0.5},
    ):
        assert interval(make_page(**alike | change)) < interval(make_page(**alike))


def test_a_thread_is_left_to_its_listing_and_the_sweep_unless_it_has_a_finding():
    plain, flagged = make_page("thread"), make_page("thread", sensitivity=0.8)
    assert interval(flagged) < interval(plain) / 10
    assert (plain.queue, flagged.queue) == ("sweep", "urgent")


@given(st.randoms(use_true_random=True), st.booleans(), st.integers(80, 200))
@settings(max_examples=6)
def test_budget_and_sweep_hold_across_restarts(tmp_path_factory, random, useful_front, budget):
    forum = TraceForum(random_threads(random, 15, 8, old=40), useful_front=useful_front)
    sweep = timedelta(days=3)
    with open_store(str(tmp_path_factory.mktemp("watch") / "db")) as store:
        watch = Watch(store, forum, budget=budget, sweep=sweep)
        for until in sorted(random.uniform(forum.start, forum.end) for _ in range(3)):
            watch.run(until).restart()
        watch.run(forum.end + DAY)
    assert watch.busiest_day() <= budget
    assert watch.longest_gap() <= sweep
    assert not forum.unnoticed


def test_a_front_page_that_signals_changes_shortens_the_delay(tmp_path):
    threads, delays = random_threads(Random(0), 40, 12), []
    for useful_front in (True, False):
        forum = TraceForum(threads, useful_front=useful_front)
        with open_store(str(tmp_path / f"{useful_front}.db")) as store:
            Watch(store, forum, budget=150).run()
        delays.append(forum.mean_delay())
    assert delays[0] < 0.6 * delays[1]


def test_a_plain_site_beats_visits_in_turn_and_most_on_sensitive_pages(store):
    def make():
        return edited_site(100, lambda n: 0.5 if n % 10 == 0 else 0.02, {13, 20, 48}, days=50)

    in_turn, ours = replay(make(), lambda _: cycle(range(100)), 100), make()
    Watch(store, ours, budget=100).run()
    assert ours.mean_delay() < in_turn.mean_delay()
    assert 2 * ours.mean_delay(ours.sensitive) < in_turn.mean_delay(ours.sensitive)


def test_a_site_too_large_for_its_budget_says_so_and_is_still_watched(store):
    forum = TraceForum(random_threads(Random(0), 20, 14, old=300))
    watch = Watch(store, forum, budget=100, sweep=timedelta(days=1)).run()
    status = site_status(store, watch.site, watch.now)
    assert status.overdue and status.is_wrong and "raise it above" in status.detail
    assert forum.mean_delay() < 6


def test_the_budget_that_the_status_asks_for_is_enough(store):
    sweep = timedelta(days=2)
    forum = TraceForum(random_threads(Random(0), 1, 1, old=200))
    watch = Watch(store, forum, budget=sweep_budget(215, sweep), sweep=sweep)
    for hour in range(3 * 24, 9 * 24):  # Until then, the first crawl takes turns with the sweep.
        watch.run(forum.start + hour * HOUR)
        assert not site_status(store, watch.site, watch.now).overdue
    assert store.count(Page) <= 215


def test_a_shorter_sweep_applies_to_pages_that_are_planned_already(store):
    forum = TraceForum(random_threads(Random(0), 1, 1, old=30))
    watch = Watch(store, forum, budget=200).run(forum.start + DAY)
    before = watch.visits.copy()
    watch.site.options.sweep = timedelta(days=1)
    watch.restart()
    watch.run(forum.start + 2 * DAY)
    assert all(watch.visits[page] > before[page] for page in before)


def test_a_restart_fetches_no_page_before_it_is_due(store):
    watch = Watch(store, edited_site(30, lambda _: 0, set(), days=1), budget=500).run(10 * 60)
    watch.visits.clear()
    watch.restart()
    watch.run(20 * 60)
    assert sum(kind == "page" for kind, _ in watch.visits) == 1
