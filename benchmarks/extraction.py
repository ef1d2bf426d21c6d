"""`python -m benchmarks.extraction [PYTHON]`: the CPU time of `sentinel extract` and its peers.

PYTHON is an interpreter that has trafilatura, harvest-webforum and inscriptis 1.2; by default this
one. Each program is timed whole, start-up included, on the pages in ../shared/threads.
"""

import lzma
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PAGES = Path(__file__).parents[2] / "shared/threads"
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


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(python: str = sys.executable) -> None:
    for name, (peer, call) in PEERS.items():
        with TemporaryDirectory() as folder:
            rows = Path(folder, "pages.jsonl")
            rows.write_bytes(lzma.decompress((PAGES / f"{name}.jsonl.xz").read_bytes()))
            ours = cpu_seconds(Path(sys.executable).with_name("sentinel"), "extract", rows)
            theirs = cpu_seconds(python, "-c", PEER_SCRIPT.format(peer=peer, call=call), rows)
        print(f"{name}: Sentinel {ours:.1f} s, {peer} {theirs:.1f} s: {theirs / ours:.1f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
