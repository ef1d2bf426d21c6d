"""The other commands, on inputs of two sizes: `python -m benchmarks.commands [POSTS]`.

A command whose time grows no faster than its work has a ratio of at most 10.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.corpus import sentence, vocabulary
from benchmarks.timing import Cost, measure, measure_crawl
from tests.support.processes import program
from tests.support.server import Hit, Server
from tests.support.small_web import LOOPBACK, SearchEngine, SubjectWeb, page

ADVERT = "Online casino bonus: deposit $10 and bet on baccarat today, add QQ {}. "
ADVERT_SHARE = 0.05


def prose(seed: int, language: str = "en", sentences: int = 3) -> str:
    random = Random(seed)
    return "".join(sentence(random, language, 12) for _ in range(sentences))


def post(number: int, size: int) -> dict[str, Any]:
    is_advert = Random(number).random() < ADVERT_SHARE
    advert = ADVERT.format(10**7 + number % (size // 100)) * is_advert
    text = advert + prose(number, "zh" if number % 2 else "en")
    return {"id": number, "text": text, "label": int(is_advert)}


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def analyst_commands(size: int, folder: Path) -> Iterator[tuple[str, Cost]]:
    posts = write_rows(folder / "posts.jsonl", (post(n, size) for n in range(size)))
    labelled = write_rows(folder / "labelled.jsonl", (post(n, size) for n in range(size // 10)))
    (folder / "words.txt").write_text("\n".join(vocabulary("en")[5000:5200]))
    for command in (
        f"import {posts.name}",
        "export posts -o posts.csv",
        "export findings -o findings.csv",
        "review",
        "search casino bonus",
        "evidence -o case",
        "topic add words words.txt",
        "rescore words",
        f"topic learn adverts {labelled.name}",
        "store copy posts.db copy.db",
        "prune --older-than 1s",
    ):
        arguments = program("sentinel"), *command.split()
        yield command, measure(*arguments, store=folder / "posts.db", cwd=folder)


def site_crawls(size: int, folder: Path) -> Iterator[tuple[str, Cost]]:
    def handler(hit: Hit) -> str | None:
        if "." in hit.path:
            return None
        number = int(hit.path.strip("/") or 0)
        children = range(10 * number + 1, min(10 * number + 11, size))
        return page(prose(number, sentences=20), links=[(f"/{n}", "More") for n in children])

    with Server(handler) as server:
        store = folder / "site.db"
        yield "crawl site", measure_crawl(store, "site", url=server.url())
        yield "crawl site, all again", measure_crawl(store, "site", url=server.url(), revisit="all")


def similar_crawl(size: int, folder: Path) -> Iterator[tuple[str, Cost]]:
    texts = {name: (prose(n, name, 20) for n in count()) for name in ("en", "zh")}
    with ExitStack() as stack:
        web = SubjectWeb(
            lambda pages, host: stack.enter_context(Server(pages, host)), texts, hosts=20, pages=100
        )
        start = next(iter(web.subject))
        cost = measure_crawl(folder / "similar.db", "similar", url=start, budget=size)
        yield "crawl similar", cost


def copies_crawl(size: int, folder: Path) -> Iterator[tuple[str, Cost]]:
    engine, store = SearchEngine(), folder / "copies.db"
    works = {f"/{n}": prose(n, sentences=10) for n in range(size)}
    (folder / "works").mkdir()
    with Server(engine) as search, Server({key: page(text) for key, text in works.items()}) as web:
        for key, text in works.items():
            (folder / f"works{key}.txt").write_text(text)
            engine.index(web.url(key), text)
        os.environ["SENTINEL_SEARXNG_URL"] = search.url()
        yield "work add", measure(program("sentinel"), "work", "add", folder / "works", store=store)
        yield "crawl copies", measure_crawl(store, "copies")


def costs(posts: int) -> dict[str, Cost]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        return {
            **dict(analyst_commands(posts, folder)),
            **dict(site_crawls(posts // 20, folder)),
            **dict(similar_crawl(posts // 100, folder)),
            **dict(copies_crawl(posts // 1000, folder)),
        }


def main(posts: int = 10_000) -> None:
    os.environ |= LOOPBACK
    small, large = costs(posts), costs(10 * posts)
    print(f"{'':36}   CPU s  10 times   ratio  peak MB")
    for name, cost in large.items():
        before, after = small[name].cpu_seconds, cost.cpu_seconds
        print(f"{name:36}{before:8.1f}{after:10.1f}{after / before:8.1f}{cost.megabytes:9.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
