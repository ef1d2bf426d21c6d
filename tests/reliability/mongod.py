"""MongoDB servers of a test's own, which it may kill, restart or lock."""

import json
import re

from pymongo import MongoClient

from tests.support.mongo import mongod_command
from tests.support.processes import ROOT, Process, free_port, is_listening, wait_until


def analyst_collections():
    """Those that the manual's read-only role lists."""
    manual = (ROOT / "docs" / "fleet.md").read_text(encoding="utf-8")
    return json.loads(re.search(r"const readable = (\[.*?\])", manual, re.DOTALL)[1])


class Mongod:
    def __init__(self, folder, *options):
        folder.mkdir(parents=True)
        self.port = free_port()
        self.host = f"127.0.0.1:{self.port}"
        self._command = [*mongod_command(folder, self.port), *options]

    def start(self):
        self._process = process = Process(self._command)
        wait_until(lambda: is_listening(self.port) or process.popen.poll() is not None, 300)
        assert is_listening(self.port), process.stdout[-2000:]

    def kill(self):
        self._process.__exit__()

    def client(self, **options):
        return MongoClient(self.host, directConnection=True, **options)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exc_info):
        if self._process.popen.poll() is None:
            self.kill()
