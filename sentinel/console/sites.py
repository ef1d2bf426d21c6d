"""Sites: the watched ones, and candidates that resemble them."""

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.charts import bar_chart
from sentinel.console.pages import (
    asked_window,
    go_back,
    required,
    saved_files,
    show,
    typed_text,
    uploads,
)
from sentinel.console.stores import current_store
from sentinel.console.tasks import start
from sentinel.errors import InputError, Stale
from sentinel.model.arguments import complete_url
from sentinel.model.record import utc_now
from sentinel.model.similar import SimilarSite
from sentinel.model.sites import Site, SiteKind
from sentinel.services.history.log import events
from sentinel.services.review.choices import imported_sites
from sentinel.services.review.triage import View, count_findings
from sentinel.services.sites import activity, config
from sentinel.services.sites.lists import read_sites, watch_listed
from sentinel.services.sites.status import site_status
from sentinel.services.topics.catalog import topic_names
from sentinel.services.web import similar

pages = Blueprint("sites", __name__)

# A site's other arguments name files on the server, or hold secrets.
FORM_OPTIONS = [name for name in config.SITE_ARGUMENTS if name not in config.ACCESS]
CANDIDATES = 20
EVENTS = 10


@pages.get("/sites")
@allow("reader")
def listing(
    problem: str | None = None, known: Site | None = None, notes: list[str] | None = None
) -> Response:
    store, window = current_store(), asked_window()
    found = store.find(Site, order=["id"], limit=window.limit, skip=window.skip)
    statuses = window.of([site_status(store, site, utc_now()) for site in found])
    data = {
        "sites": statuses,
        "open_findings": {r.site: count_findings(store, View(site=r.site)) for r in statuses.rows},
        "imported": [] if window.skip else imported_sites(store),
        "notes": notes or [],
        "problem": problem,
    }
    return show("sites.html", data, status=409 if known else 400 if problem else 200, known=known)


@pages.post("/sites")
@allow("analyst")
def add() -> Response | Redirect:
    store, url = current_store(), request.form["url"]
    options = {name: value for name, value in _typed_options().items() if value}
    try:
        if "inspect" in request.form:
            return _inspect(complete_url(url), options)
        added = config.watch_site(store, url, _kind(), options, force="force" in request.form)
    except InputError as error:
        return listing(str(error))
    if added.was_known:
        return listing(str(added), added.site)
    return redirect(url_for(".site", id=added.site.id), 303)


@pages.post("/sites/list")
@allow("analyst")
def add_list() -> Response:
    files, notes = uploads("file"), list[str]()
    if typed := typed_text("addresses").strip():
        files["The list"] = typed.encode()
    try:
        with saved_files(files) as paths:
            listed = [row for path in paths for row in read_sites(str(path), notes.append)]
            for row in listed:
                if secrets := sorted(row.arguments.keys() - FORM_OPTIONS):
                    raise row.line.error(f"only `sentinel site add` sets {', '.join(secrets)}")
            if not listed:
                raise InputError("Paste some addresses, or choose a file.")
            notes += map(str, watch_listed(current_store(), listed))
    except InputError as error:
        return listing(str(error))
    return listing(notes=notes)


@pages.get("/site")
@allow("reader")
def site(problem: str | None = None, status: int = 200) -> Response:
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
        "history": events(store, area="site", subject=site.id, limit=EVENTS),
        "problem": problem,
    }
    charts = {
        "Posts": bar_chart([period.posts for period in periods]),
        "Findings": bar_chart([period.findings for period in periods]),
    }
    written = config.written_options(site.options)
    return show(
        "site.html", data, status=status, charts=charts, steps=activity.STEPS, written=written
    )


@pages.post("/site")
@allow("analyst")
def correct() -> Response | Redirect:
    """Change the options that differ from those shown, which come along as `was_NAME`."""
    known, typed = _site(), _typed_options()
    shown = {name: request.form.get(f"was_{name}", "") for name in typed}
    changes = {name: value for name, value in typed.items() if value != shown[name]}
    try:
        if "inspect" in request.form:
            return _inspect(known.url, {name: value for name, value in typed.items() if value})
        config.change_options(current_store(), known, changes, shown)
    except InputError as error:
        return site(str(error), 409 if isinstance(error, Stale) else 400)
    return redirect(url_for(".site", id=known.id), 303)


@pages.post("/site/watch")
@allow("analyst")
def watch() -> Redirect:
    if "remove" in request.form:
        config.remove_site(current_store(), _site())
    else:
        config.set_watch(current_store(), _site(), "paused" if "pause" in request.form else "on")
    return redirect(url_for(".site", id=request.args["id"]), 303)


@pages.get("/similar")
@allow("reader")
def candidates() -> Response:
    store, window = current_store(), asked_window(CANDIDATES)
    found = similar.candidates(store, limit=window.limit, skip=window.skip)
    rows = [
        {"site": site, "watched": watched, "start": similar.start_address(site)}
        for site, watched in found
    ]
    return show("similar.html", {"candidates": window.of(rows)}, topics=topic_names(store))


@pages.post("/similar")
@allow("analyst")
def decide() -> Redirect:
    store = current_store()
    candidate = required(store.get(SimilarSite, request.args["id"]), "candidate")
    if "dismiss" in request.form:
        similar.dismiss_candidate(store, candidate.id)
    else:
        url = request.form.get("url") or similar.start_address(candidate)
        config.add_site(store, url, _kind(), {})
    return go_back()


@pages.post("/similar/search")
@allow("analyst")
def find_similar() -> Redirect:
    like = request.form["like"].strip()
    given = {"topic": like} if like in topic_names(current_store()) else {"url": complete_url(like)}
    return start("spider", f"Look for sites like {like}", {"spider": "similar", **given})


def _inspect(url: str, options: dict[str, str]) -> Redirect:
    if _kind() == "site":
        raise InputError("An ordinary site has no structure to learn, so just watch it.")
    config.check_site(current_store(), url, "forum", options)
    return start("inspect", f"Look at {url}", {"url": url, **options})


def _typed_options() -> dict[str, str]:
    return {name: request.form[name].strip() for name in FORM_OPTIONS if name in request.form}


def _site() -> Site:
    return required(current_store().get(Site, request.args["id"]), "site")


def _kind() -> SiteKind:
    return "site" if request.form.get("kind") == "site" else "forum"
