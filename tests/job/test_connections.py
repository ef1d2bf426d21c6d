"""However many sites are due at once, a job stays within its open files."""

import time
from contextlib import ExitStack

from sentinel.model.posts import Post
from sentinel.services.sites.config import add_site
from tests.support.processes import start_crawl, wait_until
from tests.support.server import Server
from tests.support.small_web import page


def test_no_more_downloads_run_than_there_may_be_connections(store):
    busy, most = [], []

    def slowly(hit):
        busy.append(hit)
        most.append(len(busy))
        time.sleep(0.1)
        busy.pop()
        return page("The only page of this site.") if hit.path == "/" else None

    with ExitStack() as stack:
        for _ in range(6):
            add_site(store, stack.enter_context(Server(slowly)).url(), "site", {})
        with start_crawl("monitor", settings={"CONCURRENT_CONNECTIONS_PER_HANDLER": 2}):
            wait_until(lambda: store.count(Post) == 6)
    assert max(most) == 2
