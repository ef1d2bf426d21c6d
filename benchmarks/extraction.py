"""`python -m benchmarks.extraction [PYTHON]`: the CPU time of `sentinel extract` and its peers.

PYTHON is an interpreter that has trafilatura, harvest-webforum and inscriptis 1.2; by default this
one. Each program is timed whole, start-up included, on the pages in ../shared/threads.
"""

import lzma
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import SHARED, measure
from tests.support.processes import program

PAGES = SHARED / "threads"
PEERS = {
    "web-forum-52": ("harvest", "harvest.extract_data(row['html'], row['url'])"),
    "wcxb": ("trafilatura", "trafilatura.extract(row['html'], url=row['url'])"),
}
PEER_SCRIPT = """
import contextlib, json, sys, {peer}
for row in map(json.loads, open(sys.argv[1], encoding="utf-8", newline="\\n")):
    with contextlib.suppress(Exception):
        {call}
"""


def main(python: str = sys.executable) -> None:
    for name, (peer, call) in PEERS.items():
        with TemporaryDirectory() as folder:
            rows = Path(folder, "pages.jsonl")
            rows.write_bytes(lzma.decompress((PAGES / f"{name}.jsonl.xz").read_bytes()))
            ours = measure(program("sentinel"), "extract", rows).cpu_seconds
            script = PEER_SCRIPT.format(peer=peer, call=call)
            theirs = measure(python, "-c", script, rows).cpu_seconds
        print(f"{name}: Sentinel {ours:.1f} s, {peer} {theirs:.1f} s: {theirs / ours:.1f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
