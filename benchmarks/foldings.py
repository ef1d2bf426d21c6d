"""What seeing through disguises finds in harmless posts: `python -m benchmarks.foldings`.

The terms are the shipped topics'. Each hit that is spelt unlike its term is printed, to be read.
"""

import json
import lzma
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.analysis.matching import Matcher
from sentinel.services.topics.catalog import load_topics
from sentinel.store import open_store
from sentinel.text.normalise import normalise

FORUMS = Path("../shared/forums")


def harmless_posts(forums: str = "*") -> list[str]:
    return [
        post["text"]
        for truth in sorted(FORUMS.glob(f"{forums}/day1.truth.json.xz"))
        for thread in json.loads(lzma.decompress(truth.read_bytes()))["threads"]
        for post in thread["posts"]
    ]


def shipped_phrases() -> set[str]:
    with TemporaryDirectory() as folder, open_store(f"{folder}/store.db") as store:
        return {phrase for topic in load_topics(store) for phrase, _ in topic.phrases()}


def folding(written: str, phrase: str) -> str:
    if written == phrase:
        return "none"
    if list(filter(str.isalnum, written)) == list(filter(str.isalnum, phrase)):
        return "gaps"
    if not phrase.isascii():
        return "sound"
    return "inflection" if written.replace(" ", "").isalpha() and written.isascii() else "letters"


def main() -> None:
    phrases, posts = shipped_phrases(), harmless_posts()
    matcher = Matcher(phrases)
    hits = Counter(
        (folding(text[start:end], normalise(phrase)), phrase, text[start:end])
        for text in map(normalise, posts)
        for phrase, start, end in matcher.find(text)
    )
    print(f"{len(phrases):,} phrases in {len(posts):,} posts")
    for kind in ("none", "inflection", "gaps", "letters", "sound"):
        own = {(phrase, written): n for (k, phrase, written), n in hits.items() if k == kind}
        print(f"Folding {kind}: {sum(own.values()):,} hits")
        if kind not in ("none", "inflection"):
            print(
                *(f"  {written!r} for {phrase}: {n}" for (phrase, written), n in own.items()),
                sep="\n",
            )


if __name__ == "__main__":
    main()
