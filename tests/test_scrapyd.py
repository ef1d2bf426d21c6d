"""The egg on a real scrapyd, in an environment that has no Sentinel of its own."""

import pytest

from tests.reliability.nodes import start_node
from tests.reliability.trials import OFFER, halfway
from tests.support.forums import Forum, compare
from tests.support.installs import copy_project, environment_without_sentinel
from tests.support.processes import FULL_SPEED, program, run, sentinel, wait_until

SETTINGS = FULL_SPEED | {"LOG_LEVELS": '{"scrapy": "INFO"}'}


@pytest.fixture
def node(tmp_path):
    python = environment_without_sentinel(tmp_path / "venv")
    assert run(python, "-c", "import sentinel", check=False).status == 1
    with start_node(tmp_path / "node", [python]) as started:
        yield started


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
    forum = Forum(threads=40)
    forum.add_thread(OFFER.format(15))
    server = serve(gate := halfway(forum))
    deploy_marked_copy(node, tmp_path / "project")
    spiders = node.call("listspiders", "project=sentinel")["spiders"]
    assert set(spiders) >= {"copies", "forum", "monitor", "similar", "site"}

    job = node.schedule("forum", SETTINGS, url=server.url())
    gate.wait()
    assert node.call("cancel", job=job)["prevstate"] == "running"
    wait_until(lambda: "Closing spider (shutdown)" in node.log(job))
    gate.open()
    node.finish(job)
    assert 0 < compare(forum, sentinel("export", "posts").rows).recall < 1

    log = node.finish(node.schedule("forum", SETTINGS, url=server.url()))
    assert "Spider closed (finished)" in log
    score = compare(forum, sentinel("export", "posts").rows)
    assert (score.missed, score.extra) == ([], [])
    assert forum.served["thread"] < 1.5 * forum.thread_pages()
    assert {hit.headers["User-Agent"] for hit in server.hits} == {"FromTheEgg"}
    assert [row["topic"] for row in sentinel("export", "findings").rows] == ["egg-piracy"]
