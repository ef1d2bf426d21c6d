"""Similar sites: `python -m benchmarks.similar`, on loopback webs of real text from ../shared.

Counts the on-topic pages that `scrapy crawl similar` returns, against all that breadth-first
search reaches with as many requests.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.copies import shared_rows
from tests.support.processes import crawl
from tests.support.server import Server
from tests.support.small_web import LOOPBACK, SubjectWeb

SUBJECTS = 7
BUDGET = 120


def pages_of(pieces: list[str], size: int) -> Iterator[str]:
    random = Random(0)
    while True:
        yield " ".join(random.sample(pieces, size))


def chinese_messages() -> dict[str, Iterator[str]]:
    """A subject is a category of text messages."""
    by_category = defaultdict(list)
    for row in shared_rows("topic_fbs"):
        by_category[row["category"]].append(row["text"])
    return {category: pages_of(texts, 4) for category, texts in sorted(by_category.items())}


def english_documents() -> dict[str, Iterator[str]]:
    """A subject is one long document."""
    documents = sorted({row["text"] for row in shared_rows("reuse_pan")}, key=len)[-SUBJECTS:]
    return {str(n): pages_of(document.split(". "), 8) for n, document in enumerate(documents)}


def measure(name: str, texts: dict[str, Iterator[str]], folder: Path) -> None:
    found = reached = 0
    with ExitStack() as stack:
        web = SubjectWeb(
            lambda pages, host: stack.enter_context(Server(pages, host)), texts, hosts=28, pages=40
        )
        for subject in texts:
            starts = [url for url in web.subject if web.subject[url] == subject][10::60][:2]
            before, output = web.requests, folder / "pages.jsonl"
            crawl(
                "similar",
                url=",".join(starts),
                count=BUDGET,
                budget=BUDGET,
                settings=LOOPBACK,
                flags=["-O", output],
                env={"SENTINEL_STORE": folder / "store.db"},
            )
            requests = web.requests - before
            rows = map(json.loads, output.read_text().splitlines())
            urls = [row["url"] for row in sorted(rows, key=lambda row: -row["score"])]
            best, plain = (
                sum(web.subject[url] == subject for url in pages)
                for pages in (urls, web.breadth_first(starts, requests))
            )
            top = sum(web.subject[url] == subject for url in urls[:20])
            print(
                f"{name}, {subject}: {best} against {plain} in {requests} requests; "
                f"{top} of the best 20"
            )
            found, reached = found + best, reached + plain
    print(f"{name}: {found / reached:.2f} times as many on-topic pages as breadth-first")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure("Chinese", chinese_messages(), Path(scratch))
        measure("English", english_documents(), Path(scratch))
