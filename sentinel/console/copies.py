"""Copies of protected works."""

from io import BytesIO
from itertools import islice

from flask import Blueprint, Response, abort, request, send_file

from sentinel.console.access import allow
from sentinel.console.pages import asked_window, show
from sentinel.console.stores import current_store
from sentinel.model.works import Work
from sentinel.services.copies.report import COLUMNS, ranked_copies, takedown_list
from sentinel.services.review.choices import work_ids
from sentinel.services.review.details import dossier_by_key
from sentinel.services.review.export import write_csv

pages = Blueprint("copies", __name__)


@pages.get("/copies")
@allow("reader")
def listing() -> Response:
    store, window, work = current_store(), asked_window(), _work()
    rows = list(islice(ranked_copies(store, work), window.skip, window.skip + window.limit))
    return show(
        "copies.html",
        {"work": work, "copies": window.of(rows)},
        dossier=dossier_by_key(store, rows[0]["finding"]) if rows else None,
        works=work_ids(store),
    )


@pages.get("/copies/takedown.csv")
@allow("reader")
def takedown() -> Response:
    file = BytesIO()
    write_csv(takedown_list(current_store(), _work()), COLUMNS, file)
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="takedown.csv")


def _work() -> str | None:
    """An empty list for a mistyped name would pass for an all-clear."""
    name = request.args.get("work") or None
    if name and not current_store().count(Work, {"id": name}):
        abort(404, f"No such work: {name!r}. Copies offers the names of the registered ones.")
    return name
