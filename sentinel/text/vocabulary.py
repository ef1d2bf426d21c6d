"""The words of forum themes, from one file for each language in `data/languages`.

A key such as "posts.edited" names a list. All languages apply at once, since a theme is often in
another language than its page declares.
"""

import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any


def words(key: str) -> list[str]:
    """The entries of a list in all languages."""
    return list(dict.fromkeys(entry for entries in _lists()[key] for entry in entries))


def any_phrase(key: str) -> str:
    """A regular expression, as one group, for any entry of a list of regular expressions."""
    return f"(?:{'|'.join(words(key))})"


def numbered(key: str, first: int = 0) -> dict[str, int]:
    """For a list of rows, such as the names of each month: the number of each word's row."""
    return {
        word: number
        for rows in _lists()[key]
        for number, row in enumerate(rows, first)
        for word in row
    }


@cache
def _lists() -> dict[str, list[list[Any]]]:
    lists = defaultdict(list)
    for file in sorted((files("sentinel.data") / "languages").iterdir(), key=lambda f: f.name):
        if file.name.endswith(".toml"):
            for table, content in tomllib.loads(file.read_text("utf-8")).items():
                for name, entries in content.items():
                    lists[f"{table}.{name}"].append(entries)
    return dict(lists)
