"""A reader's process: it answers pickled calls on its standard streams until they close."""

import copyreg
import os
import pickle
import signal
import sys
from struct import Struct
from traceback import format_exc
from typing import BinaryIO

from sentinel.errors import SiteTrouble
from sentinel.process import tune_process

LENGTH = Struct("!Q")


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


def serve(calls: BinaryIO, answers: BinaryIO, cpu_seconds: float) -> None:
    """Each answer is a result and None, or an error's traceback and its summary."""
    while header := calls.read(LENGTH.size):
        work, args = pickle.loads(calls.read(*LENGTH.unpack(header)))
        # Nothing handles this signal, so it ends the process even inside a C library.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        try:
            answer = framed((work(*args), None))
        except Exception as error:  # noqa: BLE001
            answer = framed((format_exc(), repr(error)))
        signal.setitimer(signal.ITIMER_PROF, 0)
        answers.write(answer)
        answers.flush()


def main() -> None:
    tune_process()
    copyreg.pickle(SiteTrouble, lambda trouble: (SiteTrouble, (trouble.health, str(trouble))))
    # systemd signals the whole group, and the job still needs its last pages read.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # If the job is killed, there is nothing to say and nobody to say it to.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(sys.stdin.buffer, answers, float(sys.argv[1]))


if __name__ == "__main__":
    main()
