"""Appending to the history, and reading it."""

import getpass
import os
import time
from contextvars import ContextVar
from secrets import token_hex

from sentinel.model.history import Area, Event
from sentinel.model.record import utc_now
from sentinel.store import Store

# The console and its tasks set it, so that no service has to pass a name along.
ACTOR: ContextVar[str | None] = ContextVar("actor", default=None)


def actor() -> str:
    """Who is acting: a person in the console or, in a command, the system's user."""
    return ACTOR.get() or os.environ.get("SENTINEL_USER") or _system_user()


def timed_id() -> str:
    """Unique on any machine, and in the order of time."""
    return f"{time.time_ns():016x}{token_hex(3)}"


def new_event(area: Area, subject: str, action: str, text: str = "") -> Event:
    return Event(
        id=timed_id(),
        at=utc_now(),
        who=actor(),
        area=area,
        subject=subject,
        action=action,
        text=text,
    )


def record(store: Store, area: Area, subject: str, action: str, text: str = "") -> None:
    store.add([new_event(area, subject, action, text)])


def events(
    store: Store,
    *,
    area: str | None = None,
    subject: str | None = None,
    who: str | None = None,
    before: str | None = None,
    limit: int = 50,
) -> list[Event]:
    """The latest that fit, newest first. `before` is the ID of the last one already seen."""
    given = {"area": area, "subject": subject, "who": who, "id": before and {"$lt": before}}
    where = {name: value for name, value in given.items() if value}
    return store.find(Event, where, order=["-id"], limit=limit)


def _system_user() -> str:
    try:
        return getpass.getuser()
    except OSError:  # A container may run under a number that has no name.
        return "operator"
