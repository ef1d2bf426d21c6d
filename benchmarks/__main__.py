"""`python -m benchmarks` runs Sentinel beside its peers, and on inputs of two sizes.

It takes about an hour on two cores. `python -m benchmarks.NAME` runs one benchmark.
"""

import subprocess
import sys

for name in ("crawl", "extraction", "scoring", "scale", "polls", "commands"):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
