"""Builds a large store of generated posts: `python -m benchmarks.corpus FILE [POSTS]`.

Words follow Zipf's law. They are the dictionary's, so that queries can be translated.
"""

import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache
from gzip import open as open_gzip
from itertools import accumulate
from random import Random

from sentinel.analysis.translation.entries import cedict_entries
from sentinel.model.findings import Finding, finding_id
from sentinel.model.posts import Post
from sentinel.services.findings.recording import record_findings
from sentinel.services.search import index_posts
from sentinel.services.search.dictionaries import sources
from sentinel.store import Store, open_store

START = datetime(2024, 1, 1, tzinfo=UTC)
PERIOD = timedelta(days=3 * 365)
THREAD_POSTS = 10
BATCH_POSTS = 5000
VOCABULARY = 30_000
# Each site's language and share of the threads.
SITES = {
    "big.example.com": ("en", 40),
    "small.example.uk": ("en", 9),
    "tiny.example.org": ("en", 1),
    "big.example.cn": ("zh", 40),
    "small.example.tw": ("zh", 10),
}
# The share of the posts with a finding for each topic.
TOPICS = {"gambling": 0.02, "piracy": 0.002}


@cache
def vocabulary(language: str) -> list[str]:
    """Words, the commonest first."""
    with open_gzip(sources()["zh"].path, "rt", encoding="utf-8") as lines:
        entries = list(cedict_entries(lines))
    if language == "en":
        words = (word for entry in entries for word in " ".join(entry.definitions).lower().split())
        counts = Counter(word for word in words if word.isascii() and word.isalpha())
        return [word for word, _ in counts.most_common(VOCABULARY)]
    characters = Counter("".join(entry.word for entry in entries))
    pairs = {entry.word for entry in entries if len(entry.word) == 2}
    ranked = sorted(pairs, key=lambda word: (-characters[word[0]] * characters[word[1]], word))
    return [*"的是了在有", *ranked[:VOCABULARY]]


@cache
def _zipf(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


def sentence(random: Random, language: str, length: int) -> str:
    words = vocabulary(language)
    chosen = random.choices(words, cum_weights=_zipf(len(words)), k=length)
    return " ".join(chosen) + ". " if language == "en" else "".join(chosen) + "。"


def thread(random: Random, number: int, moment: datetime) -> list[Post]:
    [site] = random.choices(list(SITES), [share for _, share in SITES.values()])
    language = SITES[site][0]
    title = sentence(random, language, 5)
    return [
        Post(
            id=f"{site}|{number}|{position}",
            site=site,
            url=f"https://{site}/thread-{number}.html#post{position}",
            page=f"{site}|{number}",
            thread_id=str(number),
            title=title,
            reply=position > 0,
            author=f"user{int(random.paretovariate(0.3)) % 50_000}",
            posted_at=moment + timedelta(minutes=position),
            text="".join(sentence(random, language, 12) for _ in range(random.randint(1, 5))),
            language=language,
            first_seen=moment + timedelta(hours=1),
        )
        for position in range(THREAD_POSTS)
    ]


def findings(random: Random, posts: list[Post]) -> list[Finding]:
    return [
        Finding(
            id=finding_id(post.id, "topic", topic),
            site=post.site,
            post=post.id,
            url=post.url,
            topic=topic,
            score=round(random.uniform(0.5, 1), 3),
            excerpt=post.text[:200],
            found_at=post.first_seen,
        )
        for post in posts
        for topic, share in TOPICS.items()
        if random.random() < share
    ]


def fill(store: Store, size: int) -> None:
    """Store and index `size` posts, the same ones every time."""
    random = Random(1)
    threads = size // THREAD_POSTS
    step = BATCH_POSTS // THREAD_POSTS
    for first in range(0, threads, step):
        numbers = range(first, min(first + step, threads))
        posts = [
            post for n in numbers for post in thread(random, n, START + PERIOD * (n / threads))
        ]
        with store.batch():
            found = findings(random, posts)
            record_findings(
                store, posts, found, kind="topic", topics=None, alert=False, new_posts=True
            )
            index_posts(store, posts)
            store.put(posts)


if __name__ == "__main__":
    with open_store(sys.argv[1]) as target:
        fill(target, int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
