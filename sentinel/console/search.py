"""Search."""

from dataclasses import fields
from threading import Lock

from flask import Blueprint, Response, request

from sentinel.console.access import allow
from sentinel.console.pages import asked_window, keep_in_links, show
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.filters import Filters, parse_filters
from sentinel.model.search import Results
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.review.misnamed import misnamed
from sentinel.services.search.searcher import Searcher

pages = Blueprint("search", __name__)

HITS = 10
LANGUAGES = {"en": "English", "zh": "中文", "ja": "日本語"}
# All searches share the dictionaries' connections.
searching = Lock()


@pages.get("/search")
@allow("reader")
def search() -> Response:
    store, window, query = current_store(), asked_window(HITS), request.args.get("q", "").strip()
    results, problem = Results(query=query, hits=[], translations=[], notes=[]), None
    try:
        filters = parse_filters(**{f.name: request.args.get(f.name) for f in fields(Filters)})
        if query:
            with searching:
                searcher = Searcher(store, max(request.args.get("newest", 0, int), 0))
                # Posts that arrive meanwhile would push hits on to the next page.
                keep_in_links(newest=searcher.newest)
                results = searcher.search(
                    query,
                    filters,
                    limit=window.limit,
                    skip=window.skip,
                    reader=request.args.get("reader") or None,
                )
                results.notes += misnamed(store, filters)
    except InputError as error:
        problem = str(error)
    data = {
        "query": query,
        "problem": problem,
        "translations": results.translations,
        "notes": results.notes,
        "hits": window.of(results.hits),
    }
    choices = {"sites": site_ids(store), "topics": subject_names(store), "languages": LANGUAGES}
    return show("search.html", data, status=400 if problem else 200, **choices)
