"""The review queue, its campaigns and findings, and verdicts."""

from typing import Any, cast

from flask import Blueprint, Response, jsonify, request
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import (
    Window,
    asked_window,
    go_back,
    required,
    show,
    typed_text,
    wants_json,
)
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, Verdict
from sentinel.services.review import triage
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.review.details import dossier, dossier_by_key, with_texts
from sentinel.services.review.misnamed import misnamed
from sentinel.services.review.triage import IN_STATE, View

pages = Blueprint("review", __name__)

MEMBERS = 20


@pages.get("/")
@allow("reader")
def queue() -> Response:
    store, view, window = current_store(), _view(), asked_window()
    entries = window.of(triage.queue(store, view, limit=window.limit, skip=window.skip))
    return show(
        "queue.html",
        {"view": view, "counts": triage.count_states(store, view), "campaigns": entries},
        matches={m.finding.id: m for m in with_texts(store, [e.best for e in entries.rows])},
        detail=_campaign(entries.rows[0].campaign, view, Window(MEMBERS)) if entries.rows else None,
        notes=[] if entries.rows else misnamed(store, Filters(site=view.site, topic=view.topic)),
        sites=site_ids(store),
        topics=subject_names(store),
    )


@pages.get("/counts")
@allow("reader")
def counts() -> Response:
    return jsonify(triage.count_states(current_store(), _view()))


@pages.get("/campaigns/<campaign>")
@allow("reader")
def campaign(campaign: str) -> Response:
    detail = required(_campaign(campaign, _view(), asked_window(MEMBERS)), "campaign")
    return show("campaign.html", {"detail": detail})


@pages.get("/findings/<key>")
@allow("reader")
def finding(key: str) -> Response:
    found = required(dossier_by_key(current_store(), key), "finding")
    return show("finding.html", {"dossier": found})


@pages.post("/review/<target>")
@allow("analyst")
def judge(target: str) -> Response | Redirect:
    """Give a finding or campaign a verdict, take one back, or change only the note."""
    store, view, action = current_store(), _view(), request.form["action"]
    if action not in {"confirmed", "rejected", "undo", "note"}:
        raise InputError(f"{action!r} is none of confirmed, rejected, undo and note")
    where = triage.resolve(store, target)
    changed = triage.replace_note(store, where, typed_text("old_note"), typed_text("note"))
    if action == "undo":
        changed = triage.undo(store, where)
    elif action != "note":
        changed = triage.give_verdict(store, where, cast("Verdict", action), view)
    return jsonify(changed=changed) if wants_json() else go_back()


def _view() -> View:
    state = request.args.get("state") or "open"
    if state not in IN_STATE:
        raise InputError(f"{state!r} is none of {', '.join(IN_STATE)}")
    site, topic = (request.args.get(name) or None for name in ("site", "topic"))
    return View(state=state, site=site, topic=topic)


def _campaign(campaign: str, view: View, window: Window) -> dict[str, Any] | None:
    """Its findings in the view or, once a verdict has taken them out of it, all of them."""
    store = current_store()
    in_view = store.count(Finding, view.within(campaign))
    within = view if in_view else None
    findings = triage.members(store, campaign, within, limit=window.limit, skip=window.skip)
    members = window.of(with_texts(store, findings))
    if not members.rows:
        return None
    return {
        "campaign": campaign,
        "view": view,
        "in_view": in_view,
        "verdicts": triage.count_verdicts(store, campaign),
        "best": dossier(store, members.rows[0]),
        "members": members,
    }
