"""Copies: `python -m benchmarks.copies [web] [index]`, on real text from ../shared.

web: precision, recall and queries of `scrapy crawl copies` on a loopback web with planted copies.
index: the cost of checking a post against 10,000 works, over that against ten.
"""

import json
import lzma
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby, islice, pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sentinel.analysis.reuse.phrases import chunk_pairs
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.services.copies.check import check_copies
from sentinel.services.copies.works import add_work, publish_works
from sentinel.store import open_store
from tests.support.processes import ROOT, crawl
from tests.support.server import Server
from tests.support.small_web import LOOPBACK, SearchEngine, disguises, page

WORKS = 12
WORK_PASSAGES = 3
MIRRORS = 25
HOSTS = 8
WORK_WORDS = 300


def shared_rows(name: str) -> list[dict]:
    path = next((ROOT.parent / "shared/data" / name).glob("data.jsonl*"))
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def articles(language: str) -> list[list[str]]:
    """The passages of each article that has more of them than a work takes."""
    rows = shared_rows("retrieval_jaquad" if language == "ja" else "retrieval_xquad")
    rows = [row for row in rows if row["lang"] == language]
    groups = groupby(rows, lambda row: str(row["id"]).rpartition("-")[0])
    found = [[row["text"] for row in group] for _, group in groups]
    return [passages for passages in found if len(passages) > WORK_PASSAGES]


def web(language: str, folder: Path) -> None:
    engine, planted, pairs = SearchEngine(), {}, 0
    store_path = folder / f"{language}.db"
    all_articles = articles(language)
    filler = [passages[0] for passages in all_articles[WORKS : WORKS + 8]]
    with ExitStack() as stack, open_store(str(store_path)) as store:
        hosts = [stack.enter_context(Server({}, f"127.0.0.{2 + n}")) for n in range(HOSTS)]
        searxng = stack.enter_context(Server(engine))
        for number, passages in enumerate(all_articles[:WORKS]):
            text, rest = "\n".join(passages[:WORK_PASSAGES]), passages[WORK_PASSAGES:]
            add_work(store, str(number), text)
            pairs += chunk_pairs(text, language)
            copies = disguises(text, language, filler)
            if number == 0:
                copies |= {f"mirror {n}": [text] for n in range(MIRRORS)}
            # The rest of the article has the same subject, and here quotes some ten words.
            size = 60 if language == "en" else 18
            decoys = {
                f"decoy {start}": [*rest, text[start : start + size]]
                for start in range(0, len(text), len(text) // 20)
            }
            for n, (kind, paragraphs) in enumerate((decoys | copies).items()):
                host, path = hosts[n % HOSTS], f"/{number}/{n}"
                host.handler[path] = page(*paragraphs)
                engine.index(host.url(path), " ".join(paragraphs))
                if kind in copies:
                    planted[str(number), host.url(path)] = kind
        publish_works(store)
        output = folder / f"{language}.jsonl"
        settings = {"SENTINEL_SEARXNG_URL": searxng.url(), **LOOPBACK}
        env = {"SENTINEL_STORE": store_path}
        crawl("copies", settings=settings, flags=["-O", output], env=env, timeout=900)
    found = {(row["work"], row["url"]) for row in map(json.loads, output.read_text().splitlines())}
    right = len(found & planted.keys())
    fetched = sum(hit.path != "/robots.txt" for host in hosts for hit in host.hits)
    missed = Counter(kind for copy, kind in planted.items() if copy not in found)
    print(
        f"{language}: precision {right / len(found):.3f}, recall {right / len(planted):.3f} "
        f"of {len(planted)} copies, {fetched - right} other pages fetched; "
        f"{len(searxng.hits)} queries for {pairs} chunk pairs ({len(searxng.hits) / pairs:.3f}); "
        f"missed {dict(missed)}"
    )


def generated_works() -> Iterator[str]:
    """Texts in which each word follows the last as in real ones, so that phrases recur."""
    words = " ".join(sorted({row["text"] for row in shared_rows("reuse_pan")})).split()
    following = defaultdict(list)
    for word, after in pairwise([*words, words[0]]):
        following[word].append(after)
    random = Random(0)
    while True:
        work = [random.choice(words)]
        while len(work) < WORK_WORDS:
            work.append(random.choice(following[work[-1]]))
        yield " ".join(work)


def index(folder: Path) -> None:
    works = list(islice(generated_works(), 10_000))
    texts = [
        row["text"] for name in ("retrieval_xquad", "topic_youtube") for row in shared_rows(name)
    ]
    posts = [
        Post(id=str(number), site="example.org", text=text, first_seen=utc_now())
        for number, text in enumerate(filter(str.isascii, texts))
    ]
    costs = []
    for count in (10, 10_000):
        with open_store(str(folder / f"{count}.db")) as store:
            with store.batch():
                for number, text in enumerate(works[:count]):
                    add_work(store, str(number), text)
            publish_works(store)
            started = time.process_time()
            check_copies(store, posts[:1])
            loaded = time.process_time()
            for start in range(0, len(posts), 10):
                check_copies(store, posts[start : start + 10])
            costs.append((time.process_time() - loaded) / len(posts))
        print(
            f"{count} works of {WORK_WORDS} words: index loaded in {loaded - started:.2f} s, "
            f"{costs[-1] * 1e6:.0f} µs for each of {len(posts)} posts"
        )
    print(f"10,000 works cost {costs[1] / costs[0]:.2f} times as much as ten")


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["web", "index"]
    with TemporaryDirectory() as scratch:
        if "web" in wanted:
            for code in ("en", "zh", "ja"):
                web(code, Path(scratch))
        if "index" in wanted:
            index(Path(scratch))
