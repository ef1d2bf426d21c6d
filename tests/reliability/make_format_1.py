"""Writes format_1.sql from a real crawl: `python -m tests.reliability.make_format_1`.

Once a release has written stores of this format, the file must not be made again.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw

from tests.reliability.trials import forum_with_offers
from tests.support.processes import crawl, sentinel
from tests.support.server import Server
from tests.support.works import WORKS

DUMP = Path(__file__).with_name("format_1.sql")


def fill_store(folder):
    forum = forum_with_offers(12)
    forum.add_thread(WORKS["en"])
    (folder / "words.txt").write_text("lighthouse\nparaffin\n")
    (folder / "work.txt").write_text(WORKS["en"])
    sentinel("topic", "add", "lights", "words.txt", cwd=folder)
    sentinel("work", "add", "keeper", "work.txt", cwd=folder)
    with Server(forum) as server:
        crawl("forum", url=server.url())
        thread = next(t for t in forum.readable(unlisted=False) if len(t.posts) > 3)
        forum.edit(thread.posts[1], "These words replaced the first ones.")
        forum.delete(thread.posts[2])
        crawl("forum", url=server.url(), revisit="all")
    finding = sentinel("export", "findings").rows[0]
    sentinel("review", "confirm", finding["key"], "--note", "Seen and confirmed")


def main():
    with TemporaryDirectory() as folder:
        os.environ["SENTINEL_STORE"] = path = f"{folder}/store.db"
        fill_store(Path(folder))
        DUMP.write_text("".join(f"{line};\n" for line in statements(path)), encoding="utf-8")


def statements(path):
    """The text index is dumped by its own tables, as it keeps no text to rebuild it from."""
    connection = apsw.Connection(path)
    shadows = connection.execute("SELECT name FROM pragma_table_list WHERE type = 'shadow'").get
    schema = (
        "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY type DESC, rowid"
    )
    for kind, name, sql in connection.execute(schema).fetchall():
        yield f'DELETE FROM "{name}"' if name in shadows else sql
        if kind == "table" and "VIRTUAL" not in sql:
            for row in connection.execute(f'SELECT * FROM "{name}"'):
                values = ", ".join(map(apsw.format_sql_value, row))
                yield f'INSERT INTO "{name}" VALUES ({values})'


if __name__ == "__main__":
    main()
