"""What all pages share: the choice of HTML or JSON, and paging."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import msgspec
from flask import Response, abort, g, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from sentinel.analysis.translation.translator import LANGUAGES
from sentinel.errors import InputError
from sentinel.model.filters import Filters, parse_filters
from sentinel.text.cards import mask_cards

# The fields of JSON in which card numbers are masked.
CRAWLED = frozenset(
    "text title excerpt quotes signature hidden_text before after passages phrases codes".split()
)
PAGE_SIZE = 50
DEEPEST_SKIP = 100_000
LONGEST_TRAIL = 20
UNSAFE_IN_NAME = re.compile(r"[/\\:\0-\x1f]|^\.+$")
# In characters, of up to four bytes each.
LONGEST_FILE_NAME = 60


@dataclass(slots=True)
class Listing[T]:
    """One page of a list, with the `skip` of its neighbours where they exist."""

    rows: Sequence[T]
    # A number of rows or, in a list that changes while it is read, a position.
    skip: int | str
    previous: int | str | None
    next: int | str | None


@dataclass(slots=True)
class Window:
    """A part of a list."""

    size: int
    skip: int = 0

    @property
    def limit(self) -> int:
        """One row more than is shown tells whether a next page exists."""
        return self.size + 1

    def of[T](self, rows: Sequence[T]) -> Listing[T]:
        """The page, from up to `limit` rows that start at `skip`."""
        return Listing(
            rows=rows[: self.size],
            skip=self.skip,
            previous=max(self.skip - self.size, 0) if self.skip else None,
            next=self.skip + self.size if len(rows) > self.size else None,
        )


def asked_window(size: int = PAGE_SIZE, default_skip: int = 0) -> Window:
    return Window(size, min(max(request.args.get("skip", default_skip, int), 0), DEEPEST_SKIP))


def positioned[T](rows: Sequence[T], following: str | None) -> Listing[T]:
    """A page that starts at a position. The way back is kept in the address, as `trail`."""
    here, trail = request.args.get("skip", ""), request.args.getlist("trail")
    g.trails = {"prev": trail[:-1], "next": [*trail, here][-LONGEST_TRAIL:]}
    return Listing(rows, here, (trail or [""])[-1] if here else None, following)


def link_to_page(skip: int | str, way: str) -> str:
    return link_here(skip=skip, trail=g.get("trails", {}).get(way))


def show(template: str, data: Mapping[str, Any], *, status: int = 200, **extra: Any) -> Response:
    """`data` as JSON if that is asked for; otherwise the page, which also sees `extra`."""
    if wants_json():
        return Response(
            msgspec.json.encode(_masked(msgspec.to_builtins(data))),
            status,
            mimetype="application/json",
        )
    return Response(render_template(template, **data, **extra), status)


def _masked(value: Any, is_crawled: bool = False) -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, name in CRAWLED) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item, is_crawled) for item in value]
    return mask_cards(value) if is_crawled and isinstance(value, str) else value


def asked_filters() -> Filters:
    return parse_filters(**{field.name: request.args.get(field.name) for field in fields(Filters)})


def reader_language() -> str:
    """The language of glosses: the browser's own, if there is a dictionary for it."""
    return request.args.get("reader") or request.accept_languages.best_match(LANGUAGES, "en")


def wants_json() -> bool:
    return request.args.get("format") == "json"


def go_back() -> Redirect:
    """Return to the page that a form was on."""
    return redirect(_page_before() or url_for("review.queue"), 303)


def _page_before() -> str | None:
    """Not the answer to another form, which cannot be asked for again."""
    return (
        None
        if urlsplit(request.referrer or "").path == request.path == "/review"
        else request.referrer
    )


def keep_in_links(**arguments: Any) -> None:
    """Have `link_here` add arguments that this page was not asked with."""
    g.kept_arguments = arguments


def link_here(**changes: Any) -> str:
    """This page's address with some arguments changed; None removes one."""
    arguments = request.args.to_dict(flat=False) | g.get("kept_arguments", {}) | changes
    query = urlencode({k: v for k, v in arguments.items() if v is not None}, doseq=True)
    return quote(request.path) + (f"?{query}" if query else "")


def required[T](record: T | None, noun: str) -> T:
    if record is None:
        abort(404, f"There is no such {noun}. It may have been removed.")
    return record


def uploads(field: str) -> dict[str, bytes]:
    """The chosen files by name. A name is the sender's to make up, and must not lead anywhere."""
    return {
        UNSAFE_IN_NAME.sub("_", file.filename)[-LONGEST_FILE_NAME:]: file.read()
        for file in request.files.getlist(field)
        if file.filename
    }


@contextmanager
def saved_files(files: Mapping[str, bytes]) -> Iterator[list[Path]]:
    """The files on disk, for the readers of input files, whose messages then omit the folder."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in files]
        for path in paths:
            path.write_bytes(files[path.name])
        try:
            yield paths
        except InputError as error:
            raise InputError(str(error).replace(folder + os.sep, "")) from error


def typed_text(name: str) -> str:
    """A text area's value. Browsers send its line ends as CRLF."""
    return request.form.get(name, "").replace("\r\n", "\n")
