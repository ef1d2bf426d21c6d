"""A real MongoDB server for the tests, started when the first of them needs it."""

import os
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from filelock import FileLock

from tests.support.needs import needs
from tests.support.processes import ROOT, free_port, is_listening, wait_until


def mongod_command(folder, port):
    """The command that runs a server on loopback, with its files in `folder`."""
    path, trial = _try_mongod()
    needs(trial.returncode == 0, f"no mongod on PATH that runs: {trial.stderr.strip()[-200:]}")
    return [
        *(path, "--dbpath", str(folder), "--bind_ip", "127.0.0.1", "--port", str(port)),
        *("--nounixsocket", "--setParameter", "diagnosticDataCollectionEnabled=false"),
    ]


@cache
def _try_mongod():
    path = shutil.which("mongod") or str(ROOT / "scripts" / "mongod")
    # The script installs the server on its first run.
    trial = subprocess.run([path, "--version"], capture_output=True, text=True, check=False)
    return path, trial


class SharedMongo:
    """One server for all the processes of a test run, which know it by its folder."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self._record = self.folder / "server"

    def uri(self):
        with FileLock(self.folder / "starting"):
            if not self._record.exists():
                self._start()
        port = int(self._record.read_text().split()[1])
        return f"mongodb://127.0.0.1:{port}"

    def stop(self):
        if self._record.exists():
            with suppress(psutil.NoSuchProcess):
                server = psutil.Process(int(self._record.read_text().split()[0]))
                # The number could have passed to another process.
                if str(self.folder) in server.cmdline():
                    server.kill()
                    wait_until(lambda: server.status() == psutil.STATUS_ZOMBIE)

    def _start(self):
        port, log = free_port(), self.folder / "log"
        command = mongod_command(self.folder, port)
        # It outlives the worker that starts it, so it is no child that Python would wait for.
        to_log = [(os.POSIX_SPAWN_OPEN, fd, log, os.O_WRONLY | os.O_APPEND, 0) for fd in (1, 2)]
        log.touch()
        pid = os.posix_spawn(command[0], command, os.environ, file_actions=to_log)
        self._record.write_text(f"{pid} {port}")
        wait_until(lambda: is_listening(port) or os.waitpid(pid, os.WNOHANG)[0], timeout=180)
        assert is_listening(port), f"mongod did not start:\n{log.read_text()[-2000:]}"
