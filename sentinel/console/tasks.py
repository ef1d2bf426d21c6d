"""Work in the background: starting it, following it, and fetching what it has made."""

from collections.abc import Iterator, Mapping

import msgspec
from flask import (
    Blueprint,
    Response,
    abort,
    redirect,
    request,
    stream_with_context,
    url_for,
)
from werkzeug import Response as Redirect

from sentinel.console.access import allow, current_person, may
from sentinel.console.pages import asked_window, required, show, uploads, wants_json
from sentinel.console.review import asked_view
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.tasks import UNFINISHED, Task
from sentinel.services.handover import exports
from sentinel.services.tasks import board
from sentinel.services.tasks.files import FORMATS

pages = Blueprint("tasks", __name__)

TASKS = 30


def start(
    kind: str,
    title: str,
    arguments: Mapping[str, str] | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Redirect:
    """Ask for a task, and lead to its page."""
    task = board.submit(current_store(), kind, title, arguments, files)
    as_json = "json" if wants_json() else None
    return redirect(url_for("tasks.task", key=task.id, format=as_json), 303)


@pages.get("/tasks")
@allow("reader")
def listing() -> Response:
    window = asked_window(TASKS)
    found = current_store().find(Task, order=["-id"], limit=window.limit, skip=window.skip)
    return show("tasks.html", {"tasks": window.of(found)})


@pages.get("/tasks/<key>")
@allow("reader")
def task(key: str) -> Response:
    return show("task.html", {"task": task_by_id(key)})


@pages.post("/tasks/<key>/cancel")
@allow("analyst")
def cancel(key: str) -> Redirect:
    if (who := task_by_id(key).who) != current_person().name and not may("administrator"):
        abort(403, f"Only {who} or an administrator can cancel this task.")
    board.cancel(current_store(), key)
    return redirect(url_for(".task", key=key), 303)


@pages.get("/tasks/<key>/download")
@allow("analyst")
def download(key: str) -> Response:
    name = required(task_by_id(key).result.get("download"), "file")

    def pieces() -> Iterator[bytes]:
        yield from board.read_file(current_store(), key, name)

    response = Response(stream_with_context(pieces()), mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


@pages.post("/export")
@allow("analyst")
def export() -> Redirect:
    """What a view of the queue holds, or one campaign in it."""
    view, ending = asked_view(), request.form["as"]
    campaign = request.args.get("campaign", "")
    if ending not in FORMATS:
        raise InputError(f"{ending!r} is none of {', '.join(FORMATS)}")
    named = [view.state, campaign, view.topic, view.site, view.language, view.author]
    arguments = {"view": msgspec.json.encode(view).decode(), "campaign": campaign, "format": ending}
    return start("export", f"{FORMATS[ending]}: {', '.join(filter(None, named))}", arguments)


@pages.post("/export/contacts")
@allow("analyst")
def export_contacts() -> Redirect:
    if (ending := request.form["as"]) not in exports.FORMATS:
        raise InputError(f"{ending!r} is none of {', '.join(exports.FORMATS)}")
    return start("contacts", f"Contacts as {ending.upper()}", {"format": ending})


@pages.post("/encode")
@allow("analyst")
def encode() -> Redirect:
    return start("encode", "Encode new and edited posts")


@pages.post("/import")
@allow("analyst")
def import_posts() -> Redirect:
    if len(files := uploads("file")) != 1:
        raise InputError("Choose one file of posts.")
    site = request.form.get("site", "").strip()
    return start("import", f"Import {min(files)}", {"site": site}, files)


@pages.app_template_global()
def unfinished_tasks() -> int:
    return current_store().count(Task, {"state": {"$in": UNFINISHED}})


def task_by_id(key: str) -> Task:
    return required(current_store().get(Task, key), "task")
