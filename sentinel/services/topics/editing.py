"""Changing a topic's file without writing TOML: from a form, and by merging two edits."""

import re
import tomllib
from typing import Any

import msgspec
from msgspec.structs import replace

from sentinel.errors import InputError
from sentinel.model.topics import Topic, format_topic, parse_topic
from sentinel.services.topics.catalog import shipped_files
from sentinel.services.topics.translations import translate_topic

THRESHOLD = re.compile(r"^(threshold\s*=\s*)[^\s#]+", re.MULTILINE)
ABSENT = object()


def shipped_source(name: str) -> str | None:
    file = shipped_files().get(name)
    return file.read_text("utf-8") if file else None


def as_saved(source: str, name: str) -> Topic:
    """A draft as it would work once it is saved."""
    topic = parse_topic(source, name)
    topic.translations = translate_topic(topic)
    return topic


def revised(source: str, name: str, **changes: Any) -> str:
    """The file with some of the topic's fields changed. Comments survive a new threshold only."""
    before = parse_topic(source, name)
    if (after := replace(before, **changes)) == before:
        return source
    rewritten = format_topic(after)
    parse_topic(rewritten, name)
    patched = THRESHOLD.sub(rf"\g<1>{after.threshold!r}", source, count=1)
    return patched if parse_topic(patched, name) == after else rewritten


def merged(base: str, mine: str, theirs: str, name: str) -> str:
    """Both sets of changes to `base`. Where both have changed one value, mine holds."""
    parse_topic(mine, name)
    whole = _merge(*map(tomllib.loads, (base, mine, theirs))) | {"name": name}
    try:
        return format_topic(msgspec.convert(whole, Topic))
    except msgspec.ValidationError as error:
        raise InputError(f"The two versions cannot be merged: {error}") from error


def _merge(base: Any, mine: Any, theirs: Any) -> Any:
    if mine == base or theirs == base:
        return theirs if mine == base else mine
    if isinstance(mine, dict) and isinstance(theirs, dict):
        sides = (base if isinstance(base, dict) else {}, mine, theirs)
        values = {key: _merge(*(side.get(key, ABSENT) for side in sides)) for key in theirs | mine}
        return {key: value for key, value in values.items() if value is not ABSENT}
    if isinstance(mine, list) and isinstance(theirs, list):
        old = base if isinstance(base, list) else []
        kept = [item for item in theirs if item in mine or item not in old]
        return kept + [item for item in mine if item not in old and item not in kept]
    return mine
