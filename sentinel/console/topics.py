"""Topics: editing, trials, suggested terms and the precision-recall curve."""

from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.pages import PAGE_SIZE, go_back, show, typed_text
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.topics import Topic, check_name, format_topic, parse_topic
from sentinel.services import learning, topics
from sentinel.services.choices import site_ids
from sentinel.services.rescore import try_topic
from sentinel.services.review import View, count_states
from sentinel.services.scoring import Scorer

pages = Blueprint("topics", __name__)

TRIAL_POSTS = 2000
LONGEST_TRIAL_TEXT = 100_000


@pages.get("/topics")
def listing(problem: str | None = None) -> Response:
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
        for topic in topics.load_topics(store)
    ]
    return show("topics.html", {"topics": rows, "problem": problem}, status=400 if problem else 200)


@pages.post("/topics")
def add() -> Response | Redirect:
    store, name = current_store(), request.form["name"].strip()
    terms = filter(None, map(str.strip, typed_text("terms").splitlines()))
    try:
        check_name(name)
        if name in topics.topic_names(store):
            raise InputError(f"There is a topic {name} already.")
        topic = Topic(name=name, terms=dict.fromkeys(terms, 1.0))
        topics.save_topic(store, name, format_topic(topic))
    except InputError as error:
        return listing(str(error))
    return redirect(url_for(".edit", name=name), 303)


@pages.get("/topics/<name>")
def edit(name: str) -> Response:
    version = request.args.get("version", type=int)
    return _editor(name, topics.topic_source(current_store(), name, version))


@pages.post("/topics/<name>")
def submit(name: str) -> Response | Redirect:
    """Save the edited file, or try it without saving."""
    source = typed_text("source")
    try:
        match request.form["action"]:
            case "text":
                return _editor(name, source, assessed=_try_text(parse_topic(source, name)))
            case "posts":
                return _editor(name, source, trial=_try_posts(parse_topic(source, name)))
            case _:
                _save(name, source)
    except InputError as error:
        return _editor(name, source, problem=str(error))
    return redirect(url_for(".edit", name=name), 303)


@pages.get("/topics/<name>/suggestions")
def suggestions(name: str) -> Response:
    store = current_store()
    topic = topics.load_topic(store, name)
    return show(
        "suggestions.html", {"suggestions": learning.suggest_terms(store, name)}, topic=topic
    )


@pages.post("/topics/<name>/suggestions")
def accept(name: str) -> Redirect:
    if terms := request.form.getlist("term"):
        topics.accept_terms(current_store(), name, terms, request.form.get("weight", type=float))
    return go_back()


@pages.get("/topics/<name>/curve")
def curve(name: str) -> Response:
    store = current_store()
    topic = topics.load_topic(store, name)
    try:
        evaluation = learning.evaluate_topic(store, name)
    except InputError:  # It has neither examples nor verdicts of both kinds.
        return show("curve.html", {"curve": [], "in_use": None}, topic=topic)
    data = {"curve": evaluation.curve, "in_use": evaluation.in_use}
    return show("curve.html", data, topic=topic, learnt=bool(topics.topic_curve(store, name)))


def _editor(name: str, source: str, **outcome: Any) -> Response:
    store = current_store()
    topic = topics.load_topic(store, name)
    data = {"source": source, "versions": topics.topic_versions(store, name)}
    data |= dict.fromkeys(["assessed", "trial", "problem"]) | outcome  # type: ignore[arg-type]
    status = 400 if "problem" in outcome else 200
    return show("topic.html", data, status=status, topic=topic, sites=site_ids(store))


def _save(name: str, source: str) -> None:
    store = current_store()
    current = topics.load_topic(store, name).version
    if request.form.get("version", current, int) != current:
        raise InputError(
            f"Version {current} was saved while you were editing. Look at it in another tab, or "
            "save again to replace it."
        )
    topics.save_topic(store, name, source)


def _try_text(topic: Topic) -> dict[str, Any]:
    text = typed_text("text")
    if len(text) > LONGEST_TRIAL_TEXT:
        raise InputError(f"A trial text has at most {LONGEST_TRIAL_TEXT:,} characters.")
    return {"text": text, "assessment": Scorer([topic]).assess(text)}


def _try_posts(topic: Topic) -> dict[str, Any]:
    store = current_store()
    changes = try_topic(store, topic, Filters(site=request.form.get("site") or None), TRIAL_POSTS)
    outcome: dict[str, Any] = {"most_posts": TRIAL_POSTS}
    for kind in ("gained", "lost"):
        findings = [change.finding for change in changes if change.change == kind]
        outcome[kind] = {"count": len(findings), "first": findings[:PAGE_SIZE]}
    return outcome
