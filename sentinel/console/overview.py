"""The week at a glance, its report, and the watchlists."""

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import show, typed_text
from sentinel.console.stores import current_store
from sentinel.console.tasks import start
from sentinel.model.arguments import parse_duration
from sentinel.model.findings import HIGH_RISK, Finding
from sentinel.model.record import utc_now
from sentinel.model.watchlists import Watchlist
from sentinel.services.handover.overview import Overview, overview
from sentinel.services.handover.report import overview_html, report_html
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.watchlists.catalog import add_entries, load_watchlists, remove_entries

pages = Blueprint("overview", __name__)


@pages.get("/overview")
@allow("reader")
def glance() -> Response:
    store, data = current_store(), _asked_overview()
    return show(
        "overview.html",
        {"overview": data},
        html=overview_html(data, _link),
        sites=site_ids(store),
        topics=subject_names(store),
    )


@pages.get("/report")
@allow("reader")
def report() -> Response:
    data = _asked_overview()
    name = f"sentinel-report-{data.until:%Y-%m-%d}.html"
    return Response(
        report_html(data), headers={"Content-Disposition": f"attachment; filename={name}"}
    )


@pages.get("/watchlists")
@allow("reader")
def watchlists() -> Response:
    store, rows = current_store(), []
    for watchlist in load_watchlists(store):
        waiting = {"verdict": None, "topic": watchlist.id, "flagged": True}
        grave = store.count(Finding, {**waiting, "score": {"$gte": HIGH_RISK}})
        rows.append({"watchlist": watchlist, "open": store.count(Finding, waiting), "grave": grave})
    return show("watchlists.html", {"watchlists": rows})


@pages.post("/watchlists")
@allow("analyst")
def add_to_watchlist() -> Redirect:
    entries = [line for line in typed_text("entries").splitlines() if line.strip()]
    return _applied(add_entries(current_store(), request.form["name"].strip(), entries))


@pages.post("/watchlists/remove")
@allow("analyst")
def remove_from_watchlist() -> Redirect:
    entries = request.form.getlist("entry")
    return _applied(remove_entries(current_store(), request.form["name"], entries))


def _applied(watchlist: Watchlist) -> Redirect:
    if not watchlist.entries:
        return redirect(url_for("overview.watchlists"), 303)
    return start("watchlist", f"Apply the watchlist {watchlist.id}", {"name": watchlist.id})


def _asked_overview() -> Overview:
    period = parse_duration(request.args.get("period") or "7d")
    site, topic = (request.args.get(name) or None for name in ("site", "topic"))
    return overview(current_store(), utc_now(), period, site, topic)


def _link(kind: str, key: str) -> str:
    match kind:
        case "topic" | "site":
            return url_for("review.queue", **{kind: key})  # type: ignore[arg-type]
        case "health":
            return url_for("sites.site", id=key)
        case "finding":
            return url_for("review.finding", key=key)
    return url_for("actors.actor", kind=kind, id=key)
