"""Which of the watched sites a monitor serves, when several run on one store."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from sentinel.model.monitors import Monitor
from sentinel.model.sites import Site, site_host
from sentinel.services.crawl.leases import is_held
from sentinel.store import Store

# Each look reads all watched sites, so monitors look less often in a larger fleet.
SHORTEST_PAUSE = timedelta(seconds=1)
PAUSE_PER_SITE = timedelta(milliseconds=2)
# A monitor that has missed this many looks counts as gone.
MISSED_LOOKS = 10


@dataclass(slots=True)
class Share:
    # Watched sites that no live job holds, and that fit into the share.
    take: list[str]
    # Sites to give up: paused, removed, added again, or more than the share.
    leave: list[str]
    # The time until the next look.
    pause: timedelta


def find_share(
    store: Store, monitor_id: str, room: int, held: Mapping[str, Site], now: datetime
) -> Share:
    """One job paces a whole host, so it is hosts that are shared out."""
    rows = store.values(Site, ["id", "watched_at", "worker", "leased_until"], {"watch": "on"})
    pause = max(SHORTEST_PAUSE, len(rows) * PAUSE_PER_SITE)
    store.put([Monitor(id=monitor_id, room=room, alive_until=now + MISSED_LOOKS * pause)])
    rooms = store.values(Monitor, ["room"], {"alive_until": {"$gt": now}})
    hosts = {site_host(key) for key, *_ in rows}
    size = min(room, even_share(len(hosts), (other for (other,) in rooms)))
    kept = {key for key, since, *_ in rows if key in held and held[key].watched_at == since}
    others = [(key, worker, until) for key, _, worker, until in rows if key not in held]
    own = set(map(site_host, held)) & hosts
    busy = {site_host(key) for key, worker, until in others if is_held(worker, until, now)}
    share = set([*sorted(own), *sorted(hosts - own - busy)][:size])
    return Share(
        take=[key for key, *_ in others if site_host(key) in share],
        leave=[key for key in held if key not in kept or site_host(key) not in share],
        pause=pause,
    )


def sign_off(store: Store, monitor_id: str, now: datetime) -> None:
    store.delete(Monitor, {"id": monitor_id})
    store.delete(Monitor, {"alive_until": {"$lt": now}})


def even_share(hosts: int, rooms: Iterable[int]) -> int:
    """The least share that leaves no host unserved, though some monitors have no room for it."""
    remaining = sorted(rooms, reverse=True)
    while len(remaining) > 1 and remaining[-1] * len(remaining) < hosts:
        hosts -= remaining.pop()
    return ceil(hosts / max(len(remaining), 1))
