"""First crawls of the recorded forums, beside stock Scrapy: `python -m benchmarks.crawl`.

The stock spider only follows links. Sentinel also extracts, scores and stores.
"""

import json
import os
import subprocess
import sys
from compileall import compile_dir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import SHARED
from tests.support.processes import ROOT


def run_tool(name: str, forum: Path) -> Any:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # Inside the checkout, the stock spider would get Sentinel's settings.
    with TemporaryDirectory() as elsewhere:
        command = [sys.executable, SHARED / "tools" / name, forum]
        output = subprocess.check_output(command, cwd=elsewhere, env=os.environ | {"PATH": path})
    return json.loads(output)


def main() -> None:
    # An installed Sentinel has its bytecode, as Scrapy does.
    for folder in ("sentinel", "spiders", "pipelines", "middlewares"):
        compile_dir(ROOT / folder, quiet=1)
    ours = theirs = 0.0
    for forum in sorted(filter(Path.is_dir, (SHARED / "forums").iterdir())):
        score, stock = run_tool("score_crawl.py", forum), run_tool("stock_crawl.py", forum)
        print(forum.name, json.dumps(score | {"stock": stock}), flush=True)
        ours += score["first"]["cpu_seconds"]
        theirs += stock["cpu_seconds"]
    print(f"Sentinel {ours:.1f} s, stock Scrapy {theirs:.1f} s: {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
