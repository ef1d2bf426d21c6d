"""Hostile answers, and the words in which Sentinel reports each."""

import gzip
import time
from itertools import repeat
from random import Random

from tests.support.findings import filler
from tests.support.server import Reply, redirect
from tests.support.small_web import page

BOMB = gzip.compress(bytes(100 * 2**20), 1)


def _drip():
    while True:
        time.sleep(0.2)
        yield b"x"


PAGES = {
    "endless": (lambda _: Reply(repeat(b"x" * 2**16)), "larger than 8 MB"),
    "dripping": (lambda _: Reply(_drip()), "No whole answer"),
    "bomb": (lambda _: Reply(BOMB, headers={"Content-Encoding": "gzip"}), "larger than 8 MB"),
    "nested": (lambda _: "<div>" * 100_000, "deep"),
    "links": (lambda _: "".join(f'<a href="/{n}">{n}</a>' for n in range(100_000)), "tags"),
    "loop": (lambda hit: redirect(hit.target), "More than 10 redirects"),
}
# These meet no limit: they are read as well as they can be.
ODD_MARKUP = {
    "long": "<p>" + " ".join(map(filler, range(16_000))),
    "attribute": f'<p title="{"a" * 2**20}">Under a long attribute.</p>',
    "nul": '<p id="a\0b">Before\0after, <a href="/\0">a link</a> &#0; &#xD800; &#x110000;</p>',
    "surrogate": '<script type="application/ld+json">{"@type": "Article", "headline": "\\ud800",'
    '"author": {"name": "\\udfff"}, "articleBody": "\\ud800"}</script><p>After a surrogate.</p>',
    "addresses": '<p><a href="http://[">a</a> <a href="//127.0.0.1:99999/">b</a> '
    '<a href="/%ZZ%00%ud800">c</a> and the words that go with them.</p>',
}
ODD_BYTES = {
    "binary": Reply(Random(1).randbytes(500_000)),
    "utf7": Reply(b"<p>A +2AA- alone.</p>", headers={"Content-Type": "text/html; charset=utf-7"}),
    "codec": Reply(b"<p>No text.</p>", headers={"Content-Type": "text/html; charset=rot13"}),
}


def endless_fresh_pages(hit):
    if "." not in hit.path:
        links = [(f"/{filler((hit.path, n)).replace(' ', '')}", "More") for n in range(5)]
        return page(filler(hit.path), links=links)
    return None


def site_with(answers):
    """Its front page links to a page for each answer, and to a sound one."""
    answers = answers | {"sound": page("A sound page among the others.")}

    def handler(hit):
        if hit.path == "/":
            return page("The front page.", links=[(f"/{name}", name) for name in answers])
        answer = answers.get(hit.path[1:])
        return answer(hit) if callable(answer) else answer

    return handler
