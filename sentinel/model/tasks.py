"""Long work that people start in the console."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sentinel.model.record import Record

TaskState = Literal["waiting", "running", "done", "failed", "cancelled"]
UNFINISHED = ["waiting", "running"]


@dataclass(slots=True, kw_only=True)
class Task(Record):
    """IDs sort by time."""

    collection = "tasks"
    indexes = (("state", "id"),)

    kind: str
    title: str
    arguments: dict[str, str] = field(default_factory=dict)
    who: str
    asked_at: datetime
    state: TaskState = "waiting"
    # The lease: how many runs have begun, and until when the latest one counts as alive.
    attempt: int = 0
    leased_until: datetime | None = None
    step: str = ""
    done: int = 0
    total: int | None = None
    # While it runs, also where an interrupted run is taken up again.
    result: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problem: str | None = None
    ended_at: datetime | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED


@dataclass(slots=True, kw_only=True)
class TaskFile(Record):
    """A piece of a file that a task was given, or has made."""

    collection = "task_files"
    indexes = (("task", "name", "number"),)

    task: str
    name: str
    number: int
    content: bytes
