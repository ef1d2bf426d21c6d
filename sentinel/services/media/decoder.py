"""Has files decoded in a process of their own, so that a bomb or a crash costs one file."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from multiprocessing import Pipe
from threading import Lock
from typing import Self

import msgspec

from sentinel.errors import InputError
from sentinel.model.media import Reading
from sentinel.services.media.limits import MAX_CPU_SECONDS, MAX_WAIT_SECONDS

LIBRARIES = ("PIL", "onnxruntime", "pypdfium2", "rapidocr", "zxingcpp")
INSTALL_HINT = "Install the extra with `pip install 'scrapy-sentinel-watch[media]'`"
# The rest of the environment may hold passwords.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "LANG")
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"),
    "ORT_DISABLE_TELEMETRY": "1",
}
LONGEST_ANSWER = 2**22


class DecoderError(InputError):
    """No file at all can be read on this machine."""


def is_installed() -> bool:
    return all(map(find_spec, LIBRARIES))


def require_installed() -> None:
    if not is_installed():
        raise DecoderError(f"media=read needs libraries that are not installed. {INSTALL_HINT}")


class Decoder:
    """Reads one file at a time, and blocks meanwhile. Its process starts with the first."""

    def __init__(self, cpu_seconds: int = MAX_CPU_SECONDS) -> None:
        self._cpu_seconds = cpu_seconds
        self._turn = Lock()
        self._is_closed = False
        self.process: subprocess.Popen[bytes] | None = None

    def read(self, body: bytes) -> Reading:
        """What keeps one file from being read is its `problem`, and no error."""
        with self._turn:
            if self.process is None or self.process.poll() is not None:
                self._start()
            try:
                self._pipe.send_bytes(body)
                reading = msgspec.json.decode(self._answer(), type=Reading)
            except TimeoutError:
                self._stop()
                reading = Reading(problem=f"it was not read within {MAX_WAIT_SECONDS} seconds")
            except OSError, EOFError, msgspec.DecodeError:
                is_slow = self._stop() == -signal.SIGXCPU
                slow = f"reading it takes more than {self._cpu_seconds} CPU seconds"
                reading = Reading(problem=slow if is_slow else "it crashed the decoder")
        reading.sha256 = sha256(body).hexdigest()
        return reading

    def close(self) -> None:
        """From any thread. It cuts short the file that is being read."""
        self._is_closed = True
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _start(self) -> None:
        require_installed()
        if self._is_closed:
            raise DecoderError("The decoder is closed")
        self._pipe, theirs = Pipe()
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        # Under scrapyd, Sentinel is an egg that only this path leads to.
        path = {"PYTHONPATH": os.pathsep.join(sys.path)}
        arguments = map(str, (theirs.fileno(), self._cpu_seconds))
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", *arguments],
                pass_fds=[theirs.fileno()],
                env=inherited | ENVIRONMENT | path,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Ctrl-C must not look like a file's crash.
                start_new_session=True,
            )
        failure = b"it ended at once"
        with suppress(OSError, EOFError):
            failure = self._answer()
        if failure:
            self._stop()
            raise DecoderError(f"The decoder for images does not start: {failure.decode()}")

    def _answer(self) -> bytes:
        if not self._pipe.poll(MAX_WAIT_SECONDS):
            raise TimeoutError
        return self._pipe.recv_bytes(LONGEST_ANSWER)

    def _stop(self) -> int | None:
        if self.process is None:
            return None
        self.process.kill()
        return self.process.wait()
