"""How well the posts of 50 planted sellers are grouped, through the public commands.

python -m benchmarks.actors [SEED]...
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.processes import sentinel
from tests.support.sellers import TOPIC, pair_scores, planted

# Posts arrive in this many imports, as they would over several crawls.
ROUNDS = 4


def score(seed: int, folder: Path) -> tuple[float, float]:
    rows, env = planted(seed), {"SENTINEL_STORE": folder / f"{seed}.db"}
    topic, posts = folder / "sales.toml", folder / "posts.jsonl"
    topic.write_text(TOPIC, "utf-8")
    sentinel("topic", "add", "sales", topic, env=env)
    size = -(-len(rows) // ROUNDS)
    for start in range(0, len(rows), size):
        posts.write_text("\n".join(map(json.dumps, rows[start : start + size])))
        sentinel("import", posts, "--topic", "sales", env=env)
    findings = sentinel("export", "findings", env=env).rows
    return pair_scores(rows, {one["url"].rpartition("/")[2]: one["campaign"] for one in findings})


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for seed in map(int, sys.argv[1:] or range(1, 6)):
            precision, recall = score(seed, Path(scratch))
            print(f"seed {seed}: precision {precision:.3f}, recall {recall:.3f}", flush=True)
