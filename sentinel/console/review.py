"""The review queue, and its campaigns and findings."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, jsonify, request

from sentinel.console.access import allow, current_person
from sentinel.console.pages import (
    PAGE_SIZE,
    Window,
    asked_filters,
    asked_window,
    positioned,
    required,
    show,
    wants_json,
)
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.filters import parse_moment
from sentinel.model.findings import Finding
from sentinel.model.record import utc_now
from sentinel.services.review import triage
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.review.details import dossier, dossier_by_key, with_texts
from sentinel.services.review.misnamed import misnamed
from sentinel.services.review.notes import campaign_thread, notes_of
from sentinel.services.review.progress import first_steps
from sentinel.services.review.queue import queue as queue_rows
from sentinel.services.review.triage import IN_STATE, View
from sentinel.services.review.visits import attend

pages = Blueprint("review", __name__)

MEMBERS = 20
VIEW_ARGUMENTS = "state site topic language author since until found_after".split()


@pages.get("/")
@allow("reader")
def queue() -> Response:
    store, view, position = current_store(), asked_view(), request.args.get("skip", "")
    found = queue_rows(
        store,
        view,
        order=request.args.get("order") or "score",
        after=None if position.lstrip("-").isdigit() else position,
        limit=PAGE_SIZE + 1,
        skip=asked_window().skip,
    )
    rows = found[:PAGE_SIZE]
    counts = triage.count_states(store, view)
    data = {
        "view": view,
        "counts": counts,
        "campaigns": positioned(rows, rows[-1].position if found[PAGE_SIZE:] else None),
        "notes": notes_of(store, [row.campaign for row in rows]),
    }
    if wants_json():
        return show("queue.html", data)
    is_narrowed = view != View(state=view.state)
    return show(
        "queue.html",
        data,
        matches={m.finding.id: m for m in with_texts(store, [row.best for row in rows])},
        detail=campaign_detail(rows[0].campaign, view, Window(MEMBERS)) if rows else None,
        warnings=[] if rows else misnamed(store, view),
        is_narrowed=is_narrowed,
        steps=None if is_narrowed or any(counts.values()) else first_steps(store),
        last_visit=attend(store, current_person().name, utc_now()),
        sites=site_ids(store),
        topics=subject_names(store),
    )


@pages.get("/counts")
@allow("reader")
def counts() -> Response:
    return jsonify(triage.count_states(current_store(), asked_view()))


@pages.get("/campaigns/<campaign>")
@allow("reader")
def campaign(campaign: str) -> Response:
    """`of` names one of its findings, by which a link follows the campaign into a merge."""
    if key := request.args.get("of"):
        current = current_store().values(Finding, ["campaign"], {"key": key}, limit=1)
        campaign = current[0][0] if current else campaign
    detail = required(campaign_detail(campaign, asked_view(), asked_window(MEMBERS)), "campaign")
    return show("campaign.html", {"detail": detail})


@pages.get("/findings/<key>")
@allow("reader")
def finding(key: str) -> Response:
    found = required(dossier_by_key(current_store(), key), "finding")
    return show("finding.html", {"dossier": found})


@pages.app_template_global()
def view_arguments() -> dict[str, str]:
    """What a link passes on, so that it stays within this view."""
    return {name: value for name in VIEW_ARGUMENTS if (value := request.args.get(name))}


def asked_view() -> View:
    state = request.args.get("state") or "open"
    if state not in IN_STATE:
        raise InputError(f"{state!r} is none of {', '.join(IN_STATE)}")
    after = request.args.get("found_after")
    return View.of(asked_filters(), state, parse_moment(after) if after else None)


def campaign_detail(campaign: str, view: View, window: Window) -> dict[str, Any] | None:
    """Its findings in the view or, once they have left it, in the state that they are in now."""
    store, has_left = current_store(), False
    others = (replace(base, state=state) for base in (view, View()) for state in IN_STATE)
    for within in (view, *others):
        if in_view := store.count(Finding, within.within(campaign)):
            break
        has_left = True
    findings = triage.members(store, campaign, within, limit=window.limit, skip=window.skip)
    members = window.of(with_texts(store, findings))
    if not members.rows:
        return None
    return {
        "campaign": campaign,
        "view": within,
        "has_left": has_left,
        "in_view": in_view,
        "seen": str(triage.shown_in(store, within, campaign)),
        "verdicts": triage.count_verdicts(store, campaign),
        "best": dossier(store, members.rows[0], campaign_thread(store, campaign)),
        "members": members,
    }
