"""Who did what, and when."""

from flask import Blueprint, Response, request

from sentinel.console.access import allow
from sentinel.console.pages import PAGE_SIZE, positioned, show
from sentinel.console.stores import current_store
from sentinel.model.findings import short_id
from sentinel.services.history.log import events

pages = Blueprint("history", __name__)


@pages.get("/history")
@allow("reader")
def listing() -> Response:
    asked = {name: request.args.get(name) for name in ("area", "subject", "who")}
    found = events(current_store(), **asked, before=request.args.get("skip"), limit=PAGE_SIZE + 1)
    following = found[-2].id if len(found) > PAGE_SIZE else None
    data = {"events": positioned(found[:PAGE_SIZE], following)}
    return show("history.html", data, short_id=short_id)
