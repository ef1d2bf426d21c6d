"""A forum's addresses under one form: written for pages, and resolved for requests."""

from dataclasses import dataclass
from urllib.parse import quote

from tests.support.forums.content import Thread
from tests.support.forums.schemes import slugify


@dataclass
class Place:
    kind: str
    thread: Thread | None = None
    # The number of the board, member, post or month.
    number: int = 0
    page: int = 1
    slug: str | None = None


class Links:
    def __init__(self, form, content):
        self.form, self.scheme, self.content = form, form.scheme, content
        self._boards = self._keys("board", content.boards, start=1)
        self._members = self._keys("member", content.members, start=0)
        self._threads, self._indexed = {}, 0

    def write(self, template, thread=None, *, board=1, user=0, page=1, **values):
        size = self.form.posts_per_page if thread else self.form.threads_per_page
        if thread:
            board = thread.board
            values |= {"id": self._thread_key(thread), "slug": slugify(thread.title)}
        path = template.format(
            board=self._boards[board],
            board_slug=slugify(self.content.boards[board - 1]),
            user=self._members[user],
            page=page,
            index=page - 1,
            offset=(page - 1) * size,
            **values,
        )
        return self.form.base + quote(path, safe="/?&=,")

    def board(self, board, page=1):
        return self.write(self.scheme.board[page > 1], board=board, page=page)

    def thread(self, thread, page=1):
        return self.write(self.scheme.thread[page > 1], thread, page=page)

    def member(self, user):
        return self.write(self.scheme.member, user=user)

    def post(self, thread, post, page):
        if self.scheme.permalink:
            return self.write(self.scheme.permalink, thread, post=post.id) + f"#post{post.id}"
        return f"{self.thread(thread, page)}#post-{post.id}"

    def resolve(self, target):
        """The Place that a target names, or None if it has none of the scheme's shapes."""
        added = self.content.threads[self._indexed :]
        self._threads.update((self._thread_key(thread), thread) for thread in added)
        self._indexed += len(added)
        matches = self.scheme.match(target.removeprefix(self.form.base))
        places = [self._place(kind, values) for kind, values in matches]
        return min(places, key=lambda place: place.kind == "missing", default=None)

    def _place(self, kind, values):
        size = self.form.threads_per_page if kind == "board" else self.form.posts_per_page
        skipped = int(values.get("index", 0)) + int(values.get("offset", 0)) // size
        page = max(int(values.get("page", 1)), 1) + skipped
        match kind:
            case "thread" | "alias":
                thread = self._threads.get(values["id"])
                found = thread and Place(kind, thread, page=page, slug=values.get("slug"))
            case "permalink":
                thread = self.content.thread_of(int(values["post"]))
                found = thread and Place(kind, thread, int(values["post"]))
            case "board":
                found = _numbered(kind, self._boards, values["board"], page)
            case "member":
                found = _numbered(kind, self._members, values["user"], page)
            case _:
                found = Place(kind, number=int(values.get("month", 0)))
        return found or Place("missing")

    def _thread_key(self, thread):
        return self.scheme.key("thread", thread.id, lambda: thread.title)

    def _keys(self, kind, names, start):
        return {
            number: self.scheme.key(kind, number + 1 - start, lambda name=name: name)
            for number, name in enumerate(names, start)
        }


def _numbered(kind, keys, wanted, page):
    return next(
        (Place(kind, number=n, page=page) for n, key in keys.items() if key == wanted), None
    )
