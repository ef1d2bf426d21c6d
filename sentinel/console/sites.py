"""Sites: the watched ones, and candidates that resemble them."""

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.charts import bar_chart
from sentinel.console.pages import asked_window, go_back, required, show
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.record import utc_now
from sentinel.model.similar import SimilarSite
from sentinel.model.sites import Site, SiteKind
from sentinel.services.review.triage import View, count_findings
from sentinel.services.sites import activity, config
from sentinel.services.sites.status import site_status
from sentinel.services.web import similar

pages = Blueprint("sites", __name__)

# A site's other arguments name files on the server, or hold secrets.
FORM_OPTIONS = ("topics", "budget", "sweep", "timezone")
CANDIDATES = 20


@pages.get("/sites")
@allow("reader")
def listing(problem: str | None = None, known: Site | None = None) -> Response:
    store, window = current_store(), asked_window()
    found = store.find(Site, order=["id"], limit=window.limit, skip=window.skip)
    statuses = window.of([site_status(store, site, utc_now()) for site in found])
    open_findings = {row.site: count_findings(store, View(site=row.site)) for row in statuses.rows}
    data = {"sites": statuses, "open_findings": open_findings, "problem": problem}
    return show("sites.html", data, status=409 if known else 400 if problem else 200, known=known)


@pages.post("/sites")
@allow("analyst")
def add() -> Response | Redirect:
    options = {
        name: value for name in FORM_OPTIONS if (value := request.form.get(name, "").strip())
    }
    try:
        added = config.watch_site(
            current_store(), request.form["url"], _kind(), options, force="force" in request.form
        )
    except InputError as error:
        return listing(str(error))
    if added.was_known:
        return listing(str(added), added.site)
    return redirect(url_for(".site", id=added.site.id), 303)


@pages.get("/site")
@allow("reader")
def site() -> Response:
    store, site, now = current_store(), _site(), utc_now()
    step = request.args.get("step") or activity.fitting_step(store, site.id, now)
    periods = activity.activity(store, site.id, step, now)
    data = {
        "status": site_status(store, site, now),
        "options": site.options,
        "layout": site.layout,
        "rendered": site.rendered,
        "open_findings": count_findings(store, View(site=site.id)),
        "upcoming": activity.upcoming_pages(store, site.id),
        "step": step,
        "activity": periods,
    }
    charts = {
        "Posts": bar_chart([period.posts for period in periods]),
        "Findings": bar_chart([period.findings for period in periods]),
    }
    return show("site.html", data, charts=charts, steps=activity.STEPS)


@pages.post("/site/watch")
@allow("analyst")
def watch() -> Redirect:
    config.set_watch(current_store(), _site(), "paused" if "pause" in request.form else "on")
    return go_back()


@pages.get("/similar")
@allow("reader")
def candidates() -> Response:
    window = asked_window(CANDIDATES)
    found = similar.candidates(current_store(), limit=window.limit, skip=window.skip)
    rows = [{"site": site, "watched": watched} for site, watched in found]
    return show("similar.html", {"candidates": window.of(rows)})


@pages.post("/similar")
@allow("analyst")
def decide() -> Redirect:
    store = current_store()
    candidate = required(store.get(SimilarSite, request.args["id"]), "candidate")
    if "dismiss" in request.form:
        similar.dismiss_candidate(store, candidate.id)
    else:
        config.add_site(store, candidate.url, _kind(), {})
    return go_back()


def _site() -> Site:
    return required(current_store().get(Site, request.args["id"]), "site")


def _kind() -> SiteKind:
    return "site" if request.form.get("kind") == "site" else "forum"
