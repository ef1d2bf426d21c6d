"""The shipped topics on real texts: `python -m benchmarks.meaning`.

Prints the share of harmless texts that any topic flags, and the share of illicit text messages
that their own topic flags.
"""

import json
import lzma
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sentinel.model.topics import Topic
from sentinel.services.topics.catalog import load_topics
from sentinel.services.topics.scoring import Scorer
from sentinel.store import open_store

SHARED = Path("../shared")
TOPIC_OF = {"gambling": "gambling", "fraud": "fraud", "fake_documents": "fraud", "loan": "lending"}


def forum_posts() -> set[str]:
    return {
        post["text"]
        for truth in SHARED.glob("forums/*/*.truth.json.xz")
        for thread in json.loads(lzma.decompress(truth.read_bytes()))["threads"]
        for post in thread["posts"]
    }


def rows(name: str) -> list[dict[str, Any]]:
    path = next((SHARED / "data" / name).glob("data.jsonl*"))
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def report(label: str, topics: Sequence[Topic], texts: Collection[str]) -> None:
    scorer = Scorer(topics)
    flagged = sum(scorer.assess(text).flagged for text in texts)
    print(f"{label:32} {flagged:5} of {len(texts):5}  {flagged / len(texts):7.2%}")


def main() -> None:
    with TemporaryDirectory() as folder, open_store(f"{folder}/store.db") as store:
        topics = load_topics(store)
    report("false flags, forums", topics, forum_posts())
    for name in ("topic_fbs", "topic_trec06c", "topic_youtube", "topic_sms"):
        report(f"false flags, {name}", topics, [r["text"] for r in rows(name) if not r["label"]])
    messages = rows("topic_fbs")
    for category, name in TOPIC_OF.items():
        texts = [row["text"] for row in messages if row["category"] == category]
        report(f"recall, {category}", [topic for topic in topics if topic.name == name], texts)


if __name__ == "__main__":
    main()
