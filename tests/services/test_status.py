from datetime import timedelta

import pytest

from sentinel.model.record import utc_now
from sentinel.model.sites import Site
from sentinel.services.sites.config import add_site, find_site, set_watch
from sentinel.services.sites.status import site_statuses
from tests.support.processes import crawl
from tests.support.server import Reply


def pause_and_resume(store, site):
    for watch in ("paused", "on"):
        set_watch(store, find_site(store, site.id), watch)


@pytest.mark.parametrize(
    "stir", [pause_and_resume, lambda store, site: add_site(store, site.url, None, {"budget": 99})]
)
def test_only_a_monitor_ends_a_stall(any_store, stir):
    site, since = add_site(any_store, "a.example", None, {}), utc_now() - timedelta(hours=1)
    any_store.update(
        Site, {"id": site.id}, {"health": "ok", "added_at": since, "watched_at": since}
    )
    stir(any_store, site)
    [status] = site_statuses(any_store, utc_now())
    assert (status.health, status.is_wrong) == ("stalled", True)
    assert "start `sentinel crawl monitor`" in status.detail


@pytest.mark.parametrize("code", [404, 500])
def test_a_site_whose_only_page_fails_has_no_coverage(store, serve, code):
    crawl("site", url=serve(lambda _: Reply("", code)).url(), check=False)
    assert [status.coverage for status in site_statuses(store, utc_now())] == [0]
