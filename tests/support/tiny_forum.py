"""A forum built page by page, for tests of one odd way of linking."""

from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

from tests.support.forums.languages import ENGLISH

NAMES = ["mossy", "tin_kettle", "Wren42", "old-oak", "Pebble", "quince"]


class TinyForum(dict):
    """Its pages by address; `texts` are the posts that a crawl should store."""

    def __init__(self):
        super().__init__()
        self.random, self.numbers, self.texts = Random(5), count(100), set()
        self.clock = datetime(2024, 2, 1, tzinfo=UTC)

    def page(self, address, title, body):
        self[address] = (
            f'<html lang="en"><title>{title} - Allotments</title><header><a href="/">Allotments</a>'
            f"</header><main><h1>{title}</h1>{body}</main></html>"
        )

    def posts(self, how_many, link=""):
        return [self._post(link) for _ in range(how_many)]

    def title(self):
        return f"{ENGLISH.title(self.random)} {self.random.choice(NAMES)} asks"

    def board(self, address, threads):
        """Takes each thread's address, title and number of replies. Gives its front page row."""
        name = "Plot " + address.strip("/").rpartition("/")[2]
        self.page(address, name, table(self.rows(threads)))
        return f'<tr><td class="board"><a href="{address}">{name}</a><td>{len(threads)}'

    def rows(self, threads):
        return [
            f'<tr><td class="title"><a href="{address}">{title}</a><td>{replies}'
            f"<td>{self.clock:%d %b %Y}"
            for address, title, replies in threads
        ]

    def threads(self, how_many, address="/talk/{}", write=None):
        """`write(address, title, index)` adds a thread's pages, and gives its number of posts."""
        made = []
        for index in range(how_many):
            url, title = address.format(37 * next(self.numbers)), self.title()
            made.append((url, title, (write or self.plain_thread)(url, title, index) - 1))
        return made

    def plain_thread(self, address, title, index):
        self.page(address, title, "".join(self.posts(2 + index % 4)))
        return 2 + index % 4

    def with_boards(self, write=None, address="/talk/{}"):
        rows = [self.board(f"/boards/{n}", self.threads(12, address, write)) for n in (1, 2, 3)]
        self.page("/", "Boards", table(rows))
        return self

    def _post(self, link):
        number, name = next(self.numbers), self.random.choice(NAMES)
        self.clock += timedelta(minutes=self.random.randrange(5, 50))
        self.texts.add(text := f"{ENGLISH.paragraph(self.random)} That makes {number}.")
        return (
            f'<div class="post" id="p{number}"><a class="author" href="/user/{name}">{name}</a> '
            f'<time datetime="{self.clock.isoformat()}">{self.clock:%d %b %Y}</time> '
            f'{link.format(number)}<div class="body">{text}</div></div>'
        )


def table(rows):
    return f"<table>{''.join(rows)}</table>"
