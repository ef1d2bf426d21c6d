"""What a command costs, start-up included."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.processes import ROOT, program

SHARED = ROOT.parent / "shared"
FULL_SPEED = ["DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0", "CONCURRENT_REQUESTS_PER_DOMAIN=16"]


@dataclass
class Cost:
    cpu_seconds: float
    megabytes: float


def measure(
    *command: object,
    store: Path | None = None,
    cwd: Path | None = None,
    output: Path = Path(os.devnull),
) -> Cost:
    env = os.environ | ({"SENTINEL_STORE": str(store)} if store else {})
    with output.open("wb") as stdout:
        child = psutil.Popen(list(map(str, command)), env=env, cwd=cwd, stdout=stdout)
    # The peak that wait4 reports would start from this process's own.
    peak = 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.05)
    _, status, usage = ended
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, peak / 2**20)


def measure_crawl(store: Path, spider: str, **arguments: object) -> Cost:
    flags = [f"-a{name}={value}" for name, value in arguments.items()]
    flags += [f"-s{setting}" for setting in (*FULL_SPEED, "LOG_LEVEL=ERROR")]
    return measure(program("sentinel"), "crawl", spider, *flags, store=store)
