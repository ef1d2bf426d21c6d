"""Topics: what to look for, as a TOML file that people edit and as versions in the store."""

import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
import tomli_w

from sentinel.errors import InputError
from sentinel.model.record import Record
from sentinel.model.rules import Rule
from sentinel.model.signs import SignKind

NAME = re.compile(r"\w[\w.-]{0,63}")
MAX_TERM_LENGTH = 200
LAST_VERSION = 10**9
# MongoDB keeps a version in one document of at most 16 MB.
MAX_FILE_BYTES = 12_000_000
MAX_SENSE_EXAMPLES = 50
SYNTAX_HINT = 'Give each term once, and put terms and texts in straight quotes: "free entry" = 2'

# For each language, each term's translations.
Translations = dict[str, dict[str, list[str]]]
Method = Literal["ngrams", "frequency"]


class Sense(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """What a topic has learnt with the sentence encoder. Without the encoder, it is left out."""

    # The fingerprint of the model, since the vectors of two models cannot be compared.
    encoder: str
    examples: Annotated[list[str], msgspec.Meta(min_length=1, max_length=MAX_SENSE_EXAMPLES)]
    # A text that is this close to the examples passes, unless it is in one of these languages.
    closeness: Annotated[float, msgspec.Meta(gt=0)]
    languages: list[str] = []
    # Any text scores this share of its weight, plus its way from the centre along the direction.
    share: float = 1.0
    centre: list[float]
    direction: list[float] = []


class Topic(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """A text's raw score is the sum of its distinct terms' weights, plus that of its fragments."""

    name: str
    description: str = ""
    version: Annotated[int, msgspec.Meta(ge=1, le=LAST_VERSION)] = 1
    threshold: float = 1.0
    # Whether the semantic filter must find an offer in a text above the threshold.
    meaning: bool = True
    # How the weights were learnt. Learning again replaces the terms that "frequency" gave.
    method: Method | None = None
    # Whether verdicts have it learnt again, once it has been learnt.
    improve: bool = True
    # From this weight up to the threshold, a post is a near miss: kept for review, but not flagged.
    near: float | None = None
    # Phrases within which no term counts.
    exceptions: list[str] = []
    terms: dict[str, float] = {}
    # Other spellings of a term. A term and its synonyms count once.
    synonyms: dict[str, list[str]] = {}
    # What each sign of an advert adds. In a topic with terms, it counts only beside one of them.
    signs: dict[SignKind, float] = {}
    rules: list[Rule] = []
    # Whether the terms are also looked for in other languages, by dictionary.
    translate: bool = True
    # Made when the topic is saved, and kept beside its file.
    translations: Translations = {}
    # Learnt runs of characters, ｜words｜ and shapes. They count for less in a longer text.
    fragments: dict[str, float] = {}
    # Fragments that tell the topic from ordinary posts. Unless a text's reach 1, it gains nothing.
    contrast: dict[str, float] = {}
    sense: Sense | None = None

    @property
    def size(self) -> int:
        """How many terms, synonyms and fragments it has."""
        return len(self.terms) + sum(map(len, self.synonyms.values())) + len(self.fragments)

    @property
    def warning(self) -> str | None:
        """Names a term that reaches the threshold alone, though no rule can then hold."""
        if not (self.meaning and self.rules and all(rule.terms for rule in self.rules)):
            return None
        named = {term for rule in self.rules for term in rule.terms}
        for term, weight in self.terms.items():
            if weight >= self.threshold and term not in named:
                return (
                    f"{term!r} flags nothing by itself, because every rule asks for other terms. "
                    "Add it to a rule's `terms`, or add a rule with `other_term`."
                )
        return None

    def phrases(self) -> Iterator[tuple[str, str]]:
        """Each term and synonym, with the term that it counts as."""
        for term in self.terms:
            for phrase in (term, *self.synonyms.get(term, ())):
                yield phrase, term

    def scale(self, raw: float) -> float:
        """A raw score on a scale from 0 to 1 that has the threshold at 0.5."""
        return raw / (raw + self.threshold) if raw > 0 else 0.0


@dataclass(slots=True)
class CurvePoint:
    threshold: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


@dataclass(slots=True, kw_only=True)
class Outlook:
    """What a learnt topic should give on fresh posts like the stored ones."""

    per_thousand: float
    # None where the examples are too few to tell. Either may be off by `margin`.
    precision: float | None = None
    recall: float | None = None
    margin: float | None = None

    def __str__(self) -> str:
        findings = f"Expect about {self.per_thousand:.3g} findings in 1,000 posts"
        if self.margin is None:
            return f"{findings}. The examples are too few to tell how many will be right."
        return (
            f"{findings}, with a precision of {self.precision:.2f} and a recall of "
            f"{self.recall:.2f}, each give or take {self.margin:.2f}."
        )


@dataclass(slots=True, kw_only=True)
class Training:
    """How a version was learnt, so that the next can be learnt alike."""

    cutoff: float
    precision: float | None
    # How many stored posts it met.
    posts: int
    outlook: Outlook | None


@dataclass(slots=True, kw_only=True)
class TopicVersion(Record):
    """A topic's file as it was saved. The highest version of a name is the one in use."""

    collection = "topics"
    indexes = (("name", "version"),)

    name: str
    version: int
    saved_at: datetime
    source: str
    curve: list[CurvePoint] = field(default_factory=list)
    translations: Translations = field(default_factory=dict)
    note: str = ""
    # None unless learning chose its weights and its threshold.
    training: Training | None = None


@dataclass(slots=True, kw_only=True)
class Example(Record):
    """A labelled text that a topic was learnt from, kept for its next learning."""

    collection = "examples"
    indexes = (("topic", "id"),)

    topic: str
    text: str
    label: bool


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a topic: use up to 64 letters, digits, dots, hyphens and "
            "underscores."
        )


def parse_topic(source: str, name: str) -> Topic:
    """Read a topic file. `name` replaces the name that the file gives."""
    check_name(name)
    if len(source.encode(errors="replace")) > MAX_FILE_BYTES:
        raise InputError(f"Topic {name} is larger than {MAX_FILE_BYTES // 10**6} MB.")
    try:
        table = tomllib.loads(source)
        topic = msgspec.convert({**table, "name": name}, Topic)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"Topic {name} cannot be read: {error}. {SYNTAX_HINT}") from error
    except msgspec.ValidationError as error:
        raise InputError(f"Topic {name} cannot be read: {_with_key(error, table)}") from error
    except RecursionError as error:
        raise InputError(f"Topic {name} cannot be read: it is nested too deeply.") from error
    if "threshold" in topic.terms and "threshold" not in table:
        raise InputError(
            f"Topic {name} has `threshold` among its terms, and sets none. Put that line above "
            "[terms]."
        )
    if fault := _fault(topic):
        raise InputError(f"Topic {name} cannot be used: {fault}.")
    return topic


