"""Sentinel's commands as real processes, started as a user would start them."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[2]
FULL_SPEED = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        """Standard output, read as JSON Lines."""
        return [json.loads(line) for line in self.stdout.split("\n") if line]


class Process:
    """A running command. Leaving its `with` block kills it and its children."""

    def __init__(self, command, *, stdin="", env=None, cwd=None):
        self._folder = tempfile.TemporaryDirectory()
        self._files = Path(self._folder.name)
        (self._files / "in").write_text(stdin, encoding="utf-8")
        with (
            (self._files / "in").open() as given,
            (self._files / "out").open("w") as out,
            (self._files / "err").open("w") as err,
        ):
            self.popen = subprocess.Popen(
                list(map(str, command)),
                stdin=given,
                stdout=out,
                stderr=err,
                env=os.environ | {name: str(value) for name, value in (env or {}).items()},
                cwd=cwd or self._files,
                start_new_session=True,
            )

    @property
    def stdout(self):
        return (self._files / "out").read_bytes().decode(errors="replace")

    @property
    def stderr(self):
        return (self._files / "err").read_bytes().decode(errors="replace")

    def wait(self, timeout=180, check=True):
        try:
            status = self.popen.wait(timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"Still running after {timeout} s:\n{self.stderr}") from None
        assert status == 0 or not check, f"Exit status {status}:\n{self.stderr}"
        return Result(status, self.stdout, self.stderr)

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.wait(check=False)

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
        self._folder.cleanup()


def program(name):
    """A program of the environment that runs the tests."""
    return Path(sys.executable).with_name(name)


def run(*command, check=True, timeout=180, **options):
    with Process(command, **options) as process:
        return process.wait(timeout, check)


def start_sentinel(*arguments, **options):
    return Process([program("sentinel"), *arguments], **options)


def sentinel(*arguments, **options):
    return run(program("sentinel"), *arguments, **options)


def start_crawl(spider, *, settings=None, flags=(), env=None, **arguments):
    """Start `scrapy crawl`; keywords are the spider's arguments."""
    command = [program("scrapy"), "crawl", spider, *flags]
    for flag, values in {"-a": arguments, "-s": FULL_SPEED | (settings or {})}.items():
        for name, value in values.items():
            command += [flag, f"{name}={value}"]
    return Process(command, env=env, cwd=ROOT)


def crawl(spider, *, check=True, timeout=180, **options):
    with start_crawl(spider, **options) as process:
        return process.wait(timeout, check)


def wait_until(condition, timeout=90):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting after {timeout} s"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def fetch(url, data=None):
    """The text that a local server answers with, whatever proxy the environment names."""
    with build_opener(ProxyHandler({})).open(url, data, timeout=120) as response:
        return response.read().decode()
