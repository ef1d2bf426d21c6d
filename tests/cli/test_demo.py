import json
import re
import signal
import tomllib
from importlib.resources import files
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.support.processes import (
    free_port,
    sentinel,
    start_sentinel,
    wait_until,
)

THREADS = tomllib.loads((files("sentinel.demo") / "forum.toml").read_text("utf-8"))["threads"]
POSTS = [post for thread in THREADS for post in thread["posts"]]


def test_the_demo_flags_the_offers_and_not_the_warnings(store_path):
    result = sentinel("demo", env={"http_proxy": f"http://127.0.0.1:{free_port()}"})
    offers = {text for author, text in POSTS if "seller" in author or "卖家" in author}
    assert {row["text"] for row in result.rows if row["flagged"] and not row["file"]} == offers
    [pictured] = [row for row in result.rows if row["file"] and row["topic"] == "fraud"]
    assert pictured["flagged"] and "Fake passports" in pictured["text"]
    rejected = {row["author"] for row in result.rows if not row["flagged"]}
    assert rejected == {"demo_kettle", "示例灯笼"}
    campaigns = {row["campaign"] for row in result.rows if "online casino" in row["text"]}
    assert len(campaigns) == 1
    assert None not in campaigns
    assert f"Of {len(POSTS)} posts" in result.stderr
    assert not store_path.exists()


def test_serve_opens_the_console_and_leaves_nothing_behind(tmp_path):
    port = free_port()
    with start_sentinel("demo", "--serve", "--port", port, env={"TMPDIR": tmp_path}) as demo:
        wait_until(lambda: "token=" in demo.stderr or demo.popen.poll() is not None)
        assert demo.popen.poll() is None, demo.stderr
        [address] = re.findall(r"http://\S+token=\S+", demo.stderr)
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        assert b"gambling" in browser.open(address).read()
        assert list(tmp_path.glob("sentinel-demo-*"))
        graph = browser.open(f"http://127.0.0.1:{port}/graph?of=lucky.example&format=json")
        assert json.load(graph)["links"]["in"]["rows"][0]["links"] == 3
        demo.stop(signal.SIGINT)
    assert not list(tmp_path.glob("sentinel-demo-*"))
