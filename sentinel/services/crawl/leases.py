"""A site is leased to one worker at a time, so that politeness holds across jobs and machines."""

import os
import socket
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import psutil

from sentinel.model.record import digest
from sentinel.model.sites import Site, site_host
from sentinel.store import Store

# A visit is stored only while its lease has this long to run.
MARGIN = timedelta(seconds=1)
STATE_FIELDS = (
    *("hosts", "rendered", "layout", "progress", "health_detail", "last_problem"),
    *("crawled_at", "last_success", "next_visit", "counts"),
)


def acquire(store: Store, site_id: str, now: datetime, term: timedelta) -> Site | None:
    """The site, now leased to this process; None if a live worker has it or its host."""
    site = store.get(Site, site_id)
    if site is None or is_held(site.worker, site.leased_until, now) or rivals(store, site_id, now):
        return None
    lease = {"worker": _worker(os.getpid()), "leased_until": now + term, "fence": site.fence + 1}
    unchanged = {"id": site_id, "fence": site.fence, "leased_until": site.leased_until}
    site = store.get(Site, site_id) if store.update(Site, unchanged, lease) else None
    # Two workers may each have taken a site of the host just now. At least one sees the other.
    if site and rivals(store, site_id, now):
        release(store, site, now)
        return None
    return site


def rivals(store: Store, site_id: str, now: datetime) -> list[Site]:
    """The sites on this one's host that other processes hold. A process paces a host as a whole."""
    host = site_host(site_id)
    # In the order of keys, "0" follows "/".
    near = {"id": {"$gte": host, "$lt": f"{host}0"}, "leased_until": {"$gt": now}}
    return [
        site
        for site in store.find(Site, near | {"worker": {"$ne": _worker(os.getpid())}})
        if site_host(site.id) == host and is_held(site.worker, site.leased_until, now)
    ]


def is_held(worker: str | None, until: datetime | None, now: datetime) -> bool:
    """A process that was killed on this machine need not be waited for."""
    if worker is None or until is None or until <= now:
        return False
    return not is_local(worker) or worker == _worker(int(worker.rsplit(":", 2)[1]))


def renew(store: Store, site: Site, until: datetime | None) -> bool:
    """Save the crawl's notes and extend the lease; False if another worker has taken the site."""
    changes = {name: getattr(site, name) for name in STATE_FIELDS}
    changes |= {"worker": site.worker, "leased_until": until}
    if not store.update(Site, {"id": site.id, "fence": site.fence}, changes):
        return False
    site.leased_until = until
    return True


def save_state(store: Store, site: Site) -> None:
    """For what a kill must not lose, and so cannot wait for the lease's renewal."""
    renew(store, site, site.leased_until)


def is_still_held(store: Store, site: Site, now: datetime) -> bool:
    """Asks the store only after a pause, such as a suspended machine's, has outlasted the lease."""
    running = site.leased_until is not None and site.leased_until > now + MARGIN
    return running or renew(store, site, now + 2 * MARGIN)


def release(store: Store, site: Site, now: datetime) -> None:
    site.worker = None
    renew(store, site, now)


def is_local(worker: str | None) -> bool:
    return worker is not None and worker.rsplit(":", 2)[0] == _machine()


@cache
def _machine() -> str:
    """Containers and cloned machines may share a host name, yet cannot see each other's jobs."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        namespace = str(Path("/proc/self/ns/pid").readlink())
        return f"{socket.gethostname()}-{digest(boot, namespace)[:8]}"
    except OSError:
        return socket.gethostname()


def _worker(pid: int) -> str | None:
    """Names a running process; its start time tells it from a later one with the same number."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return f"{_machine()}:{pid}:{process.create_time() - psutil.boot_time():.0f}"
    except psutil.Error:
        return None
