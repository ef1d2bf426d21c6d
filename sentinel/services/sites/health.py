"""A site's health, and the one alert for each change of it."""

from datetime import datetime

from sentinel.model.sites import Health, Site
from sentinel.services.alerts.outbox import queue_alert
from sentinel.store import Store

MEANINGS: dict[Health, str] = {
    "new": "has not been crawled yet",
    "ok": "is being read again",
    "incomplete": "is read only in part",
    "outage": "cannot be reached",
    "blocked": "refuses Sentinel",
    "login": "needs a working login",
    "redesign": "can no longer be read",
    "browser": "needs a browser",
    "stalled": "is not being monitored",
    "error": "could not be crawled because of an error",
}


def set_health(store: Store, site: Site, health: Health, detail: str | None, now: datetime) -> None:
    if health == site.health:
        site.health_detail = detail
        return
    if (site.health, health) != ("new", "ok"):
        # The key names the state that ends, so two workers or a repeat alert only once.
        key = f"{site.id}|health|{site.health_since}|{health}"
        title = f"{site.id} {MEANINGS[health]}"
        queue_alert(
            store,
            key,
            title,
            detail or f"Its state was {site.health}.",
            url=site.url,
            kind="health",
            site=site.id,
        )
    site.health, site.health_detail, site.health_since = health, detail, now
    changes = {"health": health, "health_detail": detail, "health_since": now}
    store.update(Site, {"id": site.id, "fence": site.fence}, changes)
