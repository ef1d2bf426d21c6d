"""Verdicts, notes and undo."""

from flask import Blueprint, Response, jsonify, request
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import Window, go_back, show, typed_text, wants_json
from sentinel.console.review import MEMBERS, asked_view, campaign_detail
from sentinel.console.stores import current_store
from sentinel.errors import InputError, Stale
from sentinel.model.findings import Finding, Verdict
from sentinel.services.review import triage
from sentinel.services.review.decisions import Outcome, decide, undo_last, undo_within
from sentinel.services.review.notes import add_note
from sentinel.services.review.shown import Shown
from sentinel.services.tasks.topics import improve_if_due

pages = Blueprint("verdicts", __name__)

VERDICTS: dict[str, Verdict | None] = {
    "confirmed": "confirmed",
    "rejected": "rejected",
    "reopened": None,
}


@pages.post("/review")
@allow("analyst")
def act_on_seen() -> Response | Redirect:
    """Each `seen` is a row or a pane, as it was shown."""
    store, action, note = current_store(), _action(), typed_text("note")
    if action == "undo":
        return _answer(undo_last(store))
    if not (selection := list(map(Shown.parse, request.form.getlist("seen")))):
        raise InputError("Select some rows first.")
    if action == "note":
        return _answer(Outcome(sum(add_note(store, shown, note) for shown in selection)))
    try:
        outcome = decide(store, selection, VERDICTS[action], note)
    except Stale as error:
        return _current_state(selection[0], str(error), note)
    return _answer(outcome)


@pages.post("/review/<target>")
@allow("analyst")
def act_on_id(target: str) -> Response | Redirect:
    """As `sentinel review` does, for scripts."""
    store, action, note = current_store(), _action(), typed_text("note")
    where = triage.resolve(store, target)
    if action == "undo":
        return _answer(undo_within(store, where))
    if action == "note":
        return _answer(Outcome(triage.set_note(store, where, note)))
    return _answer(Outcome(triage.give_verdict(store, where, VERDICTS[action], asked_view(), note)))


def _action() -> str:
    known = [*VERDICTS, "undo", "note"]
    if (action := request.form["action"]) not in known:
        raise InputError(f"{action!r} is none of {', '.join(known)}")
    return action


def _answer(outcome: Outcome) -> Response | Redirect:
    improve_if_due(current_store())
    if wants_json():
        return jsonify(outcome)
    if outcome.refusals:
        raise Stale(f"Some rows were left as they are. {outcome.refusals[0]}")
    return go_back()


def _current_state(shown: Shown, problem: str, note: str) -> Response:
    any_of = {"key": {"$in": list(shown.revisions)}}
    campaigns = current_store().values(Finding, ["campaign"], any_of, limit=1)
    if wants_json() or not campaigns:
        raise Stale(problem)
    detail = campaign_detail(campaigns[0][0], asked_view(), Window(MEMBERS))
    return show("campaign.html", {"detail": detail}, status=409, problem=problem, draft=note)
