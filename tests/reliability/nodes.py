"""A real scrapyd, with the configuration that Sentinel ships."""

import json
import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.support.processes import ROOT, Process, fetch, free_port, is_listening, wait_until


class Node:
    def __init__(self, process, port, folder):
        self.process, self.url, self.folder = process, f"http://127.0.0.1:{port}/", folder

    def call(self, action, query="", **form):
        data = urlencode({"project": "sentinel", **form}, doseq=True).encode() if form else None
        answer = json.loads(fetch(f"{self.url}{action}.json?{query}", data))
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, spider, settings, **arguments):
        pairs = [f"{name}={value}" for name, value in settings.items()]
        return self.call("schedule", spider=spider, setting=pairs, **arguments)["jobid"]

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"logs/*/*/{job}.log"))

    def has_finished(self, job):
        return self.call("status", f"job={job}")["currstate"] == "finished"

    def finish(self, job):
        wait_until(lambda: self.has_finished(job), timeout=600)
        return self.log(job)


@contextmanager
def start_node(folder, python=(sys.executable,), env=None, *, runs_checkout=False):
    """It runs the egg that is deployed to it or, with `runs_checkout`, the installed project."""
    folder.mkdir()
    shutil.copy(ROOT / "deploy" / "scrapyd.conf", folder)
    if runs_checkout:
        (folder / "scrapy.cfg").write_text("[settings]\nsentinel = sentinel.settings\n")
    port = free_port()
    env = {"SCRAPYD_HTTP_PORT": port, **(env or {})}
    with Process([*python, "-m", "scrapyd", "--pidfile="], env=env, cwd=folder) as process:
        wait_until(lambda: is_listening(port))
        yield Node(process, port, folder)
