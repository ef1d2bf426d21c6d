"""The share of a crawl's CPU time that goes to contacts and actors.

python -m benchmarks.contacts FORUM    (a folder of ../shared/forums)
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

from benchmarks.timing import FULL_SPEED
from sentinel.cli import main
from sentinel.services.actors import upkeep
from sentinel.services.contacts import index
from tests.support.processes import free_port, wait_until

spent: dict[str, float] = {}
inside = threading.local()


def timed(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        if getattr(inside, "timing", False):
            return work(*args)
        inside.timing, start = True, time.thread_time()
        try:
            return work(*args)
        finally:
            inside.timing = False
            spent[name] = spent.get(name, 0) + time.thread_time() - start

    return run


def answers(url: str) -> bool:
    with suppress(OSError), urlopen(url):
        return True
    return False


if __name__ == "__main__":
    # Before the crawl's modules import them by name.
    for module, name in ((index, "index_contacts"), (index, "post_contacts"), (upkeep, "upkeep")):
        setattr(module, name, timed(name, getattr(module, name)))
    port, forum = free_port(), Path(sys.argv[1]).resolve()
    url = f"http://127.0.0.1:{port}{json.loads((forum / 'site.json').read_text())['start']}"
    replay = [
        sys.executable,
        str(forum.parents[1] / "tools/replay.py"),
        str(forum),
        f"--port={port}",
    ]
    with TemporaryDirectory() as folder, subprocess.Popen(replay) as server:
        try:
            wait_until(lambda: answers(url))
            os.environ["SENTINEL_STORE"] = str(Path(folder, "store.db"))
            settings = [f"-s{setting}" for setting in (*FULL_SPEED, "LOG_LEVEL=ERROR")]
            with suppress(SystemExit):
                main(["crawl", "forum", f"-aurl={url}", *settings])
        finally:
            server.terminate()
    total, ours = time.process_time(), sum(spent.values())
    parts = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in spent.items())
    print(f"{forum.name}: {parts}, of {total:.2f} s: {ours / (total - ours):.1%} more")
