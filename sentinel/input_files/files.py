"""Opens a file or standard input, as bytes or as text."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from sentinel.errors import InputError

# Characters in one row of a table, and in a file that is read whole.
SIZE_LIMIT = 32_000_000
SAMPLE_BYTES = 1 << 20
FENCE = "```"
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949", "cp1251", "cp1252"),
)

type Bytes = io.BufferedReader[Any]


def read_text(path: str | Path) -> str:
    name = file_name(path)
    with open_bytes(path) as stream, as_text(stream, name) as file:
        text = file.read(SIZE_LIMIT + 1)
    check_size(len(text), name)
    return text


def decode(data: bytes, name: str) -> str:
    """The text of a file that has already been read."""
    with as_text(io.BufferedReader(io.BytesIO(data), SAMPLE_BYTES), name) as file:
        return file.read()


def file_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Bytes]:
    try:
        source: Any = sys.stdin.buffer if str(path) == "-" else io.FileIO(path)
        with io.BufferedReader(source, SAMPLE_BYTES) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot read {file_name(path)}: {error.strerror or error}") from error


@contextmanager
def as_text(stream: Bytes, name: str) -> Iterator[TextIO]:
    import chardet

    encoding = chardet.detect(
        stream.peek(SAMPLE_BYTES),
        max_bytes=SAMPLE_BYTES,
        include_encodings=ENCODINGS,
        prefer_superset=False,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    try:
        # What follows a start in ASCII is most likely UTF-8.
        yield io.TextIOWrapper(stream, "utf-8" if encoding in ("ascii", None) else encoding)
    except UnicodeError as error:
        raise InputError(f"{name} is not text in one encoding. Save it as UTF-8.") from error


def text_lines(file: TextIO, name: str) -> Iterator[str]:
    """If the file opens with Markdown's fence, as in a copy from a chat, fences become blank."""
    lines = _bounded_lines(file, name)
    for line in lines:
        if line.startswith(FENCE):
            yield "\n"
            yield from ("\n" if rest.rstrip() == FENCE else rest for rest in lines)
        else:
            yield line
        if not line.isspace():
            yield from lines


def whole(lines: Iterator[str], name: str) -> Iterator[str]:
    """The lines of a file that is to be held in memory."""
    size = 0
    for line in lines:
        size += len(line)
        check_size(size, name)
        yield line


def check_size(characters: int, name: str) -> None:
    if characters > SIZE_LIMIT:
        raise InputError(f"{name} has more than {SIZE_LIMIT:,} characters")


def _bounded_lines(file: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(SIZE_LIMIT + 1), ""), 1):
        if len(line) > SIZE_LIMIT:
            raise InputError(f"{name}, line {number}: more than {SIZE_LIMIT:,} characters")
        yield line