def format_topic(topic: Topic) -> str:
    """The topic's file, less its empty parts."""
    return tomli_w.dumps(_stated(msgspec.to_builtins(topic) | {"translations": None}))


def _stated(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _stated(item) for key, item in value.items() if item not in (None, [], {})}
    return [_stated(item) for item in value] if isinstance(value, list | tuple) else value


def _with_key(error: msgspec.ValidationError, file: dict[str, Any]) -> str:
    """msgspec names the table that has a wrong value, but not the value's key."""
    if table := re.search(r"`\$\.(\w+)\[\.\.\.\]", str(error)):
        for key, value in file[table[1]].items():
            try:
                msgspec.convert({"name": "", table[1]: {key: value}}, Topic)
            except msgspec.ValidationError:
                return f"{str(error).partition(' - at ')[0]}, for {key!r} under [{table[1]}]"
    return str(error)


def _fault(topic: Topic) -> str | None:
    if not (topic.terms or topic.fragments or topic.signs):
        return "it has no terms"
    if not math.isfinite(topic.threshold) or topic.threshold <= 0:
        return "its threshold must be a number above 0"
    tables = (topic.terms, topic.signs, topic.fragments, topic.contrast)
    for term, weight in (entry for table in tables for entry in table.items()):
        if not math.isfinite(weight):
            return f"the weight of {term!r} is not a number"
    if topic.near is not None and not topic.near > 0:
        return "`near` must be a number above 0"
    if (sense := topic.sense) and not all(
        map(math.isfinite, [sense.share, *sense.centre, *sense.direction])
    ):
        return "its [sense] has a value that is not a number"
    if "" in topic.fragments or "" in topic.contrast:
        return "one of its fragments is empty"
    if unknown := topic.synonyms.keys() - topic.terms.keys():
        return f"{min(unknown)!r} has synonyms but is not among its terms"
    if unknown := {term for rule in topic.rules for term in rule.terms} - topic.terms.keys():
        return f"a rule asks for {min(unknown)!r}, which is not among its terms"
    for phrase in (*dict(topic.phrases()), *topic.exceptions):
        if not phrase.strip():
            return "one of its terms is empty"
        if len(phrase) > MAX_TERM_LENGTH:
            return f"{phrase[:40]!r}... is longer than {MAX_TERM_LENGTH} characters"
    return None
