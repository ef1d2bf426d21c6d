"""A forum and one ten times its size: `python -m benchmarks.scale [THREADS]`, by default 10,000.

Each is generated, crawled, given the same 50 changes and crawled again.
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.timing import measure_crawl
from sentinel.model.posts import Post
from sentinel.store import open_store
from tests.support.forums import PRESETS, Forum
from tests.support.server import Server

NEW_THREADS, REPLIES = 15, 35


def crawl_twice(threads: int, store: Path) -> dict[str, float]:
    forum = Forum(PRESETS["explicit"], threads=threads, boards=5)
    with Server(forum) as server:
        url = server.url(forum.form.base)
        first, pages = measure_crawl(store, "forum", url=url), len(server.hits)
        forum.advance(days=1)
        for _ in range(NEW_THREADS):
            forum.add_thread()
        for thread in Random(0).sample(forum.readable(unlisted=False), REPLIES):
            forum.reply(thread)
        update = measure_crawl(store, "forum", url=url)
    with open_store(str(store)) as opened:
        stored = opened.count(Post)
    return {
        "share of posts stored": stored / sum(len(t.posts) for t in forum.readable()),
        "first crawl, requests": pages,
        "first crawl, CPU ms a page": 1000 * first.cpu_seconds / pages,
        "first crawl, peak MB": first.megabytes,
        "update, requests": len(server.hits) - pages,
        "update, CPU s": update.cpu_seconds,
        "store, MB": store.stat().st_size / 2**20,
    }


def main(threads: int = 10_000) -> None:
    with TemporaryDirectory() as folder:
        small, large = (crawl_twice(n, Path(folder, f"{n}.db")) for n in (threads, 10 * threads))
    print(f"{'Threads':28}{threads:12}{10 * threads:12}   ratio")
    for name, value in small.items():
        print(f"{name:28}{value:12.3f}{large[name]:12.3f}{large[name] / value:8.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
