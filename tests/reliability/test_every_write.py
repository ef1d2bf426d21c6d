"""A crawl dies before each of its writes in turn, on a store that, like MongoDB, undoes none."""

import shutil
from contextlib import nullcontext, suppress
from copy import copy
from itertools import count

from sentinel.model.alerts import Message
from sentinel.model.sites import Site
from sentinel.services.alerts.channels import add_channel
from sentinel.services.crawl.change_check import check_changes
from sentinel.store import open_store
from tests.reliability.trials import OFFER, outcome
from tests.support.findings import make_finding
from tests.support.forums import Forum
from tests.support.offline import Offline


class Killed(BaseException):
    pass


def die_after(store, writes):
    done = count()

    def fatal(write):
        def counted(records, *args, **kwargs):
            if records and next(done) >= writes:
                raise Killed
            return write(records, *args, **kwargs)

        return counted

    store.batch = nullcontext
    for name in ("put", "add", "update", "delete"):
        setattr(store, name, fatal(getattr(store, name)))


def check_and_score(store, site, visit):
    check_changes(store, site, visit)
    visit.findings = [make_finding(post) for post in visit.changes.posts if "keygen" in post.text]


def test_each_change_and_alert_is_recorded_once(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.offline.check_changes", check_and_score)
    forum, before = Forum(threads=12), tmp_path / "before.db"
    with open_store(str(before)) as store:
        crawled = Offline(store, forum).run(strategy="links")
        add_channel(store, "json://hook.test/")
    forum.advance(hours=1)
    thread = next(t for t in forum.readable(unlisted=False) if 3 <= len(t.posts) < 9)
    forum.edit(thread.posts[0], f"{OFFER.format(5)} QQ 10203040")
    forum.delete(thread.posts[1])
    forum.reply(thread, OFFER.format(6))
    forum.add_thread(f"{OFFER.format(7)} QQ 10203040")

    def update(writes=None):
        """What the store holds after the next whole update, and whether one was killed."""
        path, crawl, killed = shutil.copy(before, tmp_path / f"{writes}.db"), copy(crawled), False
        if writes is not None:
            with open_store(str(path)) as crawl.store, suppress(Killed):
                die_after(crawl.store, writes)
                killed = True
                crawl.run()
                killed = False
        with open_store(str(path)) as crawl.store:
            crawl.store.update(Site, {"id": crawl.site.id}, {"worker": None})
            messages = crawl.run().store.find(Message, order=["id"])
        alerts = [(message.id, message.data.get("count")) for message in messages]
        left = outcome(path) | {"alerts": alerts}
        left["posts"] = [(*post[:-1], bool(post[-1])) for post in left["posts"]]
        return left, killed

    expected, _ = update()
    assert [len(expected[part]) for part in ("alerts", "revisions", "mentions")] == [2, 2, 2]
    assert {count for _, count in expected["alerts"]} == {None, 2}
    for writes in count():
        left, killed = update(writes)
        assert left == expected, f"Killed after {writes} writes"
        if not killed:
            break
    assert writes > 30
