"""The records of JSON Lines or of a JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sentinel.errors import InputError
from sentinel.input_files.files import whole

# Not "[AD] Cheap watches".
JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{"]|\]?\s*$))')
# Numbers stay as they are written, so that a row reads the same from JSON and from CSV.
_JSON = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def json_records(lines: Iterator[str], name: str, *, is_array: bool) -> Iterator[tuple[str, Any]]:
    """Each record with its place."""
    if is_array:
        for number, record in enumerate(_parse("".join(whole(lines, name)), name, 1), 1):
            yield f"{name}, item {number}", record
        return
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield f"{name}, line {number}", _parse(line.lstrip("\ufeff"), name, number)


def as_cell(value: Any) -> str | None:
    """None for a list or an object."""
    match value:
        case str():
            # JSON can spell half of a surrogate pair, which nothing can store or print.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case bool():
            return str(value).lower()
        case None:
            return ""
    return None


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return _JSON.decode(text.rstrip())
    except json.JSONDecodeError as error:
        place = f"{name}, line {first_line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}: column {error.colno})") from error
    except RecursionError as error:
        raise InputError(f"{name}, line {first_line}: the JSON is nested too deeply") from error
