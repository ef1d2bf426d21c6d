"""The threads that keep the console's other processes going: tasks, and the monitor."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread

from sentinel.errors import StoreError
from sentinel.model.tasks import Task
from sentinel.services.tasks import board
from sentinel.store import Store, open_store

logger = logging.getLogger(__name__)

# So that one long task holds up no short one.
TASKS_AT_ONCE = 2
POLL_SECONDS = 1.0
RESTART_SECONDS = 10.0
STOP_SECONDS = 60.0
TIDYING_SECONDS = 3600.0
CRASHED = "Its process ended unexpectedly. The console's log gives the cause."


def environment(store_location: str) -> dict[str, str]:
    settings = {"SCRAPY_SETTINGS_MODULE": "sentinel.settings"}
    return settings | dict(os.environ) | {"SENTINEL_STORE": store_location}


def spider_command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "scrapy", "crawl", *arguments]


@contextmanager
def running(store_location: str, *, monitor: bool = False) -> Iterator[None]:
    """Tasks that are cut short at the end wait for the next start."""
    runners = Runners(store_location)
    jobs = [runners.serve_tasks] * TASKS_AT_ONCE + [runners.serve_monitor] * monitor
    threads = [Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        runners.stopping.set()
        for thread in threads:
            thread.join()


class Runners:
    def __init__(self, store_location: str) -> None:
        self._location = store_location
        self.stopping = Event()

    def serve_tasks(self) -> None:
        while not self.stopping.is_set():
            try:
                with open_store(self._location) as store:
                    self._serve_for_a_while(store)
            except StoreError as error:
                logger.error("Tasks wait: %s", error)
                self.stopping.wait(RESTART_SECONDS)

    def serve_monitor(self) -> None:
        while not self.stopping.is_set():
            status = self._supervise(spider_command("monitor"), lambda: True)
            if not self.stopping.is_set():
                logger.error("The monitor ended with status %s, and is started again.", status)
                self.stopping.wait(RESTART_SECONDS)

    def _serve_for_a_while(self, store: Store) -> None:
        board.forget_old(store)
        end = time.monotonic() + TIDYING_SECONDS
        while time.monotonic() < end and not self.stopping.wait(POLL_SECONDS):
            if task := board.claim(store):
                self._run(store, task)

    def _run(self, store: Store, task: Task) -> None:
        command = [sys.executable, "-P", "-m", __package__, task.id, str(task.attempt)]
        self._supervise(command, lambda: board.report(store, task))
        # Neither has any effect on a task that has ended.
        if self.stopping.is_set():
            board.report(store, task, state="waiting")
        else:
            board.finish(store, task, "failed", problem=CRASHED)

    def _supervise(self, command: Sequence[str], is_wanted: Callable[[], bool]) -> int:
        # In a session of its own, it is not hit by Ctrl-C as well as by the request to stop.
        process = subprocess.Popen(
            command,
            env=environment(self._location),
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            while process.poll() is None and not self.stopping.wait(POLL_SECONDS) and is_wanted():
                pass
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            process.kill()
        return process.wait()
