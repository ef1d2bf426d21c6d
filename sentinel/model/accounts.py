"""The people who use the console, and what lets them in."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from sentinel.model.record import Record

# Each may do all that the ones before it may.
Role = Literal["reader", "analyst", "administrator"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(slots=True, kw_only=True)
class Account(Record):
    """Its `id` is its name, in lower case."""

    collection = "accounts"

    role: Role
    password_hash: str
    added_at: datetime


@dataclass(slots=True, kw_only=True)
class Credential(Record):
    """A browser's session or a script's token. Its `id` is the SHA-256 of the secret."""

    collection = "credentials"
    indexes = (("account",),)

    account: str
    kind: Literal["session", "token"]
    label: str = ""
    issued_at: datetime
    expires_at: datetime


@dataclass(slots=True, kw_only=True)
class Guess(Record):
    """An attempt to sign in that has not succeeded."""

    collection = "guesses"
    indexes = (("account",), ("at",))

    account: str
    at: datetime


@dataclass(slots=True, kw_only=True)
class Attendance(Record):
    """When somebody was last in the queue, and when the visit before that one ended."""

    collection = "attendance"

    latest: datetime
    previous: datetime | None = None
