"""Failures that users can act on. Commands and crawls show their message without a traceback."""

from typing import Literal


class SentinelError(Exception):
    """Its message names the cause and, where there is one, the remedy."""


class InputError(SentinelError):
    """An argument or a file cannot be used."""


class Stale(InputError):
    """What a person acted on has changed since they saw it."""


class StoreError(SentinelError):
    """The store cannot be opened, read or written."""


class SiteError(SentinelError):
    """A site cannot be crawled."""


class SiteTrouble(SiteError):
    """Something keeps Sentinel from seeing a whole site; `health` names the kind."""

    def __init__(
        self, health: Literal["outage", "blocked", "login", "browser", "redesign"], message: str
    ) -> None:
        super().__init__(message)
        self.health = health
