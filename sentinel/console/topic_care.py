"""Looking after a saved topic: applying and teaching it, its curve, its versions and its name."""

from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import go_back, show
from sentinel.console.stores import current_store
from sentinel.console.tasks import start
from sentinel.console.topics import start_learning
from sentinel.errors import InputError, Stale
from sentinel.model.topics import Topic
from sentinel.services.history.log import events
from sentinel.services.ingest import renaming
from sentinel.services.review.details import dossier, with_texts
from sentinel.services.topics import catalog
from sentinel.services.topics.editing import revised, shipped_source
from sentinel.services.training import feedback, train

pages = Blueprint("topic", __name__, url_prefix="/topics/<name>")

EVENTS = 20
# The shipped file's own number may be that of a version saved under an earlier release.
SHIPPED = 0


@pages.post("/apply")
@allow("analyst")
def apply(name: str) -> Redirect:
    catalog.require_topic(current_store(), name)
    return start("apply", f"Apply {name} to the stored posts", {"name": name})


@pages.get("/suggestions")
@allow("reader")
def suggestions(name: str) -> Response:
    store = current_store()
    data = {"suggestions": train.suggest_terms(store, name)}
    return show("suggestions.html", data, **_heading(name))


@pages.post("/suggestions")
@allow("analyst")
def accept(name: str) -> Redirect:
    if terms := request.form.getlist("term"):
        catalog.accept_terms(current_store(), name, terms, request.form.get("weight", type=float))
    return go_back()


@pages.get("/learn")
@allow("reader")
def learning(name: str) -> Response:
    data = {"outlook": catalog.topic_outlook(current_store(), name)}
    return show("learn.html", data, **_heading(name))


@pages.post("/learn")
@allow("analyst")
def learn(name: str) -> Redirect:
    catalog.require_topic(current_store(), name)
    return start_learning(name)


@pages.get("/teach")
@allow("reader")
def teach(name: str) -> Response:
    """The findings whose verdicts would teach most."""
    store = current_store()
    matches = with_texts(store, feedback.teaching_order(store, name))
    first = dossier(store, matches[0]) if matches else None
    return show("teach.html", {"findings": matches}, name=name, dossier=first)


@pages.get("/curve")
@allow("reader")
def curve(name: str) -> Response:
    store, heading = current_store(), _heading(name)
    try:
        evaluation = train.evaluate_topic(store, name)
    except InputError:  # It has neither examples nor verdicts of both kinds.
        return show("curve.html", {"curve": [], "in_use": None}, **heading)
    counts = {"confirmed": evaluation.positives, "rejected": evaluation.negatives}
    data = {"curve": evaluation.curve, "in_use": evaluation.in_use} | counts
    return show("curve.html", data, learnt=bool(catalog.topic_curve(store, name)), **heading)


@pages.post("/curve")
@allow("analyst")
def take_threshold(name: str) -> Redirect:
    store, version = current_store(), _as_shown(name).version
    threshold = request.form.get("threshold", 0.0, float)
    source = revised(catalog.topic_source(store, name), name, threshold=threshold)
    catalog.save_topic(store, name, source, note=f"threshold {threshold:.3g}", based_on=version)
    return redirect(url_for(".curve", name=name), 303)


@pages.get("/versions")
@allow("reader")
def versions(name: str) -> Response:
    """With `from` and `to`, how two of them differ; by default, the latest two."""
    store, heading = current_store(), _heading(name)
    numbers = [saved.version for saved in catalog.topic_versions(store, name)]
    numbers += [SHIPPED] if shipped_source(name) else []
    pair = [request.args.get("from", numbers[:2][-1], int), request.args.get("to", numbers[0], int)]
    data = {
        "versions": catalog.topic_versions(store, name),
        "shipped": SHIPPED in numbers,
        "compared": pair,
        "sources": [_source(name, version) for version in pair],
        "history": events(store, area="topic", subject=name, limit=EVENTS),
    }
    return show("versions.html", data, numbers=numbers, **heading)


@pages.post("/versions")
@allow("analyst")
def restore(name: str) -> Redirect:
    store, current = current_store(), _as_shown(name).version
    if (version := request.form.get("restore", SHIPPED, int)) == SHIPPED:
        source = _source(name, version)
        catalog.save_topic(store, name, source, note="restored as shipped", based_on=current)
    else:
        catalog.restore_topic(store, name, version)
    return redirect(url_for(".versions", name=name), 303)


@pages.post("/rename")
@allow("analyst")
def rename(name: str) -> Redirect:
    renaming.check_renaming(current_store(), name, to := request.form["to"].strip())
    return start("rename", f"Rename {name} to {to}", {"name": name, "to": to})


@pages.post("/delete")
@allow("analyst")
def delete(name: str) -> Redirect:
    store = current_store()
    _as_shown(name)
    if shipped_source(name):
        raise InputError(f"{name} is shipped. Restore its shipped version instead.")
    renaming.check_unused(store, name)
    catalog.remove_topic(store, name)
    return start("delete", f"Delete {name}", {"name": name})


def _source(name: str, version: int) -> str:
    shipped = shipped_source(name) if version == SHIPPED else None
    return shipped or catalog.topic_source(current_store(), name, version)


def _heading(name: str) -> dict[str, Any]:
    return {"name": name, "topic": catalog.load_topic(current_store(), name)}


def _as_shown(name: str) -> Topic:
    topic = catalog.load_topic(current_store(), name)
    if request.form.get("version", topic.version, int) != topic.version:
        raise Stale(f"Version {topic.version} of {name} was saved meanwhile. Look at it first.")
    return topic
