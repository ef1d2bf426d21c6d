"""A small forum, served on loopback with the URLs and markup of an ordinary one."""

import logging
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib.resources import files
from math import ceil

from flask import Flask, abort, render_template, request
from werkzeug.serving import make_server

from sentinel.model.record import utc_now

POSTS_PER_PAGE = 5


def create_app() -> Flask:
    app = Flask(__name__)
    content = tomllib.loads((files(__package__) / "forum.toml").read_text(encoding="utf-8"))
    boards = dict(enumerate(content["boards"], 1))
    threads = dict(enumerate(content["threads"], 1))
    now = utc_now()
    for number, thread in threads.items():
        opened = now - timedelta(days=len(threads) + 1 - number)
        thread["posts"] = [
            {
                "id": number * 100 + index,
                "author": author,
                "text": text,
                "picture": None if index else thread.get("picture"),
                "at": opened + timedelta(minutes=47 * index),
            }
            for index, (author, text) in enumerate(thread["posts"])
        ]

    @app.get("/")
    def front() -> str:
        return render_template("front.html", title="Boards", boards=boards)

    @app.get("/board")
    def board() -> str:
        number = request.args.get("fid", 0, int)
        listed = [pair for pair in reversed(threads.items()) if pair[1]["board"] == number]
        return render_template("board.html", title=boards.get(number) or abort(404), threads=listed)

    @app.get("/thread")
    def thread_page() -> str:
        number = request.args.get("tid", 0, int)
        thread = threads.get(number) or abort(404)
        pages = ceil(len(thread["posts"]) / POSTS_PER_PAGE)
        page = min(max(request.args.get("page", 1, int), 1), pages)
        posts = thread["posts"][(page - 1) * POSTS_PER_PAGE : page * POSTS_PER_PAGE]
        return render_template(
            "thread.html", title=thread["title"], number=number, posts=posts, pages=pages
        )

    return app


@contextmanager
def serving() -> Iterator[str]:
    """Serve the forum on a free port, and yield its address."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with make_server("127.0.0.1", 0, create_app(), threaded=True) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
