"""Search."""

from flask import Blueprint, Response, request

from sentinel.console.access import allow
from sentinel.console.pages import asked_filters, keep_in_links, positioned, show
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.search import Results
from sentinel.services.review.choices import site_ids, subject_names
from sentinel.services.review.misnamed import misnamed
from sentinel.services.search.browsing import PagingSearcher, ResultPage

pages = Blueprint("search", __name__)

HITS = 10
LANGUAGES = {"en": "English", "zh": "中文", "ja": "日本語"}


@pages.get("/search")
@allow("reader")
def search() -> Response:
    store, query = current_store(), request.args.get("q", "").strip()
    page, problem = None, None
    try:
        filters = asked_filters()
        page = _page(query, filters) if query or filters != Filters() else None
    except InputError as error:
        problem = str(error)
    results = page.results if page else Results(query=query, hits=[], translations=[], notes=[])
    data = {
        "query": query,
        "problem": problem,
        "translations": results.translations,
        "notes": results.notes,
        "count": page.count if page else None,
        "count_is": page.precision if page else None,
        "hits": positioned(results.hits, page.next if page else None),
    }
    choices = {"sites": site_ids(store), "topics": subject_names(store), "languages": LANGUAGES}
    return show("search.html", data, status=400 if problem else 200, **choices)


def _page(query: str, filters: Filters) -> ResultPage:
    store = current_store()
    searcher = PagingSearcher(store, max(request.args.get("newest", 0, int), 0))
    # Posts that arrive meanwhile would push hits on to the next page.
    keep_in_links(newest=searcher.newest)
    page = searcher.page(
        query,
        filters,
        position=request.args.get("skip", ""),
        limit=HITS,
        reader=request.args.get("reader") or None,
        latest_first=request.args.get("order") == "latest",
    )
    page.results.notes += misnamed(store, filters)
    return page
