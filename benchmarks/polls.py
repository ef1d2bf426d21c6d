"""What a monitor's polls cost: `python -m benchmarks.polls [SITES]`.

Without a number, an unchanged real front page is set beside a tiny one. With one, that many sites
with real pages are watched at the default budget, on one core and within 1,024 open files.
The pages' links to other hosts are out of scope, and no browser is started.
"""

import asyncio
import json
import lzma
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import psutil

from benchmarks import timing
from sentinel.model.sites import SiteOptions
from sentinel.services.sites.config import add_site
from sentinel.store import open_store
from tests.support.processes import start_sentinel, wait_until

TINY = b"<title>Home</title><body><main><p>The tea room opens at nine, as it always has.</p></main>"
SIZES = range(90_000, 125_000)
# The start page and its two indexes and one probe: other pages would only lengthen the warm-up.
OPTIONS = {"render": "never", "max_size": "4"}
WARM_UP_POLLS = 4
OPEN_FILES = 1024


@dataclass
class Load:
    poll_ms: float
    polls_a_second: float
    megabytes: float
    open_files: int


def real_pages() -> list[bytes]:
    """Listings of about 100 KB, from each archive that has some."""
    pages = []
    for archive in sorted((timing.SHARED / "mirrors").glob("*.jsonl.xz")):
        with lzma.open(archive) as lines:
            bodies = (json.loads(line)["html"].encode(errors="replace") for line in lines)
            fitting = [body for body in bodies if len(body) in SIZES]
        pages += sorted(fitting, key=lambda body: -body.count(b"<a "))[:1]
    return pages


def with_noise(page: bytes) -> bytes:
    noise = f'<input type="hidden" value="{token_hex(16)}"><footer>{time.strftime("%T")}</footer>'
    return page.replace(b"</body>", noise.encode() + b"</body>", 1)


def serve(pages, count, noisy, ports, polls) -> None:
    async def answer(number, reader, writer):
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                status, body = b"404 Not Found", b"Not found"
                if request.startswith(b"GET / "):
                    polls[number] += 1
                    page = pages[number % len(pages)]
                    status, body = b"200 OK", with_noise(page) if noisy else page
                head = (
                    b"HTTP/1.1 %b\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d"
                )
                writer.write(head % (status, len(body)) + b"\r\n\r\n" + body)
        except asyncio.IncompleteReadError, ConnectionError:
            writer.close()

    async def main():
        for number in range(count):
            server = await asyncio.start_server(partial(answer, number), "127.0.0.1", 0)
            ports[number] = server.sockets[0].getsockname()[1]
        await asyncio.Event().wait()

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    asyncio.run(main())


@contextmanager
def sites(pages: list[bytes], count: int, noisy: bool) -> Iterator[tuple]:
    ports, polls = (multiprocessing.RawArray("i", count) for _ in range(2))
    server = multiprocessing.Process(target=serve, args=(pages, count, noisy, ports, polls))
    server.start()
    try:
        wait_until(lambda: ports[-1])
        yield ports, polls
    finally:
        server.kill()


def watch(pages: list[bytes], count: int, *, noisy: bool, budget: int, polls_each: int) -> Load:
    with TemporaryDirectory() as folder, sites(pages, count, noisy) as (ports, polls):
        location = str(Path(folder) / "store.db")
        with open_store(location) as store:
            for port in ports:
                add_site(store, f"http://127.0.0.1:{port}/", "site", OPTIONS | {"budget": budget})
        flags = [f"-ahosts={count}", "-sLOG_LEVEL=WARNING"]
        if budget > SiteOptions().budget:
            flags += ["-sDOWNLOAD_DELAY=0", "-sAUTOTHROTTLE_ENABLED=0"]
        with start_sentinel("crawl", "monitor", *flags, env={"SENTINEL_STORE": location}) as job:
            monitor = psutil.Process(job.popen.pid)
            monitor.cpu_affinity([min(os.sched_getaffinity(0))])
            monitor.rlimit(psutil.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
            wait_until(lambda: min(polls) >= WARM_UP_POLLS or job.popen.poll(), 3600)
            assert job.popen.poll() is None, job.stderr
            family = [monitor, *monitor.children()]
            before, cpu, began = sum(polls), cpu_seconds(family), time.monotonic()
            wait_until(lambda: sum(polls) >= before + polls_each * count, 3600)
            made = sum(polls) - before
            print(job.stderr[-1000:], end="", file=sys.stderr)
            return Load(
                poll_ms=1000 * (cpu_seconds(family) - cpu) / made,
                polls_a_second=made / (time.monotonic() - began),
                megabytes=sum(process.memory_info().rss for process in family) / 2**20,
                open_files=monitor.num_fds(),
            )


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def compare_polls() -> None:
    quickly = partial(watch, count=8, budget=400_000, polls_each=60)
    tiny, real = quickly([TINY], noisy=False).poll_ms, real_pages()
    print(f"a tiny page: {tiny:.1f} CPU ms a poll")
    for name, noisy in {"the same bytes": False, "a new token and clock": True}.items():
        cost = quickly(real, noisy=noisy).poll_ms
        print(f"{len(real)} pages of 100 KB, {name}: {cost:.1f} ms, {cost / tiny:.1f} times")


def watch_many(count: int) -> None:
    budget = SiteOptions().budget
    load = watch(real_pages(), count, noisy=True, budget=budget, polls_each=3)
    print(
        f"{count} sites: {load.poll_ms:.1f} CPU ms a poll, so their whole budget takes "
        f"{count * budget / 86_400 * load.poll_ms / 1000:.0%} of a core; "
        f"{load.polls_a_second:.0f} polls a second, {load.megabytes:.0f} MB with the readers, "
        f"{load.open_files} open files"
    )


if __name__ == "__main__":
    watch_many(int(sys.argv[1])) if sys.argv[1:] else compare_polls()
