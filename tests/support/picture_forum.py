"""A plain forum whose posts hold any markup, and which serves their files."""

import mimetypes
import re
from random import Random

from tests.support.forums.languages import ENGLISH
from tests.support.server import Reply

NAMES = ENGLISH.names.split("|")
POSTS_PER_THREAD = 4
FEWEST_THREADS = 8


class PictureForum:
    """A handler for `Server`. Each of `bodies` is one post; the rest are filled with chatter."""

    def __init__(self, bodies, files=None, per_thread=POSTS_PER_THREAD):
        self.bodies = list(bodies)
        # By path: bytes, or a whole Reply.
        self.files = files or {}
        self.per_thread = per_thread

    def __call__(self, hit):
        if isinstance(file := self.files.get(hit.path), bytes):
            kind = mimetypes.guess_type(hit.path)[0] or "application/octet-stream"
            return Reply(file, headers={"Content-Type": kind})
        threads = range(1, max(FEWEST_THREADS, -(-len(self.bodies) // self.per_thread)) + 1)
        if hit.target == "/":
            rows = "".join(
                f'<tr><td><a class="topic" href="/thread?t={t}">{_title(t)}</a></td>'
                f"<td>{NAMES[t % len(NAMES)]}</td><td>2026-03-01 09:00</td></tr>"
                for t in reversed(threads)
            )
            return _page("Lantern Market", f"<table>{rows}</table>")
        if (found := re.fullmatch(r"/thread\?t=(\d+)", hit.target)) and int(found[1]) in threads:
            first = (int(found[1]) - 1) * self.per_thread
            posts = map(self._post, range(first, first + self.per_thread))
            return _page(_title(int(found[1])), "".join(posts))
        return file

    def _post(self, number):
        body = self.bodies[number] if number < len(self.bodies) else chatter(number)
        name, (day, minute) = NAMES[number % len(NAMES)], divmod(number, 60)
        return (
            f'<div class="post" id="p{number + 1}"><div class="meta">'
            f'<img src="/m/{number % len(NAMES)}.png"><img src="/m/stars.png">'
            f'<a class="author" href="/member/{number % len(NAMES)}">{name}</a> '
            f'<span class="date">2026-03-{day + 1:02} 09:{minute:02}</span></div>'
            f'<div class="content">{body}</div></div>'
        )


def chatter(seed):
    return ENGLISH.paragraph(Random(seed))


def _title(thread):
    return ENGLISH.title(Random(thread)) + f", part {thread}"


def _page(title, body):
    return Reply(
        f"<!doctype html><html><head><title>{title}</title></head><body>"
        f'<div class="nav"><a href="/">Home</a></div><h1>{title}</h1>{body}</body></html>',
        headers={"Set-Cookie": "visitor=1"},
    )
