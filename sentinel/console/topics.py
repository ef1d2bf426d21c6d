"""Topics: editing, trials, suggested terms and the precision-recall curve."""

from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import go_back, show, typed_text
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.input_files.lists import text_table
from sentinel.model.topics import Topic, check_name, parse_topic
from sentinel.services.ingest.trials import run_trial
from sentinel.services.review.choices import site_ids
from sentinel.services.review.triage import View, count_states
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import Scorer
from sentinel.services.training import train

pages = Blueprint("topics", __name__)

LONGEST_TRIAL_TEXT = 100_000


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
    store, name = current_store(), request.form["name"].strip()
    try:
        check_name(name)
        if catalog.is_shipped(store, name):
            if "replace" not in request.form:
                problem = f"{name} is a shipped topic. This list would drop its terms and rules."
                return listing(problem, may_replace=True)
        elif name in catalog.topic_names(store):
            raise InputError(f"There is a topic {name} already.")
        typed = text_table(typed_text("terms").splitlines(keepends=True), "The terms")
        catalog.add_word_list(store, name, typed, has_header=False)
    except InputError as error:
        return listing(str(error))
    return redirect(url_for(".edit", name=name), 303)


@pages.get("/topics/<name>")
@allow("reader")
def edit(name: str) -> Response:
    version = request.args.get("version", type=int)
    return _editor(name, catalog.topic_source(current_store(), name, version))


@pages.post("/topics/<name>")
@allow("analyst")
def submit(name: str) -> Response | Redirect:
    """Save the edited file, or try it without saving."""
    source = typed_text("source")
    try:
        match request.form["action"]:
            case "text":
                return _editor(name, source, assessed=_try_text(parse_topic(source, name)))
            case "posts":
                topic, site = parse_topic(source, name), request.form.get("site") or None
                return _editor(name, source, trial=run_trial(current_store(), topic, site))
            case _:
                _save(name, source)
    except InputError as error:
        return _editor(name, source, problem=str(error))
    return redirect(url_for(".edit", name=name), 303)


@pages.get("/topics/<name>/suggestions")
@allow("reader")
def suggestions(name: str) -> Response:
    store = current_store()
    topic = catalog.load_topic(store, name)
    return show("suggestions.html", {"suggestions": train.suggest_terms(store, name)}, topic=topic)


@pages.post("/topics/<name>/suggestions")
@allow("analyst")
def accept(name: str) -> Redirect:
    if terms := request.form.getlist("term"):
        catalog.accept_terms(current_store(), name, terms, request.form.get("weight", type=float))
    return go_back()


@pages.get("/topics/<name>/curve")
@allow("reader")
def curve(name: str) -> Response:
    store = current_store()
    topic = catalog.load_topic(store, name)
    try:
        evaluation = train.evaluate_topic(store, name)
    except InputError:  # It has neither examples nor verdicts of both kinds.
        return show("curve.html", {"curve": [], "in_use": None}, topic=topic)
    counts = {"confirmed": evaluation.positives, "rejected": evaluation.negatives}
    data = {"curve": evaluation.curve, "in_use": evaluation.in_use} | counts
    return show("curve.html", data, topic=topic, learnt=bool(catalog.topic_curve(store, name)))


def _editor(name: str, source: str, **outcome: Any) -> Response:
    store = current_store()
    topic = catalog.load_topic(store, name)
    data = {"source": source, "versions": catalog.topic_versions(store, name)}
    data |= dict.fromkeys(["assessed", "trial", "problem"]) | outcome  # type: ignore[arg-type]
    status = 400 if "problem" in outcome else 200
    return show("topic.html", data, status=status, topic=topic, sites=site_ids(store))


def _save(name: str, source: str) -> None:
    store = current_store()
    current = catalog.load_topic(store, name).version
    if request.form.get("version", current, int) != current:
        raise InputError(
            f"Version {current} was saved while you were editing. Look at it in another tab, or "
            "save again to replace it."
        )
    catalog.save_topic(store, name, source)


def _try_text(topic: Topic) -> dict[str, Any]:
    text = typed_text("text")
    if len(text) > LONGEST_TRIAL_TEXT:
        raise InputError(f"A trial text has at most {LONGEST_TRIAL_TEXT:,} characters.")
    return {"text": text, "assessment": Scorer([topic]).assess(text)}
