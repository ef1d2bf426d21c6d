"""Wrapper induction: learns a forum's template from a few of its thread pages."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sentinel.extract.html.conventions import Role
from sentinel.extract.html.document import Document
from sentinel.extract.induction import first_posts
from sentinel.extract.induction.classify import objection
from sentinel.extract.induction.date_format import day_comes_first, year_comes_first
from sentinel.extract.induction.explanation import Explanation
from sentinel.extract.induction.field_selectors import (
    FieldTrials,
    omitted_selector,
    signature_selector,
)
from sentinel.extract.induction.post_ids import identity
from sentinel.extract.induction.records import PostGroup, layout_of, layouts
from sentinel.extract.induction.signatures import appends_signatures
from sentinel.extract.induction.survey import SamplePage, survey
from sentinel.extract.induction.zone import learn_zone
from sentinel.model.template import Template
from sentinel.text.dates import WrittenDate

# A question, its answers and the comments on them.
MAX_KINDS = 3
MAX_COMPARED = 100


def learn_template(
    docs: Sequence[Document], now: datetime, explanation: Explanation | None = None
) -> Template | None:
    """The template that fits these pages of one forum, or None if they are not threads.

    An `explanation` is filled in with what was considered.
    """
    template = _learn(survey(docs), now, explanation)
    if template is None and docs and all(doc.tree.css_first("blockquote") for doc in docs):
        return _learn(survey(docs, indented=True), now, explanation)
    return template


def _learn(
    pages: Sequence[SamplePage], now: datetime, explanation: Explanation | None
) -> Template | None:
    kinds: list[PostGroup] = []
    templates: list[Template] = []
    dates: list[WrittenDate] = []
    while len(kinds) < MAX_KINDS and (layout := _next_kind(pages, kinds, explanation)):
        parts = first_posts.without_odd_openings(layout)
        kinds.append(layout)
        templates.append(_template(layout, parts))
        dates += parts.dates(parts.date)
        if explanation:
            explanation.add_fields(parts)
        for record in layout.records:
            record.page.take(record.start, record.end)
    records = [record for layout in kinds for record in layout.records]
    if not records or 2 * len({record.page for record in records}) < len(pages):
        return None
    template, *template.variants = templates
    template.appends_signatures = appends_signatures(kinds[0].records, template)
    template.day_first = day_comes_first(dates, pages)
    template.year_first = year_comes_first(dates, pages)
    learn_zone(template, pages, now)
    return template


def _template(layout: PostGroup, parts: FieldTrials) -> Template:
    author = parts.author()
    source = identity(parts.ranks, parts.names(author))
    return Template(
        post=layout.post,
        body=layout.body,
        author=author,
        guest=parts.guest(author),
        date=parts.date,
        signature=signature_selector(layout.records),
        omit=omitted_selector(layout.records),
        id_holder=source.holder,
        id_attribute=source.attribute,
        id_is_position=source.is_position,
        rows_before=layout.rows_before,
        rows_after=layout.rows_after,
    )


def _next_kind(
    pages: Sequence[SamplePage], known: Sequence[PostGroup], explanation: Explanation | None
) -> PostGroup | None:
    """The surest kind of post among what the known ones leave."""
    for layout, rejection in _judged_groups(pages, known):
        if explanation:
            explanation.add_group(layout, len(known) + 1, rejection)
        if rejection is None:
            return layout
    return None


def _judged_groups(
    pages: Sequence[SamplePage], known: Sequence[PostGroup]
) -> Iterator[tuple[PostGroup, str | None]]:
    free = {page: page.free_blocks() for page in pages if page.dates or page.authors}
    if not known:
        yield from ((layout, objection(layout)) for layout in layouts(free))
        return
    main = known[0]
    if same_body := layout_of(main.body, free):
        yield same_body, objection(same_body)
    if not main.is_one_a_page and not main.records[0].post.role & Role.COMMENTS:
        free = {page: first_posts.before_replies(page, blocks) for page, blocks in free.items()}
    for layout in layouts({page: free[page] for page in free if page.dates}):
        opens = first_posts.opens(layout, known)
        if _takes_bylines(layout, main):
            yield layout, "their bodies' selector also matches the bylines of the known posts"
        elif opens or _encloses(layout, main) or first_posts.follow(layout, known):
            yield layout, objection(layout, has_replies=opens)
        else:
            yield layout, "they neither open, enclose nor follow the posts already found"


def _takes_bylines(layout: PostGroup, known: PostGroup) -> bool:
    """Such matches would be read as posts, and so be lost to the posts that they head."""
    taken = sum(
        page.aside[block.index] == Role.POST
        and not page.bylines.isdisjoint(range(block.index, block.end))
        for page in {record.page for record in known.records}
        for block in page.select(layout.body)
    )
    return layout.body != known.body and 2 * taken > len(known.records)


def _encloses(layout: PostGroup, comments: PostGroup) -> bool:
    """Whether these are the answers that the known posts comment on."""
    enclosing = sum(
        any(
            record.page is inner.page and record.post.holds(inner.post)
            for inner in comments.records[:MAX_COMPARED]
        )
        for record in layout.records[:MAX_COMPARED]
    )
    return not layout.is_one_a_page and enclosing > 1
