"""Registering and removing protected works."""

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import allow
from sentinel.console.pages import saved_files, show, typed_text, uploads
from sentinel.console.stores import current_store
from sentinel.console.tasks import start
from sentinel.errors import InputError
from sentinel.model.works import Work
from sentinel.services.copies import works
from sentinel.services.copies.files import read_work

pages = Blueprint("works", __name__)


@pages.get("/works")
@allow("reader")
def listing(problem: str | None = None) -> Response:
    data = {"works": works.list_works(current_store()), "problem": problem}
    return show("works.html", data, status=400 if problem else 200)


@pages.post("/works")
@allow("analyst")
def add() -> Redirect:
    store, may_replace = current_store(), "replace" in request.form
    try:
        texts = _given_texts()
        for name, known in store.get_many(Work, texts).items():
            if known.text != texts[name] and not may_replace:
                raise InputError(f"Another text is registered as {name}. Rename it, or replace it.")
        with store.batch():
            for name, text in texts.items():
                works.add_work(store, name, text, replace=may_replace)
    except InputError as error:
        return listing(str(error))
    title = f"Look for {', '.join(texts)} in the stored posts"
    return start("works", title, {"names": "\n".join(texts)})


@pages.post("/work")
@allow("analyst")
def change() -> Redirect:
    [name] = works.work_names(current_store(), request.args["id"])
    if "remove" in request.form:
        works.remove_works(current_store(), [name])
        return redirect(url_for(".listing"), 303)
    return start("spider", f"Search the web for {name}", {"spider": "copies", "work": name})


def _given_texts() -> dict[str, str]:
    """By name: a file's own, unless it is the only text and a name was typed."""
    name, pasted, files = request.form.get("name", "").strip(), typed_text("text"), uploads("file")
    if pasted.strip():
        if files or not name:
            raise InputError("Give either files, or a text and its name.")
        files["The text"] = pasted.encode()
    if not files:
        raise InputError("Paste a text, or choose files.")
    with saved_files(files) as paths:
        texts = {path.stem: read_work(path) for path in paths}
    return {name: texts.popitem()[1]} if name and len(texts) == 1 else texts
