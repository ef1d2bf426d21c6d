"""The topics in use: those that Sentinel ships, and versions saved in the store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import tomli_w
from msgspec.structs import replace

from sentinel.errors import InputError, Stale
from sentinel.input_files.lists import Table, read_table
from sentinel.input_files.sheets import Note, unheard
from sentinel.model.record import utc_now
from sentinel.model.topics import (
    LAST_VERSION,
    CurvePoint,
    Example,
    Outlook,
    Topic,
    TopicVersion,
    Training,
    format_topic,
    parse_topic,
)
from sentinel.services.history.log import record
from sentinel.services.topics.translations import describe_translations, translate_topic
from sentinel.services.topics.word_lists import read_words
from sentinel.store import Store

TERMS_SHOWN = 8
TABLE_OF_WEIGHTS = re.compile(r"^\[(?:terms|signs|fragments)\]", re.MULTILINE)
TERMS_HEADER = re.compile(r"^\[terms\].*\n", re.MULTILINE)


@dataclass(slots=True)
class Saved:
    version: int
    saved_at: datetime
    note: str


def load_topics(store: Store, names: Sequence[str] = ()) -> list[Topic]:
    """The named topics, or all. A stored topic replaces the shipped one of its name."""
    return [load_topic(store, name) for name in dict.fromkeys(names or topic_names(store))]


def load_topic(store: Store, name: str) -> Topic:
    if not (stored := _stored(store, name)):
        return parse_topic(topic_source(store, name), name)
    topic = parse_topic(stored.source, name)
    topic.version, topic.translations = stored.version, stored.translations
    return topic


def topic_names(store: Store) -> list[str]:
    return sorted(shipped_files().keys() | store.count_by(TopicVersion, "name").keys())


def require_topic(store: Store, name: str) -> None:
    if name not in (known := topic_names(store)):
        raise InputError(f"There is no topic {name!r}. Known: {', '.join(known)}.")


def topic_source(store: Store, name: str, version: int | None = None) -> str:
    """The text of a topic's file, as it is now or as it was at a version."""
    # No store can be asked for a number past 64 bits.
    if abs(version or 0) <= LAST_VERSION and (stored := _stored(store, name, version)):
        return stored.source
    require_topic(store, name)
    source = shipped_files()[name].read_text("utf-8") if name in shipped_files() else None
    if source is None or (version is not None and version != parse_topic(source, name).version):
        raise InputError(f"Topic {name} has no version {version}.")
    return source


def topic_versions(store: Store, name: str) -> list[Saved]:
    """The stored versions, newest first; none for a shipped topic that nobody has changed."""
    fields = ["version", "saved_at", "note"]
    rows = store.values(TopicVersion, fields, {"name": name}, order=["-version"])
    return [Saved(version, saved_at, note or "") for version, saved_at, note in rows]


def topic_curve(store: Store, name: str) -> list[CurvePoint]:
    """The precision-recall curve of the version in use, if it has been learnt or evaluated."""
    stored = _stored(store, name)
    return stored.curve if stored else []


def topic_training(store: Store, name: str) -> Training | None:
    """How the version in use was learnt, unless people have set its threshold since."""
    stored = _stored(store, name)
    return stored.training if stored else None


def topic_outlook(store: Store, name: str) -> Outlook | None:
    training = topic_training(store, name)
    return training.outlook if training else None


def save_topic(
    store: Store,
    name: str,
    source: str,
    curve: Sequence[CurvePoint] = (),
    *,
    training: Training | None = None,
    note: str = "",
    based_on: int | None = None,
) -> Topic:
    """Store a file's text, comments and all, as the topic's next version unless it is the same.

    With `based_on`, that must still be the version in use; 0 stands for none.
    """
    topic = parse_topic(source, name)
    topic.translations = translate_topic(topic)
    while True:
        current = load_topic(store, name) if name in topic_names(store) else None
        if based_on not in (None, current.version if current else 0):
            raise Stale(f"Topic {name} was changed meanwhile. Look at it, and try again.")
        if current and topic_source(store, name) == source:
            return current
        topic.version = current.version + 1 if current else topic.version
        saved = TopicVersion(
            id=f"{name}|{topic.version}",
            name=name,
            version=topic.version,
            saved_at=utc_now(),
            source=source,
            curve=list(curve),
            translations=topic.translations,
            note=note,
            training=training,
        )
        if current and not curve and _weighs_alike(topic, current):
            saved.curve = topic_curve(store, name)
            if topic.threshold == current.threshold:
                saved.training = topic_training(store, name)
        # Someone else may have taken this version number meanwhile.
        if store.add([saved]):
            record(store, "topic", name, "saved", f"version {topic.version} {note}".strip())
            return topic


