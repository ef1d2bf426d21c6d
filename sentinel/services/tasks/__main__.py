"""One run of one task, in a process of its own: `python -m sentinel.services.tasks ID ATTEMPT`."""

import signal
import sys

import psutil

from sentinel.process import tune_process
from sentinel.store import open_store

# Pages come first.
psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
tune_process()
# Ending by an exception removes the run's folder, and stops any crawl that it has started.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

from sentinel.services.tasks.kinds import perform

with open_store() as store:
    perform(store, sys.argv[1], int(sys.argv[2]))
