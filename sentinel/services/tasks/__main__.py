"""One run of one task, in a process of its own: `python -m sentinel.services.tasks ID ATTEMPT`."""

import signal
import sys

import psutil

from sentinel.process import tune_process
from sentinel.store import open_store


def main(task_id: str, attempt: str) -> None:
    # Pages come first.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
    tune_process()
    # Ending by an exception removes the run's folder, and stops any crawl that it has started.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # It loads NumPy, which must come after the tuning.
    from sentinel.services.tasks.kinds import perform

    with open_store() as store:
        perform(store, task_id, int(attempt))


if __name__ == "__main__":
    main(*sys.argv[1:])
