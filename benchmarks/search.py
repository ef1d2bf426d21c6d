"""Times searches in a large embedded store: `python -m benchmarks.search [FILE]`.

A FILE that does not exist is first filled with a million posts, which takes some minutes.
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.corpus import START, fill, thread, vocabulary
from sentinel.model.filters import parse_filters
from sentinel.model.posts import Post
from sentinel.services.search import index_posts
from sentinel.services.search.searcher import Searcher
from sentinel.store import Store, open_store

POSTS = 1_000_000
GOAL_SECONDS = 0.3
FILTERS = {
    "none": {},
    "small site": {"site": "tiny.example.org"},
    "English": {"language": "en"},
    "Chinese": {"language": "zh"},
    "author": {"author": "user300"},
    "rare topic": {"topic": "piracy"},
    "old month": {"since": "2024-02-10", "until": "2024-03-10"},
    "several": {"site": "big.example.cn", "topic": "gambling", "until": "2025-06-30"},
}


def queries() -> dict[str, str]:
    english, chinese = vocabulary("en"), vocabulary("zh")
    return {
        "commonest word": english[0],
        "common words": "county city person",
        "rare word": english[20_000],
        "question": "what is the price of cheap software in the city",
        "common phrase": f'"{english[0]} {english[1]}"',
        "rare phrase of common words": f'"{" ".join(english[:6])}"',
        "that phrase and words": f'"{" ".join(english[:6])}" county city person',
        "30 common words": " ".join(english[:30]),
        "commonest character": chinese[0],
        "common Chinese words": "".join(chinese[5:8]),
        "Chinese question": "哪里可以买到便宜的盗版软件",
        "Chinese phrase": f'"{"".join(chinese[:4])}"',
        "two scripts": f"{english[0]} {chinese[0]} {english[1]} {chinese[1]}",
    }


def time_searches(store: Store) -> None:
    Searcher(store).search("price")  # Compiles the dictionary, if this is its first use.
    print(f"CPU ms for one search in {store.count(Post):,} posts")
    print(" " * 28, *(f"{name:>11}" for name in FILTERS))
    slowest = 0.0
    for name, query in queries().items():
        times = []
        for values in FILTERS.values():
            started = process_time()
            Searcher(store).search(query, parse_filters(**values))
            times.append(process_time() - started)
        print(f"{name:28}", *(f"{seconds * 1000:11.0f}" for seconds in times))
        slowest = max(slowest, *times)
    print(f"The slowest takes {slowest / GOAL_SECONDS:.2f} of the goal of {GOAL_SECONDS} s.")


def time_indexing(store: Store) -> None:
    random = Random(1)
    pages = [thread(random, number, START) for number in range(500)]
    times = []
    for write in (store.put, lambda posts: index_posts(store, posts)):
        started = process_time()
        for posts in pages:
            write(posts)
        times.append((process_time() - started) * 1000 / sum(map(len, pages)))
    print(f"Indexing takes {times[1]:.3f} ms a post, {times[1] / times[0]:.1f} times its storing.")


def main() -> None:
    with TemporaryDirectory() as folder:
        with open_store(f"{folder}/small.db") as store:
            time_indexing(store)
        path = Path(sys.argv[1] if len(sys.argv) > 1 else f"{folder}/large.db")
        is_new = not path.exists()
        with open_store(str(path)) as store:
            if is_new:
                fill(store, POSTS)
            time_searches(store)


if __name__ == "__main__":
    main()
