"""What a task's work sees of its own run."""

import time
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Any

from sentinel.model.tasks import Task
from sentinel.services.tasks import board
from sentinel.store import Store

REPORT_SECONDS = 0.5
MOST_NOTES = 50


class Stopped(Exception):
    """The task was cancelled, or another run has taken it over."""


class Run:
    def __init__(self, store: Store, task: Task, folder: Path) -> None:
        self.store, self.task, self.folder = store, task, folder
        self.arguments = task.arguments
        self.notes: list[str] = []

    def file(self, name: str) -> Path:
        """A file that the task was given."""
        with (path := self.folder / name).open("wb") as file:
            file.writelines(board.read_file(self.store, self.task.id, name))
        return path

    def files(self) -> list[Path]:
        return list(map(self.file, board.file_names(self.store, self.task.id)))

    def keep(self, path: Path) -> None:
        self.report(step="Saving")
        with path.open("rb") as file:
            board.write_file(self.store, self.task.id, path.name, file)

    def note(self, message: str) -> None:
        if len(self.notes) < MOST_NOTES:
            self.notes.append(self.public(message))

    def public(self, message: str) -> str:
        """Without the folder of this run, which would mean nothing to its reader."""
        return message.replace(f"{self.folder}/", "")

    def report(self, **changes: Any) -> None:
        if not board.report(self.store, self.task, **changes):
            raise Stopped

    def counting[T](self, items: Iterable[T], step: str, total: int | None = None) -> Iterator[T]:
        """The items, while their progress is shown."""
        total = len(items) if isinstance(items, Sized) else total
        reported, done = float("-inf"), 0
        for item in items:
            if time.monotonic() - reported > REPORT_SECONDS:
                self.report(step=step, done=done, total=total)
                reported = time.monotonic()
            yield item
            done += 1
        self.report(step=step, done=done, total=total)
