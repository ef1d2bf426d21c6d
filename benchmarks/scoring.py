"""`sentinel score` against jieba and a dictionary: `python -m benchmarks.scoring [POSTS]`.

The posts are those of the recorded Chinese forums, varied so that no two are the same. The terms
are 10,000 words of jieba's dictionary: once rare ones, as a watch list's are, and once any.
The semantic filter runs on each post that has a term, so their share is printed too.
"""

import json
import sys
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path
from random import Random

from benchmarks.foldings import harmless_posts
from benchmarks.timing import measure
from tests.support.processes import program

TERMS = 10_000

PEER = """
import json, sys, jieba
jieba.setLogLevel("ERROR")
terms = set(open(sys.argv[1], encoding="utf-8").read().split())
for line in open(sys.argv[2], encoding="utf-8"):
    found = [word for word in jieba.cut(json.loads(line)["text"]) if word in terms]
    print(json.dumps({"score": len(set(found)), "terms": found}))
"""


def posts(count: int) -> list[str]:
    """Each is the start of one real post and the end of another."""
    texts = harmless_posts("discuz-*")
    random = Random(1)
    pairs = (random.sample(texts, 2) for _ in range(count))
    return [first[: len(first) // 2] + second[len(second) // 2 :] for first, second in pairs]


def word_lists() -> dict[str, list[str]]:
    entries = [
        line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines()
    ]
    entries.sort(key=lambda entry: -int(entry[1]))
    words = [word for word, *_ in entries if len(word) > 1]
    return {
        "rare words": Random(1).sample(words[len(words) // 4 :], TERMS),
        "words of any frequency": Random(1).sample(words, TERMS),
    }


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows, terms = folder / "posts.jsonl", folder / "terms.txt"
        output = folder / "output"
        run = partial(measure, store=folder / "store.db", output=output)
        lines = (json.dumps({"text": text}, ensure_ascii=False) for text in posts(count))
        rows.write_text("\n".join(lines), "utf-8")
        for label, words in word_lists().items():
            terms.write_text("\n".join(words), "utf-8")
            run(program("sentinel"), "topic", "add", "words", terms)
            ours = run(program("sentinel"), "score", "--topic", "words", rows).cpu_seconds
            matched = count - output.read_bytes().count(b'"terms":[]')
            peer = run(sys.executable, "-Wignore", "-c", PEER, terms, rows).cpu_seconds
            print(
                f"{count:,} posts, {TERMS:,} {label}, found in {matched / count:.0%}: "
                f"Sentinel {ours:.1f} CPU s, jieba {peer:.1f} s, {peer / ours:.1f} times less"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
