"""When a person last looked at the queue."""

from datetime import datetime, timedelta

from sentinel.model.accounts import Attendance
from sentinel.store import Store

# A pause this long ends a visit.
ABSENCE = timedelta(minutes=30)
PRECISION = timedelta(seconds=5)


def attend(store: Store, name: str, now: datetime) -> datetime | None:
    """Note that somebody is here, and say when their previous visit ended."""
    known = store.get(Attendance, name)
    if known and now - known.latest < PRECISION:
        return known.previous
    previous = known and (known.latest if now - known.latest > ABSENCE else known.previous)
    store.put([Attendance(id=name, latest=now, previous=previous or None)])
    return previous or None
