"""The running monitors, so that each can take its share of the sites."""

from dataclasses import dataclass
from datetime import datetime

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Monitor(Record):
    collection = "monitors"
    indexes = (("alive_until",),)

    # The most hosts that it serves.
    room: int
    alive_until: datetime
