"""The kinds of task, and carrying one out."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from sentinel.errors import InputError, SiteError
from sentinel.model.tasks import Task
from sentinel.services.history.log import ACTOR
from sentinel.services.tasks import actors, board, crawls, files, topics
from sentinel.services.tasks.run import Run, Stopped
from sentinel.store import Store

# Each gives the task's result, and does no harm if it runs again after an interruption.
KINDS: dict[str, Callable[[Run], Any]] = {
    "trial": topics.trial,
    "apply": topics.apply,
    "describe": topics.describe,
    "learn": topics.learn,
    "improve": topics.improve,
    "encode": topics.encode,
    "rename": topics.rename,
    "delete": topics.delete,
    "export": files.export,
    "contacts": files.export_contacts,
    "group": actors.group,
    "watchlist": actors.apply_watchlist,
    "import": files.import_file,
    "works": files.check_works,
    "inspect": crawls.inspect,
    "spider": crawls.spider,
}


def perform(store: Store, task_id: str, attempt: int) -> None:
    if (task := store.get(Task, task_id)) is None or task.attempt != attempt:
        return
    with TemporaryDirectory(prefix="sentinel-") as folder, ACTOR.set(task.who), suppress(Stopped):
        run = Run(store, task, Path(folder))
        try:
            result = msgspec.to_builtins(KINDS[task.kind](run))
        except (InputError, SiteError) as error:
            board.finish(store, task, "failed", problem=run.public(str(error)), notes=run.notes)
        else:
            board.finish(store, task, "done", result=result, notes=run.notes)
