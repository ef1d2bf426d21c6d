"""Crawl statistics and site health, read from the store as Prometheus metrics."""

import logging
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sentinel.errors import StoreError
from sentinel.model.record import utc_now
from sentinel.model.sites import Health
from sentinel.services.alerts.channels import list_channels
from sentinel.services.alerts.outbox import count_waiting
from sentinel.services.sites.status import SiteStatus, site_statuses
from sentinel.store import Store, open_store

logger = logging.getLogger(__name__)

# Seconds to wait for the store. Prometheus gives up a scrape after 10, and would not learn why.
PATIENCE = 3

# By name: the help text, and how to read the value. A site with None is left out.
SITE_GAUGES: dict[str, tuple[str, Callable[[SiteStatus], float | datetime | None]]] = {
    "wrong": ("1 while `sentinel status` reports a problem.", lambda site: site.is_wrong),
    "watched": ("1 if the monitor is to serve the site.", lambda site: site.watch == "on"),
    "coverage_ratio": ("Estimated share of posts that are stored.", lambda site: site.coverage),
    "pages": ("Pages that were present when last fetched.", lambda site: site.pages),
    "queued_pages": ("Pages that wait to be fetched.", lambda site: site.queued),
    "failed_pages": ("Pages whose last fetch failed.", lambda site: site.failed),
    "overdue_pages": ("Pages that are past their sweep.", lambda site: site.overdue),
    "detection_delay_seconds": ("Mean time from a post to its fetch.", lambda site: site.delay),
    "last_success_timestamp_seconds": ("The last good fetch.", lambda site: site.last_success),
    "next_visit_timestamp_seconds": ("The next planned fetch.", lambda site: site.next_visit),
}


class StoreMetrics(Collector):
    """Opens the store for each collection, so it outlasts a restart of the database."""

    def __init__(self, location: str) -> None:
        self.location = location
        self.failed = False

    def collect(self) -> Iterable[Metric]:
        try:
            with open_store(self.location, absent="refuse", patience=PATIENCE) as store:
                metrics = [*_site_metrics(store), *_alert_metrics(store)]
        except StoreError as error:
            logger.error("%s", error)
            metrics = []
        self.failed = not metrics
        up = GaugeMetricFamily("sentinel_store_up", "1 if the store was read.", bool(metrics))
        return [up, *metrics]


def _site_metrics(store: Store) -> Iterator[Metric]:
    sites = site_statuses(store, utc_now())
    health = GaugeMetricFamily(
        "sentinel_site_health", "1 for the site's present state.", labels=["site", "state"]
    )
    events = CounterMetricFamily(
        "sentinel_site_events",
        "Fetches by outcome, and changes by kind, in all crawls.",
        labels=["site", "event"],
    )
    for site in sites:
        for state in get_args(Health):
            health.add_metric([site.site, state], site.health == state)
        for event, count in sorted(site.counts.items()):
            events.add_metric([site.site, event], count)
    yield from (health, events)
    for name, (description, read) in SITE_GAUGES.items():
        gauge = GaugeMetricFamily(f"sentinel_site_{name}", description, labels=["site"])
        for site in sites:
            if (value := read(site)) is not None:
                number = value.timestamp() if isinstance(value, datetime) else value
                gauge.add_metric([site.site], number)
        yield gauge


def _alert_metrics(store: Store) -> Iterator[Metric]:
    waiting = GaugeMetricFamily("sentinel_alerts_waiting", "Unsent alerts.", labels=["channel"])
    failures = GaugeMetricFamily(
        "sentinel_alert_failures", "Deliveries that failed in a row.", labels=["channel"]
    )
    for channel in list_channels(store):
        waiting.add_metric([channel.id], count_waiting(store, channel))
        failures.add_metric([channel.id], channel.failures)
    yield from (waiting, failures)
