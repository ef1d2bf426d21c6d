"""The topics in use: those that Sentinel ships, and versions saved in the store."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from importlib.resources.abc import Traversable
from math import isclose
from pathlib import Path

import tomli_w
from msgspec.structs import replace

from sentinel.errors import InputError
from sentinel.model.record import utc_now
from sentinel.model.topics import (
    LAST_VERSION,
    CurvePoint,
    Example,
    Topic,
    TopicVersion,
    format_topic,
    parse_topic,
)
from sentinel.store import Store
from sentinel.tables import parse_list, read_text
from sentinel.text.normalise import normalise

LIST_HEADINGS = {"terms", "word", "words", "keyword", "keywords", "关键词", "敏感词", "キーワード"}
TOTALS = {"total", "sum", "合计", "总计", "合計"}
WEIGHT_AFTER_WIDE_COMMA = re.compile(r"，\s*(-?\d{1,3}(?:\.\d+)?)$")
TABLE_OF_WEIGHTS = re.compile(r"^\[(?:terms|fragments)\]", re.MULTILINE)
TERMS_HEADER = re.compile(r"^\[terms\].*\n", re.MULTILINE)


@dataclass(slots=True)
class Saved:
    version: int
    saved_at: datetime


def load_topics(store: Store, names: Sequence[str] = ()) -> list[Topic]:
    """The named topics, or all. A stored topic replaces the shipped one of its name."""
    return [load_topic(store, name) for name in dict.fromkeys(names or topic_names(store))]


def load_topic(store: Store, name: str) -> Topic:
    if not (stored := _stored(store, name)):
        return parse_topic(topic_source(store, name), name)
    topic = parse_topic(stored.source, name)
    topic.version = stored.version
    return topic


def topic_names(store: Store) -> list[str]:
    return sorted(_shipped().keys() | store.count_by(TopicVersion, "name").keys())


def require_topic(store: Store, name: str) -> None:
    if name not in (known := topic_names(store)):
        raise InputError(f"There is no topic {name!r}. Known: {', '.join(known)}.")


def topic_source(store: Store, name: str, version: int | None = None) -> str:
    """The text of a topic's file, as it is now or as it was at a version."""
    # No store can be asked for a number past 64 bits.
    if abs(version or 0) <= LAST_VERSION and (stored := _stored(store, name, version)):
        return stored.source
    require_topic(store, name)
    source = _shipped()[name].read_text("utf-8") if name in _shipped() else None
    if source is None or (version is not None and version != parse_topic(source, name).version):
        raise InputError(f"Topic {name} has no version {version}.")
    return source


def topic_versions(store: Store, name: str) -> list[Saved]:
    """The stored versions, newest first; none for a shipped topic that nobody has changed."""
    rows = store.values(TopicVersion, ["version", "saved_at"], {"name": name}, order=["-version"])
    return [Saved(*row) for row in rows]


def topic_curve(store: Store, name: str) -> list[CurvePoint]:
    """The precision-recall curve of the version in use, if it has been learnt or evaluated."""
    stored = _stored(store, name)
    return stored.curve if stored else []


def save_topic(store: Store, name: str, source: str, curve: Sequence[CurvePoint] = ()) -> Topic:
    """Store a file's text, comments and all, as the topic's next version unless it is the same."""
    topic = parse_topic(source, name)
    while True:
        current = load_topic(store, name) if name in topic_names(store) else None
        if current and topic_source(store, name) == source:
            return current
        topic.version = current.version + 1 if current else topic.version
        record = TopicVersion(
            id=f"{name}|{topic.version}",
            name=name,
            version=topic.version,
            saved_at=utc_now(),
            source=source,
            curve=list(curve),
        )
        # Someone else may have taken this version number meanwhile.
        if store.add([record]):
            return topic


def add_topic(store: Store, name: str, path: str) -> Topic:
    """Store a topic file, or a word list as a topic that flags any one of its terms."""
    source = read_text(path)
    # Editors add ".txt" to a name, and a pipe has none.
    if Path(path).suffix.lower() == ".toml" or TABLE_OF_WEIGHTS.search(source):
        return save_topic(store, name, source)
    terms = dict(_parse_word_list(source, path))
    # A spreadsheet's last row may add up the others, and would outweigh them all.
    *others, last = terms or [""]
    if last.lower() in TOTALS and len(others) > 1 and isclose(2 * terms[last], sum(terms.values())):
        del terms[last]
    return save_topic(store, name, format_topic(Topic(name=name, terms=terms)))


def accept_terms(
    store: Store, name: str, terms: Sequence[str], weight: float | None = None
) -> Topic:
    """Add terms to a topic's file, by default at half its threshold. Its comments are kept."""
    topic, source = load_topic(store, name), topic_source(store, name)
    weight = topic.threshold / 2 if weight is None else weight
    new = {term.strip(): weight for term in terms if term.strip() not in topic.terms}
    if header := TERMS_HEADER.search(source):
        source = source[: header.end()] + tomli_w.dumps(new) + source[header.end() :]
    else:
        source = format_topic(replace(topic, terms=topic.terms | new))
    return save_topic(store, name, source)


def remove_topic(store: Store, name: str) -> None:
    """Forget a stored topic and its examples. A shipped topic returns to its shipped form."""
    require_topic(store, name)
    if not store.delete(TopicVersion, {"name": name}):
        raise InputError(f"Topic {name} is shipped. Leave it out of a crawl with -a topics=...")
    store.delete(Example, {"topic": name})


def _parse_word_list(source: str, path: str) -> Iterator[tuple[str, float]]:
    rows = list(parse_list(source, path, ["term", "weight"]))
    worded = [row["term"].lower() for row in rows if any(map(str.isalpha, row["term"]))]
    if worded == ["weight"] and len(rows) > 1:
        raise InputError(f"{path} has a column of weights, but none of terms.")
    for number, row in enumerate(rows):
        entry, weight = row["term"], row["weight"] or "1"
        if number == 0 and entry.lower() in LIST_HEADINGS:
            continue
        if wide := WEIGHT_AFTER_WIDE_COMMA.search(entry):
            entry, weight = entry[: wide.start()], wide[1]
        try:
            value = float(normalise(weight).replace(",", "."))
        except ValueError:
            raise row.error(f"the weight of {entry!r} is {weight!r}, not a number") from None
        terms = (term.strip().rstrip("，；。\0") for term in entry.split("、"))
        yield from ((term, value) for term in terms if term)


def _stored(store: Store, name: str, version: int | None = None) -> TopicVersion | None:
    where = {"name": name} if version is None else {"name": name, "version": version}
    return next(iter(store.find(TopicVersion, where, order=["-version"], limit=1)), None)


def _shipped() -> dict[str, Traversable]:
    entries = (files("sentinel.data") / "topics").iterdir()
    return {Path(entry.name).stem: entry for entry in entries if entry.name.endswith(".toml")}
