"""Pages are parsed in child processes, so that a slow or crashing one costs that page alone."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sentinel.errors import InputError
from sentinel.services.crawl import worker

MOST_READERS = 4
# The seconds for which a page waits for a reader before another one is started.
PATIENCE = 0.3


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

    async def run[*Ts, T](self, work: Callable[[*Ts], T], *args: *Ts) -> T:
        """`work(*args)`, of a function at a module's top level. Raises TooSlow or ReadingError."""
        call, process = worker.framed((work, args)), await self._take()
        try:
            if process is None or process.returncode is not None:
                await self._end(process)
                process = await self._start()
            result, error = await self._exchange(process, call)
        except BaseException:
            self._idle.put_nowait(None)
            await self._end(process)
            raise
        self._idle.put_nowait(process)
        if error:
            failure = ReadingError(error)
            failure.add_note(result)
            raise failure
        return result  # type: ignore[no-any-return]

    async def close(self) -> None:
        await asyncio.gather(*map(self._end, list(self._processes)))

    async def _take(self) -> Process | None:
        if self._idle.empty() and self._places < MOST_READERS:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE):
                    return await self._idle.get()
            if self._places < MOST_READERS:
                self._places += 1
                return None
        return await self._idle.get()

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
