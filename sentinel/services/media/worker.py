"""The decoder's process: it answers each file's bytes with a reading, until its pipe closes."""

import os
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from multiprocessing.connection import Connection
from time import process_time

import msgspec

from sentinel.model.media import Reading
from sentinel.services.media.limits import MAX_MEMORY

# Pages and alerts come first.
NICENESS = 10


def serve(pipe: Connection, cpu_seconds: int) -> None:
    os.nice(NICENESS)
    # A core dump would put pixels on the disk.
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_DATA, MAX_MEMORY)
    try:
        read = _load()
    except Exception as error:  # noqa: BLE001
        pipe.send_bytes(repr(error).encode())
        return
    pipe.send_bytes(b"")
    with suppress(EOFError, ConnectionError):
        while True:
            body = pipe.recv_bytes()
            _limit(resource.RLIMIT_CPU, ceil(process_time()) + cpu_seconds)
            pipe.send_bytes(msgspec.json.encode(read(body)))


def _load() -> Callable[[bytes], Reading]:
    from sentinel.services.media.files import read_file
    from sentinel.services.media.recognition import warm_up

    warm_up()
    return read_file


def _limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
