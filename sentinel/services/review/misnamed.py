"""Filters that name nothing stored, whose empty result would pass for an all-clear."""

from collections.abc import Iterator
from itertools import islice

from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.review.choices import sites_with_posts, subject_names
from sentinel.services.review.triage import IN_STATE, View
from sentinel.services.search.candidates import Candidates
from sentinel.store import Store
from sentinel.store.search import text_index

MOST_NAMES = 20


def misnamed(store: Store, filters: Filters) -> list[str]:
    """A message for each. They are no errors: a script may ask before the posts arrive."""
    site, topic, language = filters.site, filters.topic, filters.language
    messages = []
    if site and not _is_site(store, site):
        messages.append(f"There is no site {site!r}.{_known(sites_with_posts(store))}")
    if topic and not _is_subject(store, topic):
        messages.append(f"There is no topic or work {topic!r}.{_known(iter(subject_names(store)))}")
    if language and not Candidates(text_index(store)).has_language(language):
        messages.append(f"No post has the language {language!r}. Codes are like en, zh and ja.")
    return messages


def _is_site(store: Store, name: str) -> bool:
    """Imported posts have a site's name, but no record of it."""
    return bool(
        store.count(Site, {"id": name}) or store.values(Post, ["id"], {"site": name}, limit=1)
    )


def _is_subject(store: Store, name: str) -> bool:
    """Findings can outlive their topic or work."""
    views = (View(state=state, topic=name) for state in IN_STATE)
    return name in subject_names(store) or any(
        store.values(Finding, ["id"], view.where, limit=1) for view in views
    )


def _known(names: Iterator[str]) -> str:
    listed = ", ".join(islice(names, MOST_NAMES))
    return f" Known: {listed}{' and more' if next(names, None) else ''}." if listed else ""
