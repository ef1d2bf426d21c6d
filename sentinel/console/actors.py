"""Accounts, contacts and campaigns, and an analyst's splits and merges."""

from flask import Blueprint, Response, abort, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.analysis.contacts_phones import identity
from sentinel.console.access import allow
from sentinel.console.pages import asked_window, required, show
from sentinel.console.stores import current_store
from sentinel.model.actors import ACTORS, ActorKind, Campaign
from sentinel.model.posts import Post
from sentinel.services.actors import rulings
from sentinel.services.actors.lookup import find_actor
from sentinel.services.actors.summaries import (
    latest_posts,
    leading_actors,
    load_actor,
    post_ids,
    weekly,
)
from sentinel.services.review.triage import resolve

pages = Blueprint("actors", __name__)

POSTS = 20


@pages.get("/actors")
@allow("reader")
def listing() -> Response | Redirect:
    store, kind, window = current_store(), _asked_kind(), asked_window()
    if typed := request.args.get("q", "").strip():
        return _go_to(*find_actor(store, typed))
    actors = window.of(leading_actors(store, kind, limit=window.limit, skip=window.skip))
    return show("actors.html", {"kind": kind, "actors": actors})


@pages.get("/actor")
@pages.get("/contact", defaults={"kind": "contact"}, endpoint="contact")
@allow("reader")
def actor(kind: ActorKind | None = None) -> Response:
    store, kind, window = current_store(), kind or _asked_kind(), asked_window(POSTS)
    key = identity(request.args["id"]) if kind == "contact" else request.args["id"]
    found = required(load_actor(store, kind, key), kind)
    posts = window.of(latest_posts(store, kind, key, limit=window.limit, skip=window.skip))
    bonds = found.bonds if isinstance(found, Campaign) else []
    examples = store.get_many(Post, {post for bond in bonds for post in bond.examples})
    data = {"kind": kind, "actor": found, "count": found.posts, "posts": posts}
    return show("actor.html", data, bonds=bonds, examples=examples, weeks=weekly(found))


@pages.post("/actor/split")
@allow("analyst")
def split() -> Redirect:
    store = current_store()
    leaving = request.form.getlist("post")
    for account in request.form.getlist("account"):
        leaving += post_ids(store, "account", account)
    return _go_to("campaign", rulings.split_campaign(store, request.form["campaign"], leaving))


@pages.post("/actor/merge")
@allow("analyst")
def merge() -> Redirect:
    store = current_store()
    other = resolve(store, request.form["other"]).get("campaign")
    if other is None:
        abort(400, "Give a campaign's ID, such as c-3a9c01d27e.")
    return _go_to("campaign", rulings.merge_campaigns(store, [request.form["campaign"], other]))


@pages.post("/actor/release")
@allow("analyst")
def release() -> Redirect:
    rulings.release_campaign(current_store(), request.form["campaign"])
    return _go_to("campaign", request.form["campaign"])


def _asked_kind() -> ActorKind:
    if (kind := request.args.get("kind", "campaign")) not in ACTORS:
        abort(404, "An actor is an account, a contact or a campaign.")
    return kind


def _go_to(kind: ActorKind, key: str) -> Redirect:
    return redirect(url_for("actors.actor", kind=kind, id=key), 303)
