"""Widening a forum's structure by a link that has been seen to lead to what it lacked."""

from dataclasses import replace

from sentinel.model.audit import Lead
from sentinel.model.layout import ForumStructure, Pager
from sentinel.model.pages import Page
from sentinel.strategy.induction import induce
from sentinel.strategy.paging import paging_between
from sentinel.strategy.shapes import label_shape
from sentinel.strategy.urls import local_part

# Of each kind of addition. A forum that needs more is reported as incomplete.
MOST_ADDED = 30


def extend_structure(layout: ForumStructure, lead: Lead, source: Page | None) -> ForumStructure:
    """The same structure if the lead teaches nothing that could be followed."""
    if lead.gain == "pager":
        name = "thread_pager" if lead.thread_id else "listing_pager"
        pager = _with_pager(getattr(layout, name), lead, source.number if source else 1)
        if pager != getattr(layout, name):
            return replace(layout, **{name: pager})  # type: ignore[arg-type]
    if lead.thread_id:
        return replace(layout, folds=_added(layout.folds, lead.shape))
    layout = replace(
        layout, lone_listings=_added(layout.lone_listings, *map(local_part, lead.trail))
    )
    if lead.gain != "thread":
        return replace(layout, listing_shapes=_added(layout.listing_shapes, lead.shape))
    pattern = induce(lead.siblings)
    if pattern is None or not pattern.match(lead.url):
        return layout
    return replace(layout, other_patterns=_added(layout.other_patterns, pattern.text))


def _with_pager(pager: Pager, lead: Lead, number: int) -> Pager:
    if pager.paging is None and (paging := paging_between(lead.source_url, number, lead.url)):
        return replace(pager, paging=paging)
    label = label_shape(lead.label)
    return replace(pager, labels=_added(pager.labels, label)) if label.strip("0 ") else pager


def _added(known: list[str], *more: str) -> list[str]:
    return list(dict.fromkeys([*known, *more]))[: max(MOST_ADDED, len(known))]
