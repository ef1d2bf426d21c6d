"""A topic as a form. What the form leaves out, such as rules, stays as the file has it."""

import re
from dataclasses import dataclass
from typing import Self

from flask import request

from sentinel.console.pages import typed_text
from sentinel.errors import InputError
from sentinel.model.topics import Topic, parse_topic
from sentinel.services.topics.editing import revised

# A longer list is easier to edit as a file.
MOST_ROWS = 300
BETWEEN_PHRASES = re.compile(r"[,，、;；\n]")


@dataclass(slots=True, kw_only=True)
class TopicForm:
    """All as it is typed."""

    description: str
    threshold: str
    meaning: bool
    translate: bool
    exceptions: str
    # Each term, with its weight and its other spellings.
    rows: list[tuple[str, str, str]]
    more: str = ""

    @classmethod
    def of(cls, topic: Topic) -> Self:
        return cls(
            description=topic.description,
            threshold=f"{topic.threshold:.15g}",
            meaning=topic.meaning,
            translate=topic.translate,
            exceptions=", ".join(topic.exceptions),
            rows=[
                (term, f"{weight:.15g}", ", ".join(topic.synonyms.get(term, ())))
                for term, weight in topic.terms.items()
            ],
        )

    @classmethod
    def submitted(cls) -> Self:
        columns = map(request.form.getlist, ("term", "weight", "synonyms"))
        return cls(
            description=typed_text("description"),
            threshold=typed_text("threshold"),
            meaning="meaning" in request.form,
            translate="translate" in request.form,
            exceptions=typed_text("exceptions"),
            rows=list(zip(*columns, strict=False)),
            more=typed_text("more"),
        )


def form_rows(topic: Topic, is_refused: bool) -> TopicForm:
    """What was refused comes back as it was typed."""
    return TopicForm.submitted() if is_refused and _is_from_form() else TopicForm.of(topic)


def typed_source(name: str) -> str:
    """The file that was submitted, with any changes from the form."""
    source = typed_text("source")
    if not _is_from_form():
        return source
    topic, form = parse_topic(source, name), TopicForm.submitted()
    if form == TopicForm.of(topic):
        return source
    threshold = _number(form.threshold, "The threshold")
    # By default, a term flags a post by itself in a list where the others do.
    usual = threshold if min(topic.terms.values(), default=0) >= threshold else threshold / 2
    terms, synonyms = {}, {}
    for typed, weight, spellings in form.rows:
        if term := typed.strip():
            terms[term] = _number(weight, f"The weight of {term!r}") if weight.strip() else usual
            synonyms[term] = _phrases(spellings, topic.synonyms.get(term, []))
    terms |= {term: usual for term in _phrases(form.more, []) if term not in terms}
    return revised(
        source,
        name,
        description=form.description.strip(),
        threshold=threshold,
        meaning=form.meaning,
        translate=form.translate,
        exceptions=_phrases(form.exceptions, topic.exceptions),
        terms=terms,
        synonyms={term: spellings for term, spellings in synonyms.items() if spellings},
    )


def _is_from_form() -> bool:
    return "threshold" in request.form


def _phrases(typed: str, before: list[str]) -> list[str]:
    """A phrase that has a comma in it survives as long as its list is left alone."""
    if typed == ", ".join(before):
        return before
    return list(filter(None, map(str.strip, BETWEEN_PHRASES.split(typed))))


def _number(typed: str, what: str) -> float:
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        raise InputError(f"{what} must be a number, not {typed!r}.") from None
