"""A crawl without Scrapy or sockets: the product's own loop, on a handler's clock."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial
from urllib.parse import urljoin

import msgspec
from scrapy.http import HtmlResponse

from sentinel.errors import SiteTrouble
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post
from sentinel.services.crawl import leases
from sentinel.services.crawl.change_check import check_changes
from sentinel.services.crawl.crawl import Crawl
from sentinel.services.crawl.loop import CrawlLoop, teach
from sentinel.services.crawl.scheduling import OneOffScheduler
from sentinel.services.parsing.reader import read_visit
from sentinel.services.sites.config import configure_site
from sentinel.strategy.urls import local_part
from tests.support.server import Hit, Reply

ORIGIN = "http://forum.test"


class Offline:
    """`run()` is one `scrapy crawl`, without topics; `targets` lists that run's requests."""

    def __init__(self, store, handler, path="/", kind="forum"):
        self.store, self.handler, self.url, self.kind = store, handler, ORIGIN + path, kind
        self.now = datetime.now(UTC).replace(microsecond=0)
        self.targets = []
        self.counts = Counter()

    def run(self, revisit=False, limit=None, **options):
        self.targets, self.counts = [], Counter()
        self.now += timedelta(hours=1)
        site = configure_site(self.store, self.url, self.kind, options)
        self.site = site = leases.acquire(self.store, site.id, self.now, timedelta(days=1))
        scheduler = partial(OneOffScheduler, limit=limit)
        loop, samples = CrawlLoop(self.store, site, scheduler, lambda: self.now), {}
        try:
            for step in loop.steps(everything=revisit):
                if isinstance(step, Crawl):
                    self._serve(step, samples)
                    continue
                try:
                    samples = self._learn(step)
                except SiteTrouble as trouble:
                    loop.give_up(trouble)
        finally:
            leases.release(self.store, site, self.now)
        return self

    def fetch(self, url, headers=None):
        self.now += timedelta(seconds=1)
        hit = Hit(local_part(url.partition("#")[0]))
        for name, value in (headers or {}).items():
            hit.headers[name] = value
        self.targets.append(hit.target)
        reply = (
            self.handler.get(hit.target) if isinstance(self.handler, dict) else self.handler(hit)
        )
        if not isinstance(reply, Reply):
            reply = Reply("Not found", 404) if reply is None else Reply(reply)
        if "Location" in reply.headers:
            return self.fetch(urljoin(url, reply.headers["Location"]))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        date = reply.headers.get("Date")
        return Fetched(
            url=url,
            status=reply.status,
            headers=list(reply.headers.items()),
            body=body,
            text=HtmlResponse(url, headers=reply.headers, body=body).text,
            date=parsedate_to_datetime(date) if date else self.now,
            fetched_at=self.now,
        )

    def posts(self, deleted=False):
        return [post for post in self.store.find(Post) if bool(post.deleted_at) == deleted]

    def rows(self):
        """The posts as `sentinel export` gives them."""
        return [json.loads(msgspec.json.encode(post)) for post in self.posts()]

    def _learn(self, learner):
        answers = {}
        while urls := teach(learner, answers):
            answers = {url: self.fetch(url) for url in urls}
        return learner.sample.responses

    def _serve(self, crawl, samples):
        while pages := crawl.next_pages(1, self.now):
            page = pages[0]
            fetched = samples.pop(page.url, None) or self.fetch(page.url, crawl.validators(page))
            visit = read_visit(self.site, page, fetched)
            check_changes(self.store, self.site, visit)
            crawl.commit(visit)
        self.counts += crawl.tally.report()
