"""What a client wants to hear of."""

from dataclasses import dataclass, field
from datetime import datetime

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Watchlist(Record):
    """Its `id` is its name."""

    collection = "watchlists"

    # Brands, products, people and handles, as they were typed.
    names: list[str] = field(default_factory=list)
    # The client's own, which tell what a look-alike is.
    domains: list[str] = field(default_factory=list)
    # As in `wallet:0x…` and `phone:13812345678`.
    contacts: list[str] = field(default_factory=list)
    updated_at: datetime

    @property
    def entries(self) -> list[str]:
        return [*self.names, *self.domains, *self.contacts]
