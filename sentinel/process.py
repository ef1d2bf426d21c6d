"""Settings of the interpreter for a process that does nothing but Sentinel's work."""

import atexit
import gc
import os
from functools import cache


@cache
def tune_process() -> None:
    """Call it early: before numpy is imported."""
    # A page or a post makes thousands of short-lived objects for the collector to examine.
    gc.set_threshold(50_000)
    # Else the interpreter ends by searching everything for cycles.
    atexit.register(gc.freeze)
    # The arrays are small, and idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
