"""Address patterns such as `/viewtopic.php?t={id}` and `/threads/{slug}.{id}/`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import count

from sentinel.errors import InputError
from sentinel.strategy.urls import MAX_URL_LENGTH, split_url

PLACEHOLDERS = {
    "id": r"(?!00?(?!\d))\d{1,18}(?!\d)",  # A numeric ID; only padded ones start at zero.
    "key": r"(?!index\d*\.)[^/?]+?(?<!\.php)",  # Any other ID.
    "slug": r"[^/?]*?",  # A title.
    "n": r"\d+",  # Another number, such as a board's.
    "path": r"[^?]+?",  # One or more folders.
}
PIECE = re.compile(r"(\{\w*\}|\d+)")
# Each further wildcard multiplies the time that a failed match can take.
MAX_WILDCARDS = 3


class UrlPattern:
    """Reads the ID in any link to a thread or listing, and gives the one address to fetch.

    A number after the ID, as in `topic={id}.0`, matches any number: it names the first page.
    """

    def __init__(self, text: str) -> None:
        _check(text)
        self.text = text
        self.numeric = "{id}" in text
        path, parameters = split_url(f"//host{text}")
        self._groups = count()
        self._past_id = False
        source = self._compile(path.removesuffix("/"))
        self._path = re.compile(f"{source}/?")
        self._path_with_tail = re.compile(f"{source}(?:/.*)?")
        self._parameters = {}
        self._parameters_with_tail = {}
        for name, value in parameters.items():
            source = self._compile(value)
            self._parameters[name] = re.compile(source)
            # As in topic=12.msg345, which names a post of the thread at topic=12.0.
            tailed = re.sub(r"\\\.\\d\+$", r"(?:\\..*)?", source) if "{id}" in value else source
            self._parameters_with_tail[name] = re.compile(tailed)

    def __str__(self) -> str:
        return self.text

    def match(self, url: str, *, exact: bool = False) -> dict[str, str] | None:
        """The placeholders' values, with the ID as "id". Unless `exact`, the link may go on
        to name a page, a post or another view.
        """
        if len(url) > MAX_URL_LENGTH:
            return None
        path, parameters = split_url(url)
        found = (self._path if exact else self._path_with_tail).fullmatch(path)
        if not found or (exact and len(parameters) > len(self._parameters)):
            return None
        values = found.groupdict()
        for name, wanted in (self._parameters if exact else self._parameters_with_tail).items():
            if name not in parameters or not (found := wanted.fullmatch(parameters[name])):
                return None
            values |= found.groupdict()
        return values

    def fits_anything(self, base: str = "") -> bool:
        """A pattern such as /{key}/ also fits /logout/ and /about/ in the folder `base`."""
        fixed = re.sub(r"\{\w+\}|\.\w+$", "", self.text.removeprefix(base))
        return not self.numeric and not any(map(str.isalpha, fixed))

    def id_in(self, url: str) -> str | None:
        return (self.match(url) or {}).get("id")

    def fill(self, values: Mapping[str, str]) -> str:
        """The path and query of the first page."""
        groups = count()

        def value(found: re.Match[str]) -> str:
            return values["id" if found[1] in {"id", "key"} else f"_{next(groups)}"]

        return re.sub(r"\{(\w+)\}", value, self.text)

    def _compile(self, text: str) -> str:
        source = ""
        for piece in PIECE.split(text):
            name = piece[1:-1] if piece.startswith("{") else None
            if name in {"id", "key"}:
                self._past_id = True
                source += f"(?P<id>{PLACEHOLDERS[name]})"
            elif name:
                source += f"(?P<_{next(self._groups)}>{PLACEHOLDERS[name]})"
            else:
                source += r"\d+" if piece.isdigit() and self._past_id else re.escape(piece)
        return source


@lru_cache(maxsize=1024)
def url_pattern(text: str) -> UrlPattern:
    return UrlPattern(text)


def _check(text: str) -> None:
    names = re.findall(r"\{(\w*)\}", text)
    braces = text.count("{") + text.count("}")
    problems = {
        "must start with /": not text.startswith("/") or "#" in text,
        "must have one {id} or {key}": sum(name in {"id", "key"} for name in names) != 1,
        "may use only {id}, {key}, {slug}, {n} and {path}": (
            not PLACEHOLDERS.keys() >= set(names) or braces != 2 * len(names)
        ),
        f"may have at most {MAX_WILDCARDS} of {{key}}, {{slug}} and {{path}}": (
            sum(name in {"key", "slug", "path"} for name in names) > MAX_WILDCARDS
        ),
        "needs text between its placeholders": "}{" in text,
    }
    for problem, present in problems.items():
        if present:
            raise InputError(f"The pattern {text!r} {problem}, as in /topic/{{id}}-{{slug}}/")
