"""Topics: the list, creating one, and its editor. Nothing is saved before it can be tried."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import saved_files, show, typed_text, uploads
from sentinel.console.stores import current_store
from sentinel.console.tasks import start, task_by_id
from sentinel.console.topic_form import MOST_ROWS, form_rows, typed_source
from sentinel.errors import InputError, Stale
from sentinel.input_files.lists import read_table, text_table
from sentinel.model.topics import Topic, check_name, format_topic, parse_topic
from sentinel.services.review.choices import site_ids
from sentinel.services.review.triage import View, count_states
from sentinel.services.semantic.vectors import load_senses
from sentinel.services.tasks import board
from sentinel.services.tasks.topics import DRAFT, NEGATIVES, POSITIVES, draft_source, save_draft
from sentinel.services.topics import catalog
from sentinel.services.topics.editing import as_saved, merged
from sentinel.services.topics.scoring import Scorer
from sentinel.services.topics.word_lists import read_words

pages = Blueprint("topics", __name__)

LONGEST_TRIAL_TEXT = 100_000


@dataclass(slots=True)
class Draft:
    name: str
    source: str
    # The saved version that it started from; 0 for a new topic.
    version: int
    # The task that has learnt it.
    learnt_by: str = ""


@pages.get("/topics")
@allow("reader")
def listing(problem: str | None = None, *, may_replace: bool = False) -> Response:
    store = current_store()
    rows = [
        {
            "name": topic.name,
            "description": topic.description,
            "version": topic.version,
            "terms": topic.size,
            "rules": len(topic.rules),
            "findings": count_states(store, View(topic=topic.name)),
        }
        for topic in catalog.load_topics(store)
    ]
    data = {"topics": rows, "problem": problem}
    return show("topics.html", data, status=400 if problem else 200, may_replace=may_replace)


@pages.post("/topics")
@allow("analyst")
def add() -> Response | Redirect:
    """Start a draft from words, a description or examples."""
    store, name = current_store(), request.form["name"].strip()
    try:
        check_name(name)
        if catalog.is_shipped(store, name):
            if "replace" not in request.form:
                problem = f"{name} is a shipped topic. A new one would drop its terms and rules."
                return listing(problem, may_replace=True)
        elif name in catalog.topic_names(store):
            raise InputError(f"There is a topic {name} already.")
        match request.form.get("from", "words"):
            case "description":
                return _describe(name)
            case "examples":
                return start_learning(name, is_new=True)
            case _:
                return _from_words(name)
    except InputError as error:
        return listing(str(error))


@pages.get("/topics/<name>")
@allow("reader")
def edit(name: str) -> Response:
    """The version in use, an earlier `version`, or the `draft` of a task."""
    store = current_store()
    if key := request.args.get("draft"):
        given = task_by_id(key).arguments
        source, version = draft_source(store, key), int(given.get("version", 0))
        return _editor(Draft(name, source, version, given.get("learnt_by", key)))
    source = catalog.topic_source(store, name, request.args.get("version", type=int))
    return _editor(Draft(name, source, _version(name)))


@pages.post("/topics/<name>")
@allow("analyst")
def submit(name: str) -> Response | Redirect:
    """Save the draft, try it, merge it, or show it in the other view."""
    form = request.form
    version = form.get("version", type=int)
    version = _version(name) if version is None else version
    draft = Draft(name, typed_text("source"), version, form.get("learnt_by", ""))
    try:
        draft.source = typed_source(name)
        return _act(draft, form["action"])
    except Stale as error:
        return _conflict(draft, str(error))
    except InputError as error:
        return _editor(draft, 400, problem=str(error), is_refused=True)


def start_learning(name: str, *, is_new: bool = False) -> Redirect:
    pasted = {POSITIVES: typed_text("positives"), NEGATIVES: typed_text("negatives")}
    files = uploads("examples") | {key: text.encode() for key, text in pasted.items() if text}
    if is_new and not files:
        raise InputError("Paste some examples, or choose a file of them.")
    arguments = {"name": name, "version": str(_version(name))}
    return start("learn", f"Learn {name}", arguments | ({"replace": ""} if is_new else {}), files)


def _act(draft: Draft, action: str) -> Response | Redirect:
    store, name = current_store(), draft.name
    match action:
        case "form" | "file":
            parse_topic(draft.source, name)
            return _editor(draft, view=action)
        case "show":
            return _editor(draft)
        case "text":
            return _editor(draft, assessed=_try_text(as_saved(draft.source, name)))
        case "posts":
            parse_topic(draft.source, name)
            arguments = {"name": name, "version": str(draft.version), "learnt_by": draft.learnt_by}
            arguments["site"] = request.form.get("site", "")
            files = {DRAFT: draft.source.encode()}
            return _editor(
                draft, task=board.submit(store, "trial", f"Try {name}", arguments, files)
            )
        case "merge":
            theirs = request.form.get("theirs", 0, int)
            source = merged(
                _base(draft), draft.source, catalog.topic_source(store, name, theirs), name
            )
            return _editor(Draft(name, source, theirs, draft.learnt_by))
        case "replace":
            draft.version = request.form.get("theirs", 0, int)
    save_draft(store, name, draft.source, draft.version, draft.learnt_by)
    return redirect(url_for(".edit", name=name, saved=""), 303)


def _conflict(draft: Draft, problem: str) -> Response:
    store, name = current_store(), draft.name
    if not (current := _version(name)):
        draft.version = 0
        return _editor(draft, 409, problem=f"{name} was deleted. Save again to bring it back.")
    conflict = {
        "version": current,
        "before": _base(draft),
        "after": catalog.topic_source(store, name),
    }
    return _editor(draft, 409, problem=problem, conflict=conflict)


def _base(draft: Draft) -> str:
    """Empty for a new topic, and if the version has gone with a deleted topic of this name."""
    try:
        return catalog.topic_source(current_store(), draft.name, draft.version)
    except InputError:
        return ""


def _editor(
    draft: Draft, status: int = 200, *, view: str = "", is_refused: bool = False, **outcome: Any
) -> Response:
    store, name = current_store(), draft.name
    try:
        topic: Topic | None = parse_topic(draft.source, name)
    except InputError:
        topic = None
    view = view or request.values.get("view", "form")
    has_form = topic is not None and len(topic.terms) <= MOST_ROWS
    saved = catalog.load_topic(store, name) if name in catalog.topic_names(store) else None
    data = {"source": draft.source, "version": draft.version}
    data |= {"versions": catalog.topic_versions(store, name)}
    data |= dict.fromkeys(["assessed", "task", "problem", "conflict"]) | outcome
    return show(
        "topic.html",
        data,
        status=status,
        draft=draft,
        name=name,
        topic=saved,
        drafted=topic,
        is_changed=is_refused or not saved or draft.source != catalog.topic_source(store, name),
        has_form=has_form,
        form=form_rows(topic, is_refused) if topic and has_form and view == "form" else None,
        sites=site_ids(store),
    )


def _from_words(name: str) -> Response:
    notes: list[str] = []
    terms: dict[str, float] = {}
    if typed := typed_text("terms").strip():
        terms |= read_words(text_table(typed.splitlines(keepends=True), "The terms"), False)
    with saved_files(uploads("words")) as paths:
        for path in paths:
            terms |= read_words(read_table(path), None, notes.append)
    source = format_topic(Topic(name=name, terms=terms))
    parse_topic(source, name)
    return _editor(Draft(name, source, _version(name)), notes=notes)


def _describe(name: str) -> Redirect:
    if not (description := typed_text("description").strip()):
        raise InputError("Say in a sentence or two what to look for.")
    arguments = {"name": name, "version": str(_version(name))}
    return start("describe", f"Draft {name}", arguments, {POSITIVES: description.encode()})


def _version(name: str) -> int:
    store = current_store()
    return catalog.load_topic(store, name).version if name in catalog.topic_names(store) else 0


def _try_text(topic: Topic) -> dict[str, Any]:
    text = typed_text("text")
    if len(text) > LONGEST_TRIAL_TEXT:
        raise InputError(f"A trial text has at most {LONGEST_TRIAL_TEXT:,} characters.")
    return {"text": text, "assessment": Scorer([topic], load_senses([topic], None)).assess(text)}
