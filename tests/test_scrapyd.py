"""The egg on a real scrapyd, in an environment that has no Sentinel of its own."""

import json
import shutil
import threading
from urllib.parse import urlencode

import pytest

from tests.support.forums import Forum, compare
from tests.support.installs import copy_project, environment_without_sentinel
from tests.support.processes import (
    ROOT,
    Process,
    fetch,
    free_port,
    is_listening,
    program,
    run,
    sentinel,
    wait_until,
)

OFFER = "Cracked Photoshop and AutoCAD for sale, full versions with keygen, only $15 per disc."


class Node:
    def __init__(self, port, folder):
        self.url, self.folder = f"http://127.0.0.1:{port}/", folder

    def call(self, action, query="", **form):
        data = urlencode({"project": "sentinel", **form}, doseq=True).encode() if form else None
        answer = json.loads(fetch(f"{self.url}{action}.json?{query}", data))
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, url):
        settings = ["DOWNLOAD_DELAY=0", 'LOG_LEVELS={"scrapy": "INFO"}']
        return self.call("schedule", spider="forum", url=url, setting=settings)["jobid"]

    def log(self, job):
        path = self.folder / "logs" / "sentinel" / "forum" / f"{job}.log"
        return path.read_text() if path.exists() else ""

    def has_finished(self, job):
        return self.call("status", f"job={job}")["currstate"] == "finished"

    def finish(self, job):
        wait_until(lambda: self.has_finished(job))
        return self.log(job)


@pytest.fixture
def node(tmp_path):
    python, port = environment_without_sentinel(tmp_path / "venv"), free_port()
    assert run(python, "-c", "import sentinel", check=False).status == 1
    (folder := tmp_path / "node").mkdir()
    shutil.copy(ROOT / "deploy" / "scrapyd.conf", folder)
    command = [python, "-m", "scrapyd", "--pidfile="]
    with Process(command, env={"SCRAPYD_HTTP_PORT": port}, cwd=folder):
        wait_until(lambda: is_listening(port))
        yield Node(port, folder)


def deploy_marked_copy(node, project):
    """Only this egg has the user agent `FromTheEgg` and the topic `egg-piracy`."""
    copy_project(project)
    with (project / "sentinel" / "settings.py").open("a") as settings:
        settings.write('USER_AGENT = "FromTheEgg"\n')
    topics = project / "data" / "topics"
    (topics / "piracy.toml").rename(topics / "egg-piracy.toml")
    config = project / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://127.0.0.1:6800/", node.url))
    answer = run(program("scrapyd-deploy"), cwd=project, env={"no_proxy": "127.0.0.1"}).rows[0]
    assert answer["status"] == "ok", answer


def test_a_deployed_job_is_cancelled_and_the_next_finishes_its_work(node, tmp_path, serve):
    forum, halfway, cancelled = Forum(threads=80), threading.Event(), threading.Event()
    forum.add_thread(OFFER)

    def handler(hit):
        if forum.served["thread"] >= 50:
            halfway.set()
            cancelled.wait(60)
        return forum(hit)

    server = serve(handler)
    deploy_marked_copy(node, tmp_path / "project")
    spiders = node.call("listspiders", "project=sentinel")["spiders"]
    assert set(spiders) >= {"copies", "forum", "monitor", "similar", "site"}

    job = node.schedule(server.url())
    wait_until(lambda: halfway.is_set() or node.has_finished(job))
    assert halfway.is_set(), node.log(job)
    assert node.call("cancel", job=job)["prevstate"] == "running"
    wait_until(lambda: "Closing spider (shutdown)" in node.log(job))
    cancelled.set()
    node.finish(job)
    assert 0 < compare(forum, sentinel("export", "posts").rows).recall < 1

    log = node.finish(node.schedule(server.url()))
    assert "Spider closed (finished)" in log
    score = compare(forum, sentinel("export", "posts").rows)
    assert (score.missed, score.extra) == ([], [])
    assert forum.served["thread"] < 1.5 * forum.thread_pages()
    assert {hit.headers["User-Agent"] for hit in server.hits} == {"FromTheEgg"}
    assert [row["topic"] for row in sentinel("export", "findings").rows] == ["egg-piracy"]
