"""Tasks: their leases, cancelling, and what a restart leaves."""

import os
import signal
from datetime import timedelta
from threading import Event

import psutil
import pytest

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.tasks import Task, TaskFile
from sentinel.services.tasks import board, kinds, topics
from sentinel.services.tasks.run import Run
from sentinel.services.tasks.runners import running
from sentinel.services.topics.catalog import save_topic
from tests.support.findings import make_post
from tests.support.forums import PRESETS, Forum
from tests.support.processes import free_port, sentinel, start_sentinel, wait_until
from tests.support.server import Reply

TOPIC = 'meaning = false\n[terms]\n"zorblat" = 1\n'


def run_next(store):
    task = board.claim(store)
    kinds.perform(store, task.id, task.attempt)
    return store.get(Task, task.id)


def test_a_task_whose_runner_vanished_goes_on_where_it_was(any_store, monkeypatch):
    monkeypatch.setattr(topics, "BATCH", 2)
    monkeypatch.setattr("sentinel.services.ingest.rescore.BATCH", 2)
    save_topic(any_store, "wares", TOPIC)
    any_store.put([make_post(n, f"zorblat {n}") for n in range(7)])
    board.submit(any_store, "apply", "Apply", {"name": "wares"})
    report, seen = Run.report, []

    def dying(run, **changes):
        seen.append(changes.get("done"))
        report(run, **changes)
        if len(seen) == 3:
            raise SystemExit

    monkeypatch.setattr(Run, "report", dying)
    with pytest.raises(SystemExit):
        run_next(any_store)
    [first] = any_store.find(Task)
    assert board.claim(any_store) is None
    any_store.update(Task, {}, {"leased_until": utc_now()})
    assert run_next(any_store).result == {"posts": 7, "gained": 7, "lost": 0}
    assert seen == [0, 2, 4, 4, 6, 0]
    assert not board.report(any_store, first)
    assert any_store.count(Finding) == 7


def test_a_file_comes_back_whole_and_is_forgotten_with_its_task(any_store, monkeypatch):
    monkeypatch.setattr(board, "PIECE_BYTES", 3)
    content = b"no such column\n" * 3
    task = board.submit(any_store, "import", "Import", {"site": ""}, {"posts.csv": content})
    assert board.read_whole(any_store, task.id, "posts.csv") == content
    assert run_next(any_store).problem.startswith("posts.csv")
    board.forget_old(any_store)
    any_store.update(Task, {"id": task.id}, {"ended_at": utc_now() - timedelta(days=8)})
    assert any_store.count(TaskFile) == 15
    board.forget_old(any_store)
    assert any_store.count(TaskFile) == any_store.count(Task) == 0


def test_a_stop_leaves_a_task_waiting_and_cancelling_ends_its_processes(store, store_path, serve):
    released = Event()
    server = serve(lambda _: released.wait(60) and Reply(""))
    before = set(psutil.Process().children(recursive=True))
    task = board.submit(store, "inspect", "Look", {"url": server.url()})
    try:
        with running(str(store_path)):
            wait_until(lambda: store.get(Task, task.id).state == "running")
        assert store.get(Task, task.id).state == "waiting"
        with running(str(store_path)):
            wait_until(lambda: server.hits)
            started = set(psutil.Process().children(recursive=True)) - before
            assert len(started) == 2
            board.cancel(store, task.id)
            wait_until(lambda: not any(process.is_running() for process in started))
    finally:
        released.set()
    assert store.get(Task, task.id).state == "cancelled"


def test_one_command_serves_and_monitors(store, serve, tmp_path):
    settings = "from sentinel.settings import *\nDOWNLOAD_DELAY = AUTOTHROTTLE_ENABLED = 0"
    (tmp_path / "fast.py").write_text(settings)
    sentinel("site", "add", serve(Forum(PRESETS["explicit"], threads=6)).url())
    env = {"PYTHONPATH": os.fspath(tmp_path), "SCRAPY_SETTINGS_MODULE": "fast"}
    with start_sentinel("serve", "--monitor", "--port", free_port(), env=env) as console:
        wait_until(lambda: store.count(Post))
        [monitor] = psutil.Process(console.popen.pid).children()
        assert console.stop(signal.SIGTERM).status == 0
    assert not monitor.is_running()
