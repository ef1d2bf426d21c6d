"""The week at a glance, its report, and the watchlists."""

from flask import Blueprint, Response, request, url_for

from sentinel.console.access import allow
from sentinel.console.pages import show
from sentinel.console.stores import current_store
from sentinel.model.arguments import parse_duration
from sentinel.model.findings import HIGH_RISK, Finding
from sentinel.model.record import utc_now
from sentinel.services.handover.overview import Overview, overview
from sentinel.services.handover.report import overview_html, report_html
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.watchlists.catalog import load_watchlists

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
