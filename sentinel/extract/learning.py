"""Learns a forum's template from a few of its thread pages."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from sentinel.extract.conventions import PROFILE_LINK, Role
from sentinel.extract.document import Document
from sentinel.extract.evidence import Page, any_between, survey
from sentinel.extract.layout import Found, Layout, Record, layouts
from sentinel.extract.outline import Block
from sentinel.extract.parts import Parts, signature_selector
from sentinel.extract.zones import day_comes_first, utc_offset
from sentinel.model.template import Template
from sentinel.text.dates import WrittenDate

MIN_TITLE = 12


def learn_template(docs: Sequence[Document], now: datetime) -> Template | None:
    """The template that fits these pages of one forum, or None if they are not threads."""
    pages = survey(docs)
    found = layouts({page: page.doc.blocks for page in pages})
    main = next(filter(_is_thread, found), None)
    if main is None:
        return None
    opening = _opening_before(main, pages)
    if opening is None and (replies := _replies_after(main)):
        opening, main = main, replies
    records = main.records + (opening.records if opening else [])
    if 2 * len({record.page for record in records}) < len(pages):
        return None
    template, dates = _template(main)
    if opening:
        template.opening, opening_dates = _template(opening)
        dates += opening_dates
    root = docs[0].tree.root
    language = (root.attrs.get("lang") if root else None) or ""
    template.day_first = day_comes_first(dates, language.lower())
    template.utc_offset = utc_offset(main.records, now, template.day_first)
    return template


def _template(layout: Layout) -> tuple[Template, list[WrittenDate]]:
    parts = Parts(layout.records)
    id_holder, id_attribute = parts.identity()
    template = Template(
        post=layout.post,
        body=layout.body,
        author=parts.author(),
        date=parts.date(),
        signature=signature_selector(layout.records),
        id_holder=id_holder,
        id_attribute=id_attribute,
        rows_before=layout.rows_before,
        rows_after=layout.rows_after,
    )
    return template, parts.dates(template.date)


def _opening_before(replies: Layout, pages: Sequence[Page]) -> Layout | None:
    """A first post of another kind, between the page's heading and its first reply."""
    starts = {record.page: record.start for record in reversed(replies.records)}
    candidates: Found = {}
    for page in pages:
        start = starts.get(page, len(page.doc.blocks))
        before = [block for block in page.doc.blocks[:start] if block.end <= start]
        heading = next((block.index for block in before if block.tag == "h1"), 0)
        candidates[page] = [block for block in before if block.index > heading]
    for layout in layouts(candidates):
        for record in layout.records:
            record.end = min(record.end, starts.get(record.page, record.end))
        if _is_one_a_page(layout) and _is_thread(layout):
            return layout
    return None


def _replies_after(opening: Layout) -> Layout | None:
    if not _is_one_a_page(opening):
        return None
    candidates = {record.page: record.page.doc.blocks[record.end :] for record in opening.records}
    ends = {record.page: record.end for record in opening.records}
    for layout in filter(_is_thread, layouts(candidates)):
        if all(record.start >= ends[record.page] for record in layout.records):
            return layout
    return None


def _is_one_a_page(layout: Layout) -> bool:
    return len(layout.records) == len({record.page for record in layout.records})


def _is_thread(layout: Layout) -> bool:
    records = layout.records
    dated = sum(record.has(record.page.dates) for record in records) / len(records)
    signed = sum(record.has(record.page.authors) for record in records) / len(records)
    named = sum(_is_named_post(record) for record in records) / len(records)
    if 2 * sum(map(_has_prose, records)) < len(records):
        return False
    # Repetition is evidence too, so a lone post needs more of the other kinds.
    if _is_one_a_page(layout):
        return dated > 0.5 and signed + named > 1.5 and not _is_listing(records)
    if dated + signed + named < (1 if dated > 0.7 else 1.7):
        return False
    return not _is_listing(records)


def _has_prose(record: Record) -> bool:
    body = record.body
    return record.page.prose[body.index] > 0 and body.link_size < 0.7 * body.size


def _is_named_post(record: Record) -> bool:
    return bool((record.body.role | record.post.role) & (Role.POST | Role.BODY))


def _is_listing(records: Sequence[Record]) -> bool:
    """Whether most records are teasers, each under a title of its own that leads elsewhere."""
    titles = [(record.page, title) for record in records if (title := _linked_title(record))]
    distinct = sum(count == 1 for count in Counter(titles).values())
    return 2 * distinct > len(records)


def _linked_title(record: Record) -> str | None:
    page = record.page
    for block in page.doc.blocks[record.start : record.body.end]:
        if block.link is block and _is_title_link(record, block):
            title = " ".join(block.node.text().split())
            if title[-MIN_TITLE:] not in (page.doc.title or ""):
                return title
    return None


def _is_title_link(record: Record, link: Block) -> bool:
    page, body = record.page, record.body
    href = link.attributes["href"] or ""
    if page.aside[link.index] or PROFILE_LINK.search(href) or _leads_to_own_post(record, href):
        return False
    if any_between(page.dates, link.index, link.end):
        return False
    if any_between(page.authors, link.index, link.end):
        return False
    is_heading = (link.role | (link.parent.role if link.parent else 0)) & Role.TITLE
    is_in_prose = body.holds(link) and 3 * link.size < body.size
    return bool(link.size > 3 and is_heading) or (link.size >= MIN_TITLE and not is_in_prose)


def _leads_to_own_post(record: Record, href: str) -> bool:
    _, mark, fragment = href.partition("#")
    nearby = record.page.doc.blocks[max(0, record.start - 2) : record.body.index + 1]
    names = (block.attributes.get(name) for block in nearby for name in ("id", "name"))
    return bool(mark) and (not fragment or fragment in names)
