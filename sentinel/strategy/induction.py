"""The pattern that a group of addresses shares."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix

from sentinel.errors import InputError
from sentinel.strategy.pattern import UrlPattern, url_pattern
from sentinel.strategy.urls import split_url

# The share of a group that must agree; the rest may be adverts or moved threads.
AGREEMENT = 0.85
FEWEST_TITLES = 5
BOARD_PARAMETERS = {"b", "board", "c", "cat", "f", "fid", "forum"}
SLUG_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]+|%\w\w")
NUMBER = re.compile(r"\d+")
SEPARATORS = "-_.,~"
EXTENSION = re.compile(r"\.[a-z]{3,5}$")


def induce(urls: Sequence[str]) -> UrlPattern | None:
    """The pattern of distinct addresses: of most, if they differ in folders or parameters."""
    by_form = defaultdict(list)
    for path, parameters in map(split_url, urls):
        by_form[len(re.findall("[/?]", path)), *sorted(parameters)].append((path, parameters))
    splits = max(by_form.values(), key=len)
    names = list(splits[0][1])
    rows = [
        [*re.split(r"(?<=[/?])", path), *(parameters[name] for name in names)]
        for path, parameters in splits
    ]
    columns = list(zip(*rows, strict=False))
    in_path = len(columns) - len(names)
    # Folders keep their final "/" or "?" apart, so that a wildcard cannot swallow it.
    ends = [_commonest([v[len(v.rstrip("/?")) :] for v in column])[0] for column in columns]
    values = [[v.rstrip("/?") for v in column] for column in columns[:in_path]]
    values += map(list, columns[in_path:])
    choices = [(*form, place) for place, column in enumerate(values) for form in _id_forms(column)]
    if not choices:
        return None
    boards = {in_path + index for index, name in enumerate(names) if name in BOARD_PARAMETERS}
    # Of equally good places, a lone address has its ID last, and a group has it first.
    ordered = choices if len(splits) > 1 else choices[::-1]
    _, id_form, id_place = max(ordered, key=lambda choice: (choice[0], choice[2] not in boards))
    forms = [
        id_form if place == id_place else _plain_form(column, after_id=place > id_place)
        for place, column in enumerate(values)
    ]
    path = "".join(map(str.__add__, forms[:in_path], ends, strict=False))
    if "{key}" not in id_form:
        path = re.sub(r"(?<=/)(?:\{slug\}/)+(?=.*\{id\})", "{path}/", path)
    query = "&".join(map("=".join, zip(names, forms[in_path:], strict=True)))
    return _valid(path + ("&" if "?" in path else "?") + query if query else path)


def without_extras(pattern: UrlPattern) -> UrlPattern:
    """The pattern without the parts that seem only to say where a link was clicked."""
    path, parameters = split_url(f"//host{pattern}")
    # A number in a later folder than the ID's names a post or a page.
    path = re.sub(r"(\{id\}[^/]*/)[^/]*\{n\}/?$", r"\1", path)
    kept = [
        f"{name}={value}"
        for name, value in parameters.items()
        if "{id}" in value or "{key}" in value or value.replace("_", "").isalpha()
    ]
    return url_pattern(path + ("&" if "?" in path else "?") + "&".join(kept) if kept else path)


def count_patterns(pattern: UrlPattern, other: Mapping[str, str]) -> list[UrlPattern]:
    """Guesses at a pattern that needs only the ID: without the slug, with any slug, or with the
    slug and board of the `other` thread.
    """
    if not pattern.numeric:
        return []
    bare = re.sub(r"\{slug\}[-_.,~](?=\{id)|(?<=id\})[-_.,~/]\{slug\}", "", pattern.text)
    guesses = [re.sub(r"\{slug\}|\{path\}", "x", text) for text in (bare, pattern.text)]
    guesses = [text.replace("{n}", "1") for text in guesses]
    guesses.append(pattern.fill({**other, "id": "{id}"}))
    return list(filter(None, map(_valid, dict.fromkeys(guesses))))


def _valid(text: str) -> UrlPattern | None:
    try:
        return url_pattern(text)
    except InputError:
        return None


def _commonest(values: Sequence[str]) -> tuple[str, float]:
    value, times = Counter(values).most_common(1)[0]
    return value, times / len(values)


def _distinct(values: Sequence[str]) -> float:
    return len(set(values)) / len(values)


def _id_forms(column: Sequence[str]) -> Iterator[tuple[tuple[int, float], str]]:
    """The ways in which a folder or value could hold the ID, each with its rank."""
    if _distinct(column) < 0.5:
        return
    numbered = [(value, list(NUMBER.finditer(value))) for value in column]
    for index in (0, 1, 2, -1, -2):
        cuts = [
            (value[: number.start()], number[0], value[number.end() :])
            for value, numbers in numbered
            for number in numbers[index:][:1]
        ]
        if len(cuts) >= AGREEMENT * len(column):
            before, ids, after = zip(*cuts, strict=True)
            if _distinct(ids) >= 0.5 and (form := _around_number(before, after)):
                # Two slugs around a number are the weakest evidence that it is an ID.
                yield (3 if form.count("{slug}") < 2 else 0, round(_distinct(ids), 1)), form
    if len(column) > 1 and _distinct(column) >= AGREEMENT:
        yield _opaque_form(column)


def _around_number(before: Sequence[str], after: Sequence[str]) -> str | None:
    prefix = _fixed_form(before, after_id=False) if len(before) > 1 else _lone_prefix(before[0])
    suffix = _fixed_form(after, after_id=True) if len(after) > 1 else _lone_suffix(after[0])
    if prefix is None and _are_slugs(before):
        joint, share = _commonest([_last_joint(text) for text in before])
        prefix = "{slug}" + joint if joint and share >= AGREEMENT else None
    if suffix is None and _are_slugs(after):
        joint, share = _commonest([text[:1] for text in after])
        if joint and joint in SEPARATORS and share >= AGREEMENT:
            suffix = joint + "{slug}" + _extension(after)
    return None if prefix is None or suffix is None else f"{prefix}{{id}}{suffix}"


def _are_slugs(texts: Sequence[str]) -> bool:
    """Whether they are made from titles: of words, and many different ones."""
    words = [" ".join(SLUG_WORD.findall(EXTENSION.sub("", text))) for text in texts]
    worded = list(filter(None, words))
    enough = min(max(len(texts) / 2, 2), FEWEST_TITLES, len(texts) - 1)
    # Commands such as `.new` and `.msg12` are one word each.
    has_phrase = any(" " in text for text in worded) or len(set(worded)) > FEWEST_TITLES
    return has_phrase and 2 * len(worded) > len(texts) and len(set(worded)) > enough


def _last_joint(text: str) -> str:
    """What joins a slug to the ID behind it: a separator, perhaps with a letter or two."""
    found = re.search(r"[-_.,~][a-z]{0,2}$", text[-3:])
    return found[0] if found else ""


def _lone_prefix(text: str) -> str | None:
    return text if re.fullmatch(r"[a-z]{0,12}[-_]?", text, re.IGNORECASE) else None


def _lone_suffix(text: str) -> str | None:
    if re.fullmatch(r"(?:[-_.,]\d+)*(?:\.[a-z]{3,5})?", text):
        return text
    if re.fullmatch(r"\.[a-z]+\d*", text):
        return None  # A command, such as `.new` or `.msg12`.
    return text[0] + "{slug}" + _extension([text]) if text[0] in SEPARATORS else None


def _opaque_form(column: Sequence[str]) -> tuple[tuple[int, float], str]:
    extension = _extension(column)
    stems = [value.removesuffix(extension) for value in column]
    for form, codes in (
        ("{key}", stems),
        ("{key}-{slug}", [stem.partition("-")[0] for stem in stems]),
    ):
        # Codes have one length; words do not.
        if len(set(map(len, codes))) == 1 and len(codes[0]) > 3 and _distinct(codes) == 1:
            return (2, 1.0), form + extension
    prefix = re.match(r"(?:[a-z]+[-_])?", commonprefix(stems)) if len(stems) > 4 else None
    return (1, 1.0), f"{prefix[0] if prefix else ''}{{key}}{extension}"


def _extension(values: Sequence[str]) -> str:
    extension, share = _commonest(["".join(EXTENSION.findall(value)) for value in values])
    return extension if share >= AGREEMENT else ""


def _plain_form(column: Sequence[str], *, after_id: bool) -> str:
    fixed = _fixed_form(column, after_id=after_id)
    return "{slug}" + _extension(column) if fixed is None else fixed


def _fixed_form(values: Sequence[str], *, after_id: bool) -> str | None:
    """The values' form if they differ only in numbers. A 0 or 1 behind the ID is the first page."""
    skeleton, share = _commonest([NUMBER.sub("0", value) for value in values])
    if share < AGREEMENT:
        return None
    alike = [value for value in values if NUMBER.sub("0", value) == skeleton]
    if "%" in skeleton or re.search(r"[a-z]0[a-z]", skeleton):
        return alike[0] if len(set(alike)) == 1 else None
    if len(set(alike)) == 1 and re.fullmatch(r"[a-zA-Z]{2,}\d", alike[0]):
        return alike[0]  # A folder such as /forum2/.
    numbers = zip(*map(NUMBER.findall, alike), strict=True)

    def form(_: re.Match[str]) -> str:
        seen = next(numbers)
        return min(seen) if after_id and min(seen) in {"0", "1"} else "{n}"

    return NUMBER.sub(form, skeleton)
