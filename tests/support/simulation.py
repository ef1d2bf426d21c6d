"""The monitor's scheduler on a simulated clock, against sites that answer with ready visits."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import islice

from sentinel.model.layout import ForumStructure
from sentinel.model.posts import Post
from sentinel.model.sites import Site, SiteOptions
from sentinel.model.visit import Outlink, Visit
from sentinel.services.crawl.change_check import check_changes
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.crawl.watching import MonitorScheduler, charge_request
from sentinel.services.posts.changes import content_hash
from tests.support.findings import make_finding

HOUR, DAY = 3600, 86_400
ORIGIN = "http://site.test"
ROWS = 30
REQUEST_TIME = timedelta(seconds=1)


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC)


class World:
    """Changes are (time, page) pairs. Each is noticed by the next fetch of its page."""

    def __init__(self, changes, start, end):
        self.start, self.now, self.end = start, start, end
        self.versions = Counter()
        self._coming = sorted(changes, reverse=True)
        self._unseen = defaultdict(list)
        self._delays = defaultdict(list)

    @property
    def unnoticed(self):
        return list(self._unseen)

    def advance(self, now):
        self.now = now
        while self._coming and self._coming[-1][0] <= now:
            self._change(*self._coming.pop())

    def notice(self, key, now):
        self._delays[key] += [now - at for at in self._unseen.pop(key, ())]

    def mean_delay(self, keys=None):
        """In hours. A change that was never fetched counts until the end."""
        self.advance(self.end)
        for key in self.unnoticed:
            self.notice(key, self.end)
        delays = [delay for key in keys or self._delays for delay in self._delays[key]]
        return sum(delays) / len(delays) / HOUR

    def _change(self, at, key):
        self.versions[key] += 1
        self._unseen[key].append(at)


class TraceForum(World):
    """A front page, a paged listing for each board, and a page for each thread."""

    kind = "forum"
    layout = ForumStructure(strategy="links", pattern="/t/{id}")

    def __init__(self, threads, *, useful_front=True):
        changes = [(at, str(thread["thread"])) for thread in threads for at in thread["posts"]]
        super().__init__(changes, min(changes)[0], max(changes)[0] + HOUR)
        self.useful_front = useful_front
        self.board_of = {str(thread["thread"]): f"b{thread['board']}" for thread in threads}
        # For each board, its rows from the oldest to the latest.
        self.boards = {board: {} for board in self.board_of.values()}
        self._front = {board: _entry("listing", board) for board in self.boards}
        for thread in sorted(threads, key=lambda thread: thread["created"]):
            if thread["created"] < self.start:
                self._list(thread["created"], str(thread["thread"]))

    def answer(self, visit):
        page = visit.page
        if page.kind == "feed":
            visit.status = "missing"
        elif page.kind == "thread":
            self.notice(page.series, visit.at.timestamp())
        elif page.depth == 0:
            visit.entries = list(self._front.values())
        else:
            rows, last = self.boards[page.series], page.number * ROWS
            visit.entries = list(islice(reversed(rows.values()), last - ROWS, last))
            visit.next_url = f"{page.url}+" if len(rows) > last else None

    def _change(self, at, key):
        super()._change(at, key)
        self._list(at, key)

    def _list(self, at, key):
        board, latest = self.board_of[key], {"active_at": moment(at)}
        mark = f"{key} {self.versions[key]}"
        self.boards[board].pop(key, None)
        self.boards[board][key] = _entry("thread", key, mark=mark, **latest)
        if self.useful_front:
            self._front[board] = _entry("listing", board, mark=mark, **latest)


class PlainSite(World):
    """Numbered pages in a tree, edited without any sign on another page."""

    kind = "site"
    layout = None

    def __init__(self, pages, changes, sensitive, start, end):
        super().__init__(changes, start, end)
        self.pages, self.sensitive = pages, sensitive

    def answer(self, visit):
        page = visit.page
        if page.kind in {"feed", "probe"}:
            visit.status = "missing"
            return
        number = int(page.url.rpartition("/")[2] or 0)
        self.notice(number, visit.at.timestamp())
        children = range(10 * number + 1, min(10 * number + 11, self.pages))
        visit.entries = [_entry("page", str(child)) for child in children]
        text = f"Version {self.versions[number]} of page {number}"
        post = Post(id=page.id, site=page.site, page=page.id, text=text, first_seen=visit.at)
        visit.content_hash = post.content_hash = content_hash(post)
        visit.posts, visit.lines = [post], {hash((number, line)) for line in range(9)}
        if number in self.sensitive:
            visit.findings = [make_finding(post)]


class Watch:
    """The product's monitor, on a real store. `requests` holds each request's time."""

    def __init__(self, store, world, **options):
        self.store, self.world, self.now = store, world, moment(world.start)
        self.site = Site(
            id="site.test",
            url=f"{ORIGIN}/",
            kind=world.kind,
            layout=world.layout,
            options=SiteOptions(**options),
            watch="on",
            added_at=self.now,
        )
        store.add([self.site])
        self.requests = []
        self.visits = Counter()
        self._longest_gap = timedelta()
        self._fetched = {}
        self.restart()

    def restart(self):
        self.crawl = Crawl(self.store, self.site, self.now, MonitorScheduler)
        self.crawl.begin()

    def run(self, until=None):
        end = moment(until or self.world.end)
        while self.now < end:
            with self.store.batch():
                pause = min(end, self.now + timedelta(days=1))
                while self.now < pause:
                    self._step(end)
        return self

    def longest_gap(self):
        """The longest time for which any page has gone without a visit."""
        return max(self._longest_gap, self.now - min(self._fetched.values()))

    def busiest_day(self):
        return busiest_day(self.requests)

    def _step(self, end):
        pages = self.crawl.next_pages(1, self.now)
        if not pages:
            assert self.site.next_visit > self.now, self.crawl.watchdog.trouble
            self.now = min(end, self.site.next_visit)
            return
        page = pages[0]
        charge_request(self.site, self.now)
        self.requests.append(self.now.timestamp())
        self.visits[page.kind, page.series] += 1
        self.now += REQUEST_TIME
        self._longest_gap = max(self._longest_gap, self.now - self._fetched.get(page.id, self.now))
        self._fetched[page.id] = self.now
        visit = Visit(page=page, url=page.url, at=self.now, status="present")
        self.world.advance(self.now.timestamp())
        self.world.answer(visit)
        if visit.posts:
            check_changes(self.store, self.site, visit)
        self.crawl.commit(visit)


def busiest_day(times):
    """The most requests in any 24 hours."""
    first = most = 0
    for last, at in enumerate(times):
        while at - times[first] >= DAY:
            first += 1
        most = max(most, last - first + 1)
    return most


def replay(world, policy, budget):
    """Each step of `policy(world)` is one request, and yields the page that it fetches, if any."""
    requests = policy(world)
    for step in range(int(world.end - world.start) * budget // DAY):
        now = world.start + step * DAY / budget
        world.advance(now)
        if (key := next(requests)) is not None:
            world.notice(key, now)
    return world


def _entry(kind, series, **details):
    return Outlink(kind=kind, series=series, url=f"{ORIGIN}/{kind}/{series}", **details)
