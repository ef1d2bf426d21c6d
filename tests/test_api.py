"""Sentinel as a library."""

import re
import sys

import pytest

import sentinel
from sentinel import api
from tests.support.forums import PRESETS, Forum
from tests.support.offline import ORIGIN, Offline
from tests.support.processes import ROOT, run

PAGE = (ROOT / "docs" / "library.md").read_text()
UNTOUCHED = """
import atexit, gc, logging, os, signal, sys, threading, warnings

def state():
    return (gc.get_threshold(), dict(os.environ), logging.root.handlers[:], logging.root.level,
            signal.getsignal(signal.SIGINT), threading.active_count(), sys.path[:])

before, modules = state(), set(sys.modules)
import sentinel
assert {name for name in set(sys.modules) - modules if "typing" not in name} == {"sentinel"}
import sentinel.settings
from sentinel import *
assert Scorer(load_topics("piracy")).assess("Cracked Photoshop for sale, only $5").flagged
assert state() == before and "scrapy" not in sys.modules
"""


def test_importing_it_changes_nothing_in_the_host():
    assert run(sys.executable, "-c", UNTOUCHED).status == 0


def test_every_public_name_is_documented():
    assert sentinel.__all__ == api.__all__
    assert [name for name in sentinel.__all__ if not re.search(rf"`{name}\b", PAGE)] == []


def test_the_documented_examples_run(store, tmp_path, monkeypatch, capsys):
    forum = Forum(PRESETS["explicit"], threads=12)
    crawl = Offline(store, forum).run()
    posts = crawl.posts()
    urls = list(dict.fromkeys(post.url.partition("#")[0] for post in posts))
    assert urls[0].startswith(ORIGIN)
    monkeypatch.chdir(tmp_path)
    for name, url in zip(("first", "second", "third"), urls, strict=False):
        (tmp_path / f"{name}.html").write_text(crawl.fetch(url).text)
    exec("".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), {})  # noqa: S102
    printed = capsys.readouterr().out
    assert posts[0].author in printed and "piracy True" in printed


def test_mistakes_are_named(tmp_path):
    with pytest.raises(sentinel.StoreError, match="There is no store"):
        sentinel.open_store(tmp_path / "absent.db")
    with pytest.raises(sentinel.InputError, match="pirasy"):
        sentinel.load_topics("pirasy")
    with pytest.raises(TypeError, match="bytes"):
        sentinel.extract_posts(b"<p>Hello</p>")


def test_the_changelog_opens_with_this_version():
    """`pip install -U` from git does nothing unless the number has risen."""
    headings = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    versions = [tuple(map(int, heading.split("."))) for heading in headings]
    assert headings[0] == sentinel.__version__
    assert versions == sorted(set(versions), reverse=True)
