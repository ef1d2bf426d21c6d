"""How learning generalises: `python -m benchmarks.forms [FIRST_SEED] [COUNT]`.

Crawls generated forums of mixed forms, and names the seeds of those that are not collected whole.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.errors import SentinelError
from sentinel.store import open_store
from tests.support.forums import Forum, compare
from tests.support.forums.mixing import mixed_form
from tests.support.offline import Offline


def shortfall(seed: int) -> str | None:
    forum = Forum(mixed_form(seed), seed=seed)
    with TemporaryDirectory() as folder, open_store(str(Path(folder, "store.db"))) as store:
        try:
            crawl = Offline(store, forum, forum.form.base).run()
        except SentinelError as error:
            return str(error)
        score = compare(forum, crawl.rows(), unlisted=crawl.site.layout.strategy == "ids")
    figures = {name: getattr(score, name) for name in ("recall", "precision", "authors", "times")}
    if min(figures.values()) >= 0.99 and not forum.served["action"]:
        return None
    listed = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
    return f"{listed}, {forum.served['action']} actions; {crawl.site.layout}"


def main(first: int = 0, count: int = 200) -> None:
    short = 0
    for seed in range(first, first + count):
        if found := shortfall(seed):
            short += 1
            print(f"{seed}: {found}", flush=True)
    print(f"{count - short} of {count} forums were collected whole")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
