"""Testing what was learnt of a forum: a few links of each unexplained shape are fetched, and a
shape that leads to what the store lacks becomes a part of the forum's structure.
"""

import logging
import re
from collections import defaultdict
from datetime import datetime, timedelta
from math import inf

from sentinel.model.audit import Lead
from sentinel.model.pages import Page, page_id
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.visit import Anchor, Visit
from sentinel.services.crawl.frontier import CONFIRM, Frontier
from sentinel.services.discovery.extension import extend_structure
from sentinel.services.parsing.leads import LEADS_PER_SHAPE, make_lead
from sentinel.strategy.paging import paging_between
from sentinel.strategy.shapes import link_shape

logger = logging.getLogger(__name__)

GAINS = ("pager", "listing", "fold", "thread")
TITLE_WORD = re.compile(r"[^\W\d]+")
MOST_SHAPES = 100
LEADS_PER_THREAD_SHAPE = 2
# How many pages that list nothing may lie between a known page and a board.
LONGEST_TRAIL = 2
# A page that is only another view of known threads may show a new one or two.
UNLISTED_SHARE = 0.2
# Beyond so many pages with one shape of link, adopting it has all threads read again.
MOST_REMEMBERED = 500


class Audit:
    """Each lead is tried once, when the queue is empty, and again after the site's sweep."""

    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.store = frontier.store
        self.site = frontier.site
        # For each shape, its leads' addresses with their weights; a tried one keeps its place.
        self._slots: dict[str, dict[str, float]] = defaultdict(dict)
        self._threads_with: dict[str, set[str]] = defaultdict(set)
        self._load(frontier.round_start)

    def note(self, visit: Visit) -> None:
        """Keep the leads of a page, while their shapes have too few."""
        if visit.page.kind == "listing" and visit.sighted:
            self._note_posts_on_listing(visit)
        for lead in visit.leads if visit.status == "present" else ():
            if self._make_room(lead):
                self.store.add([lead])

    def judge(self, visit: Visit) -> None:
        """Take in the answer to a lead."""
        if (lead := self.store.get(Lead, visit.page.series)) is None:
            return
        lead.tried_at = visit.at
        if lead.thread_id:
            self._judge_as_more_of_a_thread(lead, visit)
        elif visit.shows_thread is None:
            self._judge_as_listing_or_thread(lead, visit)
        lead.settled = lead.gain is None
        self.store.put([lead])
        self._has_work = True

    def go_on(self, now: datetime) -> bool:
        """Adopt what the last leads have shown, or try the next. False if nothing is left."""
        if now - self._loaded_at > self.site.options.sweep / 2:
            self._load(now)
        if not self._has_work:
            return False
        leads = self.store.find(Lead, {"site": self.site.id}, order=["id"])
        with self.store.batch():
            self._has_work = self._adopt(leads) or self._try(leads)
        return self._has_work

    def _load(self, now: datetime) -> None:
        own = {"site": self.site.id}
        self._loaded_at = now
        self._slots.clear()
        if self.site.layout and self.site.layout.pattern:
            self.store.delete(Lead, own | {"tried_at": {"$lt": now - self.site.options.sweep}})
            fields = ["shape", "url", "weight", "tried_at"]
            for shape, url, weight, tried_at in self.store.values(Lead, fields, own):
                self._slots[shape][url] = inf if tried_at else weight
        self._has_work = bool(self._slots)

    def _make_room(self, lead: Lead) -> bool:
        """False if its shape has leads enough, and as good."""
        if lead.shape not in self._slots and len(self._slots) >= MOST_SHAPES:
            return False
        if lead.thread_id and len(self._threads_with[lead.shape]) <= MOST_REMEMBERED:
            self._threads_with[lead.shape].add(lead.source)
        slots = self._slots[lead.shape]
        is_full = len(slots) >= (LEADS_PER_THREAD_SHAPE if lead.thread_id else LEADS_PER_SHAPE)
        if is_full and min(slots.values()) >= lead.weight:
            return False
        if any(lead.url in urls for urls in self._slots.values()):
            return False
        if is_full:
            del slots[lightest := min(slots, key=slots.__getitem__)]
            self.store.delete(Lead, {"id": self._key(lead.shape, lightest)})
        lead.id, slots[lead.url] = self._key(lead.shape, lead.url), lead.weight
        self._has_work = True
        return True

    def _note_posts_on_listing(self, visit: Visit) -> None:
        """A loose pattern of boards may fit some threads."""
        lead = make_lead(self.site, visit, link_shape(bare := Anchor(visit.url, "")), bare)
        lead.tried_at, lead.gain, lead.lacking = visit.at, "thread", visit.sighted
        if self._lacking(visit.sighted) and self._make_room(lead):
            self.store.add([lead])

    def _try(self, leads: list[Lead]) -> bool:
        untried = [lead for lead in leads if lead.tried_at is None]
        for lead in untried:
            self._slots[lead.shape][lead.url] = inf
        probes = [self.frontier.page("probe", lead.id, lead.url, depth=2) for lead in untried]
        for probe in probes:
            probe.priority = 0
        return bool(self.store.add(probes))

    def _judge_as_more_of_a_thread(self, lead: Lead, visit: Visit) -> None:
        if visit.shows_thread not in {None, lead.thread_id}:
            return
        lead.lacking = self._lacking(visit.sighted)
        if lead.lacking and (source := self.store.get(Page, lead.source)):
            repeated = len(set(visit.sighted)) - len(lead.lacking)
            # Some forums repeat the opening post on every page.
            lead.gain = "pager" if lead.at_end and repeated <= 1 else "fold"
            # They may only be new, which the thread's known pages will then show.
            last = self.frontier.of_series(source, {"status": "present"})
            self.frontier.requeue([source, *last], CONFIRM)

    def _judge_as_listing_or_thread(self, lead: Lead, visit: Visit) -> None:
        named = {page_id(self.site.id, e.kind, e.series): e for e in visit.entries}
        threads = [key for key, entry in named.items() if entry.kind == "thread"]
        max_age = self.site.options.max_age or timedelta.max
        ages = {key: visit.at - (named[key].active_at or visit.at) for key in threads}
        unlisted = self._unlisted([key for key, age in ages.items() if age <= max_age])
        new_boards = self._unlisted([key for key, e in named.items() if e.kind == "listing"])
        lacking = self._lacking(visit.sighted)
        if lacking and len(threads) < len(lacking) == len(set(visit.sighted)) and lead.is_title:
            lead.gain, lead.lacking = "thread", lacking
        elif unlisted and len(unlisted) >= UNLISTED_SHARE * len(threads):
            goes_on = lead.at_end and 2 * len(unlisted) > len(threads)
            lead.gain = "pager" if goes_on and self._has_title_of_source(lead, visit) else "listing"
            lead.unlisted = unlisted
        elif unlisted:
            strays = (named[key] for key in unlisted)
            page = self.frontier.page
            self.frontier.add(
                [page("thread", e.series, e.url, depth=2, priority=0) for e in strays]
            )
        elif new_boards and not visit.sighted:
            lead.gain, lead.unlisted = "listing", new_boards
        elif len(lead.trail) < LONGEST_TRAIL and not visit.sighted:
            for further in visit.leads:
                further.trail, further.at_end = [*lead.trail, lead.url], False
            self.note(visit)

    def _has_title_of_source(self, lead: Lead, visit: Visit) -> bool:
        source = self.store.get(Page, lead.source)
        titles = (visit.title or "", source.title or "" if source else "")
        shorter, longer = sorted((set(TITLE_WORD.findall(title)) for title in titles), key=len)
        return shorter <= longer

    def _unlisted(self, keys: list[str]) -> list[str]:
        """The boards that are unknown, and the threads that no listing names."""
        known = self.store.get_many(Page, keys).values()
        listed = {page.id for page in known if page.listed_on or page.kind == "listing"}
        return [key for key in keys if key not in listed]

    def _lacking(self, hashes: list[str]) -> list[str]:
        where = {"site": self.site.id, "content_hash": {"$in": hashes}}
        stored = self.store.count_by(Post, "content_hash", where) if hashes else {}
        return sorted(set(hashes) - stored.keys())

    def _adopt(self, leads: list[Lead]) -> bool:
        """One at a time, since what one brings in may be all that another had to offer."""
        open_leads = [lead for lead in leads if lead.gain and not lead.settled]
        for lead in open_leads:
            alike = (other.url for other in open_leads if other.shape == lead.shape)
            lead.siblings = list(dict.fromkeys([*lead.siblings, *alike]))
        return any(map(self._adopt_one, sorted(open_leads, key=self._rank)))

    def _rank(self, lead: Lead) -> tuple[int, bool, int, int]:
        """A real pager counts pages and is rare; a link to the latest post is in every thread."""
        counts = lead.gain == "pager" and paging_between(lead.source_url, 1, lead.url)
        commonness = len(self._threads_with.get(lead.shape, ()))
        return GAINS.index(lead.gain or ""), not counts, commonness, -len(lead.siblings)

    def _adopt_one(self, lead: Lead) -> bool:
        site, layout = self.site, self.site.layout
        if not (self._lacking(lead.lacking) or self._unlisted(lead.unlisted)):
            lead.gain = None
        source = self.store.get(Page, lead.source)
        wider = layout and lead.gain and extend_structure(layout, lead, source)
        if not wider or wider == layout:
            self.store.update(Lead, {"id": lead.id}, {"gain": lead.gain, "settled": True})
            return False
        logger.info("%s has more than was learnt, behind links such as %s", site.id, lead.url)
        self._read_again(lead)
        site.layout = wider
        # Those of its links that are still unexplained become leads again.
        self.store.delete(Lead, {"site": site.id, "shape": lead.shape})
        self._slots.pop(lead.shape, None)
        return True

    def _read_again(self, lead: Lead) -> None:
        """The pages that may hold a link of this shape."""
        where: dict[str, object] = {"kind": "listing", "status": "present", "number": 1}
        if lead.thread_id:
            pages = self._threads_with.pop(lead.shape, set())
            where["kind"] = "thread"
            if self.site.crawled_at is None and 0 < len(pages) <= MOST_REMEMBERED:
                # Only those from before this job began can have gone unnoticed.
                self.frontier.requeue_all({"id": {"$in": sorted(pages)}}, 0)
                where["fetched_at"] = {"$lt": self._loaded_at}
        elif lead.gain == "thread":
            del where["number"]
        self.frontier.requeue_all(where, 0)

    def _key(self, shape: str, url: str) -> str:
        return f"{self.site.id}|{digest(shape, url)}"
