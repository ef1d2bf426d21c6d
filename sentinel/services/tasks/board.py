"""The tasks in the store: asking for one, leasing it, and its files."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from io import BytesIO
from typing import Any, BinaryIO

from sentinel.model.record import utc_now
from sentinel.model.tasks import UNFINISHED, Task, TaskFile, TaskState
from sentinel.services.history.log import actor, timed_id
from sentinel.store import Store, Where

LEASE = timedelta(seconds=30)
KEPT_FOR = timedelta(days=7)
# Well within what one record may hold on MongoDB.
PIECE_BYTES = 4 * 2**20


def submit(
    store: Store,
    kind: str,
    title: str,
    arguments: Mapping[str, str] | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Task:
    task = Task(
        id=timed_id(),
        kind=kind,
        title=title,
        arguments=dict(arguments or {}),
        who=actor(),
        asked_at=utc_now(),
    )
    with store.batch():
        for name, content in (files or {}).items():
            write_whole(store, task.id, name, content)
        store.add([task])
    return task


def claim(store: Store) -> Task | None:
    """Lease the oldest task that waits, or whose runner has vanished."""
    now = utc_now()
    for task in store.find(Task, {"state": {"$in": UNFINISHED}}, order=["id"]):
        if task.state == "waiting" or (task.leased_until or now) <= now:
            as_read = {name: getattr(task, name) for name in ("id", "state", "attempt")}
            task.state, task.attempt = "running", task.attempt + 1
            lease = {"state": task.state, "attempt": task.attempt, "leased_until": now + LEASE}
            if store.update(Task, as_read, lease):
                return task
    return None


def report(store: Store, task: Task, **changes: Any) -> bool:
    """Renew the lease. False if the task was cancelled, or another run has taken it over."""
    return bool(store.update(Task, _held(task), {"leased_until": utc_now() + LEASE, **changes}))


def finish(store: Store, task: Task, state: TaskState, **changes: Any) -> None:
    report(store, task, state=state, ended_at=utc_now(), **changes)


def cancel(store: Store, task_id: str) -> None:
    unfinished = {"id": task_id, "state": {"$in": UNFINISHED}}
    ended = {"state": "cancelled", "ended_at": utc_now(), "problem": f"{actor()} cancelled it."}
    store.update(Task, unfinished, ended)


def forget_old(store: Store) -> None:
    old = {"state": {"$in": ["done", "failed", "cancelled"]}}
    ended = store.values(Task, ["id"], {**old, "ended_at": {"$lt": utc_now() - KEPT_FOR}})
    if ids := [key for (key,) in ended]:
        store.delete(TaskFile, {"task": {"$in": ids}})
        store.delete(Task, {"id": {"$in": ids}})


def write_file(store: Store, task_id: str, name: str, file: BinaryIO) -> None:
    store.delete(TaskFile, {"task": task_id, "name": name})
    number = 0
    while (content := file.read(PIECE_BYTES)) or not number:
        key = f"{task_id}|{name}|{number}"
        store.put([TaskFile(id=key, task=task_id, name=name, number=number, content=content)])
        number += 1


def read_file(store: Store, task_id: str, name: str) -> Iterator[bytes]:
    for (key,) in store.values(TaskFile, ["id"], {"task": task_id, "name": name}, order=["number"]):
        if piece := store.get(TaskFile, key):
            yield piece.content


def write_whole(store: Store, task_id: str, name: str, content: bytes) -> None:
    write_file(store, task_id, name, BytesIO(content))


def read_whole(store: Store, task_id: str, name: str) -> bytes:
    """Empty if there is no such file."""
    return b"".join(read_file(store, task_id, name))


def file_names(store: Store, task_id: str) -> list[str]:
    return sorted(store.count_by(TaskFile, "name", {"task": task_id}))


def _held(task: Task) -> Where:
    return {"id": task.id, "state": "running", "attempt": task.attempt}
