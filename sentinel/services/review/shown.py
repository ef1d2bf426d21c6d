"""What a person has been shown, so that their action applies to exactly that."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self, cast, get_args

from sentinel.errors import InputError
from sentinel.model.findings import State

# One action covers no more. The rest of a larger campaign stays in the queue.
MOST_AT_ONCE = 10_000
WRITTEN_FINDING = re.compile(r"([0-9a-f]{10})(?:\.(\d{1,9}))?")


@dataclass(frozen=True, slots=True)
class Shown:
    """Findings in one state. It travels with a form, as `open:3a9c01d27e,51be07aa42.2`."""

    state: State
    # By the findings' keys.
    revisions: dict[str, int]

    @classmethod
    def of(cls, state: State, findings: Iterable[tuple[str, int]]) -> Self:
        return cls(state, dict(islice(findings, MOST_AT_ONCE)))

    @classmethod
    def parse(cls, written: str) -> Self:
        state, _, listed = written.partition(":")
        parts = [WRITTEN_FINDING.fullmatch(one) for one in listed.split(",", MOST_AT_ONCE)]
        if state not in get_args(State) or not all(parts):
            raise InputError("`seen` must be sent as the page gave it.")
        findings = ((f"f-{part[1]}", int(part[2] or 1)) for part in parts if part)
        return cls.of(cast("State", state), findings)

    def __str__(self) -> str:
        listed = (key[2:] if n == 1 else f"{key[2:]}.{n}" for key, n in self.revisions.items())
        return f"{self.state}:{','.join(listed)}"
