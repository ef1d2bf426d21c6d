"""Pages are parsed in child processes, so that a slow or crashing one costs that page alone."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from sentinel.errors import InputError
from sentinel.services.crawl import worker
from sentinel.services.crawl.reading import preload

MOST_READERS = 4
# Once every reader has spent so many seconds on its page, another is started for the rest.
PATIENCE = 1
SPARE_SECONDS = 60


class TooSlow(InputError):
    """A page has used up its time."""


class ReadingError(Exception):
    """The work raised an error, or its process died."""


class Readers:
    def __init__(self, cpu_seconds: float) -> None:
        self._cpu_seconds = cpu_seconds
        # A place without a process is None. The latest is used first, as its caches are warm.
        self._idle: asyncio.LifoQueue[Process | None] = asyncio.LifoQueue()
        self._idle.put_nowait(None)
        self._places = 1
        self._processes: set[Process] = set()
        # When each call that is running began.
        self._running: dict[Process | None, float] = {}
        self._spares_until = 0.0
        # So many are kept. The job's own process needs a core too.
        self._usual = max(1, min(MOST_READERS, (os.process_cpu_count() or 1) - 1))

    async def run[*Ts, T](self, work: Callable[[*Ts], T], *args: *Ts) -> T:
        """`work(*args)`, of a function at a module's top level. Raises TooSlow or ReadingError."""
        process = await self._take()
        try:
            if process is None or process.returncode is not None:
                await self._end(process)
                process = await self._start()
                await self._exchange(process, worker.framed((preload, ())))
            self._running[process] = monotonic()
            result, error = await self._exchange(process, worker.framed((work, args)))
        except BaseException:
            self._idle.put_nowait(None)
            await self._end(process)
            raise
        finally:
            self._running.pop(process, None)
        await self._put_back(process)
        if error:
            failure = ReadingError(error)
            failure.add_note(result)
            raise failure
        return result  # type: ignore[no-any-return]

    async def close(self) -> None:
        await asyncio.gather(*map(self._end, list(self._processes)))

    async def _take(self) -> Process | None:
        while self._idle.empty():
            is_held_up = all(monotonic() - began > PATIENCE for began in self._running.values())
            most = MOST_READERS if is_held_up else self._usual
            if len(self._running) == self._places < most:
                self._places += 1
                self._spares_until = monotonic() + SPARE_SECONDS
                return None
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE / 2):
                    return await self._idle.get()
        return self._idle.get_nowait()

    async def _put_back(self, process: Process) -> None:
        is_needed = any(monotonic() - began > PATIENCE for began in self._running.values())
        if self._places <= self._usual or is_needed or monotonic() < self._spares_until:
            self._idle.put_nowait(process)
        else:
            self._places -= 1
            await self._end(process)

    async def _start(self) -> Process:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", worker.__name__, str(self._cpu_seconds)),
            stdin=PIPE,
            stdout=PIPE,
            # Under scrapyd, Sentinel is an egg that only this path leads to.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C must not look like a page's crash.
            start_new_session=True,
        )
        self._processes.add(process)
        return process

    async def _exchange(self, process: Process, call: bytes) -> Any:
        assert process.stdin and process.stdout
        process.stdin.write(call)
        with suppress(asyncio.IncompleteReadError):
            header = await process.stdout.readexactly(worker.LENGTH.size)
            return pickle.loads(await process.stdout.readexactly(*worker.LENGTH.unpack(header)))
        if (status := await process.wait()) == -signal.SIGPROF:
            raise TooSlow(f"reading it takes more than {self._cpu_seconds:g} CPU seconds")
        raise ReadingError(f"the reader's process ended with status {status}")

    async def _end(self, process: Process | None) -> None:
        if process:
            self._processes.discard(process)
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
