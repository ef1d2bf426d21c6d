"""Rendering: `python -m benchmarks.rendering [PAGES]`, with the system's Chromium.

Crawls a JavaScript-only site on loopback, and follows the memory of the crawl and its browser.
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import psutil

from tests.support.processes import start_crawl
from tests.support.server import Hit, Reply, Server

SHELL = '<title>Notes</title><div id="app"></div><script src="/app.js"></script>'
SCRIPT = """fetch("/api" + location.pathname).then(answer => answer.text())
    .then(html => { app.innerHTML = html })"""
STRETCHES = 5


class Application:
    def __init__(self, pages: int) -> None:
        self.pages = pages
        self.rendered = 0

    def __call__(self, hit: Hit) -> Reply | str | None:
        if hit.path == "/app.js":
            return Reply(SCRIPT, headers={"Content-Type": "text/javascript"})
        if not hit.path.startswith("/api/"):
            return None if "." in hit.path else SHELL
        self.rendered += 1
        number = int(hit.path.removeprefix("/api/").removeprefix("note-") or 0)
        children = range(10 * number + 1, min(10 * number + 11, self.pages))
        links = "".join(f'<a href="/note-{child}">Note</a> ' for child in children)
        paragraphs = (
            f"<p>Paragraph {line} of note {number}, at length.</p>" for line in range(200)
        )
        return f"<article>{''.join(paragraphs)}</article>{links}"


def usage(root: psutil.Process) -> tuple[float, float]:
    """Megabytes, with shared pages counted once, and CPU seconds of a tree of processes."""
    memory = seconds = 0.0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                info = process.memory_full_info()
                memory += getattr(info, "pss", info.uss) / 2**20
                seconds += sum(process.cpu_times()[:4])
    return memory, seconds


def main(pages: int) -> None:
    application = Application(pages)
    samples: list[list[float]] = [[] for _ in range(STRETCHES)]
    cpu = 0.0
    with Server(application) as server, TemporaryDirectory() as folder:
        settings = {"SENTINEL_STORE": Path(folder, "store.db")}
        with start_crawl("site", url=server.url(), settings=settings) as crawl:
            root = psutil.Process(crawl.popen.pid)
            while crawl.popen.poll() is None:
                memory, seconds = usage(root)
                cpu = max(cpu, seconds)
                if 0 < application.rendered < pages:
                    samples[application.rendered * STRETCHES // pages].append(memory)
                time.sleep(2)
            crawl.wait()
    print(f"{application.rendered} pages rendered, {cpu / application.rendered:.2f} CPU s each")
    for index, stretch in enumerate(samples, 1):
        ratio = mean(stretch) / mean(samples[0])
        print(f"up to page {index * pages // STRETCHES}: {mean(stretch):.0f} MB ({ratio:.2f}x)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
