"""Puts the console's parts together."""

import logging
from importlib import import_module
from importlib.resources import files
from pathlib import PurePath

from flask import Flask, Response, abort, request
from jinja2 import PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from sentinel.console import access, formats, marking
from sentinel.console.guard import Guard
from sentinel.console.pages import link_here, link_to_page, show
from sentinel.console.stores import Stores
from sentinel.errors import InputError, Stale, StoreError

logger = logging.getLogger(__name__)

# Each name is a module of this package that holds a blueprint called `pages`.
AREAS = """accounts history review verdicts posts search sites topics topic_care copies works graph
    tasks overview actors""".split()
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(stores: Stores, guard: Guard, start_secret: str) -> Flask:
    # Flask's own loaders need real folders, which a zipped egg lacks.
    app = Flask(__name__, static_folder=None)
    app.jinja_options = {
        "loader": PackageLoader("sentinel.console"),
        "autoescape": True,
        "undefined": StrictUndefined,
        "finalize": formats.without_cards,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    # The server limits a form's size.
    app.config["MAX_FORM_MEMORY_SIZE"] = None
    app.jinja_env.filters |= formats.FILTERS | marking.FILTERS
    # Imported macros see globals only.
    app.jinja_env.globals |= {"link_here": link_here, "link_to_page": link_to_page}
    app.jinja_env.globals["request"] = request
    guard.install(app)
    stores.install(app)
    access.install(app, start_secret)
    for area in AREAS:
        app.register_blueprint(import_module(f"sentinel.console.{area}").pages)
    app.add_url_rule("/static/<name>", "static", _static)
    app.register_error_handler(InputError, lambda error: _problem(400, str(error)))
    app.register_error_handler(Stale, lambda error: _problem(409, str(error)))
    app.register_error_handler(HTTPException, lambda error: _problem(error.code, error.description))
    app.register_error_handler(StoreError, _store_failed)
    return app


@access.allow("anyone")
def _static(name: str) -> Response:
    shipped = {file.name: file for file in (files("sentinel.console") / "static").iterdir()}
    if name not in shipped:
        abort(404)
    response = Response(shipped[name].read_bytes(), mimetype=MEDIA_TYPES[PurePath(name).suffix])
    response.cache_control.no_cache = True
    response.add_etag()
    response.make_conditional(request)
    return response


def _store_failed(error: StoreError) -> Response:
    # The message names the store's location, which analysts must not see.
    logger.error("%s", error)
    return _problem(503, "The store cannot be used just now. The console's log gives the cause.")


def _problem(status: int, message: str) -> Response:
    return show("problem.html", {"problem": message}, status=status)