def restore_topic(store: Store, name: str, version: int | None = None) -> Topic:
    """Save an earlier version again, as the newest; by default, the one before the newest."""
    current = load_topic(store, name).version
    version = current - 1 if version is None else version
    source, earlier = topic_source(store, name, version), _stored(store, name, version)
    return save_topic(
        store,
        name,
        source,
        earlier.curve if earlier else (),
        training=earlier.training if earlier else None,
        note=f"restored from version {version}",
        based_on=current,
    )


def add_topic(
    store: Store,
    name: str,
    path: str,
    *,
    has_header: bool | None = None,
    replace_shipped: bool = False,
    note: Note = unheard,
) -> Topic:
    """Store a topic file or a word list."""
    table = read_table(path)
    source = "".join(table.lines)
    # Editors add ".txt" to a name, and a pipe has none.
    if Path(path).suffix.lower() == ".toml" or TABLE_OF_WEIGHTS.search(source):
        return save_topic(store, name, source)
    if not replace_shipped:
        protect_shipped(store, name)
    return add_word_list(store, name, table, has_header, note)


def add_word_list(
    store: Store, name: str, table: Table, has_header: bool | None = None, note: Note = unheard
) -> Topic:
    """Store it as a topic that flags any one of its terms."""
    terms = read_words(table, has_header, note)
    topic = save_topic(store, name, format_topic(Topic(name=name, terms=terms)))
    shown = ", ".join(map(repr, list(terms)[:TERMS_SHOWN]))
    note(f"Terms: {shown}{', …' * (len(terms) > TERMS_SHOWN)}")
    if topic.translations:
        note(describe_translations(topic.translations))
    return topic


def is_shipped(store: Store, name: str) -> bool:
    """Whether the topic is a shipped one, edited or not, that no plain list has replaced."""
    return name in shipped_files() and bool(load_topic(store, name).rules)


def protect_shipped(store: Store, name: str) -> None:
    """Call it before a topic is replaced by one that keeps nothing of it."""
    if is_shipped(store, name):
        raise InputError(
            f"{name} is a shipped topic, and this would drop its rules and its "
            f"{load_topic(store, name).size:,} terms. Choose another name, add terms with "
            f"`sentinel topic accept {name} TERM...`, or give --replace."
        )


def accept_terms(
    store: Store, name: str, terms: Sequence[str], weight: float | None = None
) -> Topic:
    """Add terms to a topic's file, by default at half its threshold, or reweigh them.

    Its comments are kept.
    """
    topic, source = load_topic(store, name), topic_source(store, name)
    given = dict.fromkeys(map(str.strip, terms), topic.threshold / 2 if weight is None else weight)
    new = {term: value for term, value in given.items() if term not in topic.terms}
    wanted = topic.terms | (new if weight is None else given)
    if header := TERMS_HEADER.search(source):
        listed = source[header.end() :]
        for term in given.keys() - new.keys():
            line = rf"^(\s*[\"']?{re.escape(term)}[\"']?\s*=\s*)[-+.\w]+"
            listed = re.sub(line, rf"\g<1>{wanted[term]}", listed, count=1, flags=re.MULTILINE)
        source = source[: header.end()] + tomli_w.dumps(new) + listed
    if parse_topic(source, name).terms != wanted:
        source = format_topic(replace(topic, terms=wanted))
    return save_topic(store, name, source)


def remove_topic(store: Store, name: str) -> None:
    """Forget a stored topic and its examples. A shipped topic returns to its shipped form."""
    require_topic(store, name)
    if not store.delete(TopicVersion, {"name": name}):
        raise InputError(f"Topic {name} is shipped. Leave it out of a crawl with -a topics=...")
    store.delete(Example, {"topic": name})
    record(store, "topic", name, "removed")


def _weighs_alike(one: Topic, other: Topic) -> bool:
    parts = "terms", "synonyms", "signs", "exceptions", "fragments", "contrast", "sense"
    return all(getattr(one, part) == getattr(other, part) for part in parts)


def _stored(store: Store, name: str, version: int | None = None) -> TopicVersion | None:
    where = {"name": name} if version is None else {"name": name, "version": version}
    return next(iter(store.find(TopicVersion, where, order=["-version"], limit=1)), None)


def shipped_files() -> dict[str, Traversable]:
    entries = (files("sentinel.data") / "topics").iterdir()
    return {Path(entry.name).stem: entry for entry in entries if entry.name.endswith(".toml")}
