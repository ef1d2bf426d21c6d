"""A post, with its thread and history."""

from typing import Any

from flask import Blueprint, Response, request

from sentinel.console.access import allow
from sentinel.console.pages import asked_window, required, show
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.posts import Post
from sentinel.services.contacts.index import (
    count_mentions,
    post_contacts,
    posts_with,
    recorded_contacts,
)
from sentinel.services.contacts.stale import account_key
from sentinel.services.findings.campaigns import merged_contacts
from sentinel.services.findings.recording import findings_of
from sentinel.services.posts import history
from sentinel.services.review.details import dossier, with_texts
from sentinel.services.semantic.similar import more_like
from sentinel.services.semantic.vectors import encoder_installed

pages = Blueprint("posts", __name__)

THREAD_POSTS = 20
EARLIER_POSTS = 5
MOST_CONTACTS = 20
OTHER_POSTS = 4


@pages.get("/post")
@allow("reader")
def post() -> Response:
    store = current_store()
    post = required(store.get(Post, request.args["id"]), "post")
    window = asked_window(THREAD_POSTS, history.place_in_thread(store, post) - EARLIER_POSTS)
    matches = with_texts(store, findings_of(store, [post.id]))
    recorded = recorded_contacts(store, [post.id])[post.id]
    contacts = [
        {
            "contact": contact,
            "posts": count_mentions(store, contact),
            "others": [o for o in posts_with(store, contact, limit=OTHER_POSTS) if o.id != post.id],
        }
        for contact in merged_contacts(recorded, post_contacts(post))[:MOST_CONTACTS]
    ]
    data = {
        "post": post,
        "findings": [dossier(store, match) for match in matches],
        "history": history.history(store, post),
        "contacts": contacts,
        "thread": window.of(history.thread_of(store, post, limit=window.limit, skip=window.skip)),
    }
    account = account_key(post.site, post.author)
    return show("post.html", data, account=account, has_encoder=encoder_installed())


@pages.get("/post/like")
@allow("reader")
def like() -> Response:
    post = required(current_store().get(Post, request.args["id"]), "post")
    try:
        data: dict[str, Any] = {"neighbours": more_like(current_store(), post.id), "problem": None}
    except InputError as error:
        data = {"neighbours": [], "problem": str(error)}
    return show("like.html", {"post": post} | data)
