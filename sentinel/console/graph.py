"""The links into and out of a page or site, laid out as two trees that meet in the middle."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flask import Blueprint, Response, request

from sentinel.console.access import allow
from sentinel.console.pages import asked_window, show
from sentinel.console.stores import current_store
from sentinel.services.posts.link_graph import Branch, branches
from sentinel.services.review.choices import site_ids

pages = Blueprint("graph", __name__)

HOSTS = 12
OPEN_AT_FIRST = 3
# In lines of the drawing.
HOST_LINES = 1.7
MARGIN = 2.0


@dataclass(slots=True)
class Placed:
    """A host, and the line that it is on. Its paths, if it is open, are centred on it."""

    branch: Branch
    key: str
    is_open: bool
    line: float


@pages.get("/graph")
@allow("reader")
def graph() -> Response:
    store, window, focus = current_store(), asked_window(HOSTS), request.args.get("of", "").strip()
    sides = {
        side: window.of(branches(store, focus, side, limit=window.limit, skip=window.skip))
        for side in ("in", "out")
    }
    # An empty `open` closes them all.
    opened = set(request.args.getlist("open")) or {
        f"{side}:{branch.host}" for side in sides for branch in sides[side].rows[:OPEN_AT_FIRST]
    }
    placed = {side: _place(side, sides[side].rows, opened) for side in sides}
    reach = max((abs(one.line) + _lines(one) / 2 for s in sides for one in placed[s]), default=0)
    return show(
        "graph.html",
        {"of": focus, "links": sides},
        placed=placed,
        opened=sorted(opened),
        reach=reach + MARGIN,
        sites=site_ids(store),
    )


def _place(side: str, hosts: Sequence[Branch], opened: Collection[str]) -> list[Placed]:
    """One below the other, centred on line 0."""
    keys = [f"{side}:{branch.host}" for branch in hosts]
    placed = [Placed(b, key, key in opened, 0) for b, key in zip(hosts, keys, strict=True)]
    top = -sum(map(_lines, placed)) / 2
    for one in placed:
        one.line = top + _lines(one) / 2
        top += _lines(one)
    return placed


def _lines(placed: Placed) -> float:
    return HOST_LINES + (len(placed.branch.pages) - 1 if placed.is_open else 0)
