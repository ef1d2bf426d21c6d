"""How recording, review, export and pruning scale, and how well copies are grouped.

python -m benchmarks.findings [POSTS]
"""

import json
import lzma
import os
import random
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, finding_id
from sentinel.model.posts import Post
from sentinel.services.admin.prune import prune
from sentinel.services.findings.recording import record_findings
from sentinel.services.review.export import export_rows, write_jsonl
from sentinel.services.review.queue import queue
from sentinel.services.review.triage import View, count_findings, members
from sentinel.store import Store, open_store

START = datetime(2026, 1, 1, tzinfo=UTC)
DATA = Path(__file__).parents[2] / "shared" / "data"
BATCH = 500
COPIES = 20


def cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def make_post(number: int, text: str) -> Post:
    site = f"s{number // BATCH % 40}.example"
    first_seen = START + timedelta(seconds=number)
    return Post(id=f"{site}|{number}", site=site, text=text, first_seen=first_seen)


def record(store: Store, posts: Sequence[Post], scores: Sequence[float]) -> list[Finding]:
    findings = [
        Finding(
            id=finding_id(post.id, "topic", "fraud"),
            site=post.site,
            post=post.id,
            url=None,
            topic="fraud",
            score=score,
            excerpt=post.text,
            found_at=post.first_seen,
        )
        for post, score in zip(posts, scores, strict=True)
    ]
    record_findings(store, posts, findings, kind="topic", topics=None, new_posts=True)
    return findings


def fill(store: Store, size: int) -> float:
    """Store posts, a tenth of them with a finding, and return the time spent on recording those.

    A fifth of the findings are one advert that leads the queue, with scores that all differ,
    which is the worst case for paging. A third share 2,000 contacts.
    """
    rng = random.Random(1)

    def advert() -> tuple[str, float]:
        draw = rng.random()
        if draw < 0.2:
            return (
                "cheap discs of every kind, shipped today, ask for our full price list",
                1 - draw / 100,
            )
        contact = f" QQ {10**7 + rng.randrange(2000)}" if draw < 0.53 else ""
        return rng.randbytes(60).hex(" ", 3) + contact, rng.random()

    spent = 0.0
    for start in range(0, size, BATCH):
        texts, scores = zip(*(advert() for _ in range(BATCH // 10)), strict=True)
        posts = [make_post(start + n, text) for n, text in enumerate(texts)]
        store.put(posts + [make_post(start + n, "ordinary") for n in range(len(texts), BATCH)])
        spent += cpu_ms(partial(record, store, posts, scores))
    return spent


def measure(store: Store, size: int) -> dict[str, float]:
    recording = fill(store, size)
    largest = queue(store, View())[0].campaign
    pages: dict[str, Callable[[], object]] = {
        "queue, page 1": lambda: queue(store, View()),
        "queue, page 40": lambda: queue(store, View(), skip=39 * 50),
        "queue, one site": lambda: queue(store, View(site="s7.example")),
        "queue, one topic": lambda: queue(store, View(topic="fraud")),
        "count of open findings": lambda: count_findings(store, View()),
        "members of the largest campaign": lambda: members(store, largest),
    }
    times = {f"{name}, ms": min(cpu_ms(work) for _ in range(3)) for name, work in pages.items()}
    times["recording, ms a finding"] = recording / (size / 10)
    with Path(os.devnull).open("wb") as sink:
        for kind, count in {"posts": size, "findings": size / 10}.items():
            rows = export_rows(store, kind, Filters())
            spent = cpu_ms(partial(write_jsonl, rows, sink))
            times[f"export, ms a thousand {kind}"] = spent / count * 1000
    pruning = prune(store, START + timedelta(seconds=5000))
    times["pruning 5,000 posts, ms"] = cpu_ms(lambda: deque(pruning, 0))
    return times


def grouping(store: Store, name: str) -> str:
    """Copies of 200 real adverts, each with 3% of its characters replaced and a random tail."""
    path = next((DATA / name).glob("data.jsonl*"))
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        adverts = [row["text"][:1000] for row in map(json.loads, file) if row["label"]][:200]
    rng = random.Random(1)
    originals = [number for number in range(len(adverts)) for _ in range(COPIES)]
    rng.shuffle(originals)
    posts = []
    for number, original in enumerate(originals):
        text = adverts[original]
        changed = "".join(rng.choice(text) if rng.random() < 0.03 else sign for sign in text)
        posts.append(make_post(number, f"{changed} {rng.randbytes(2).hex()}"))
    campaigns = [finding.campaign for finding in record(store, posts, [1.0] * len(posts))]
    cells = Counter(zip(originals, campaigns, strict=True))
    together = sum(count * (count - 1) for count in cells.values())
    recall = together / (len(posts) * (COPIES - 1))
    largest = max(Counter(campaign for _, campaign in cells).values())
    return (
        f"{name}: {len(posts)} copies of {len(adverts)} adverts, {len(set(campaigns))} campaigns; "
        f"{recall:.3f} of pairs of copies together; at most {largest} adverts in one campaign"
    )


def main(size: int = 1_000_000) -> None:
    with TemporaryDirectory() as folder:
        for name in ("topic_fbs", "topic_trec06c", "topic_sms"):
            with open_store(f"{folder}/{name}.db") as store:
                print(grouping(store, name), flush=True)
        with open_store(f"{folder}/small.db") as one, open_store(f"{folder}/large.db") as other:
            small, large = measure(one, size // 10), measure(other, size)
    print(f"{'CPU time, by posts stored':40}{size // 10:>10}{size:>10}{'ratio':>8}")
    for name, spent in small.items():
        print(f"{name:40}{spent:10.2f}{large[name]:10.2f}{large[name] / spent:8.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
