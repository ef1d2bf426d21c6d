"""Learns a forum's template from a few of its thread pages."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import starmap

from sentinel.extract.html.conventions import Role
from sentinel.extract.html.document import Document
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.classify import is_thread, repeats_heading, says_something
from sentinel.extract.induction.date_format import day_comes_first, year_comes_first
from sentinel.extract.induction.features import SamplePage, survey
from sentinel.extract.induction.field_selectors import (
    FieldTrials,
    omitted_selector,
    signature_selector,
)
from sentinel.extract.induction.post_ids import identity
from sentinel.extract.induction.records import PostGroup, layout_of, layouts
from sentinel.extract.induction.signatures import appends_signatures
from sentinel.extract.induction.zone import learn_zone
from sentinel.model.template import Template
from sentinel.text.dates import WrittenDate

# A question, its answers and the comments on them.
MAX_KINDS = 3


def learn_template(docs: Sequence[Document], now: datetime) -> Template | None:
    """The template that fits these pages of one forum, or None if they are not threads."""
    template = _learn(survey(docs), now)
    if template is None and docs and all(doc.tree.css_first("blockquote") for doc in docs):
        return _learn(survey(docs, indented=True), now)
    return template


def _learn(pages: Sequence[SamplePage], now: datetime) -> Template | None:
    kinds: list[PostGroup] = []
    templates: list[Template] = []
    dates: list[WrittenDate] = []
    while len(kinds) < MAX_KINDS and (layout := next(_next_kind(pages, kinds), None)):
        _release_undated_openings(layout)
        parts = FieldTrials(layout.records)
        if parts.undated(parts.date) and _release_odd_openings(layout):
            parts = FieldTrials(layout.records)
        kinds.append(layout)
        templates.append(_template(layout, parts))
        dates += parts.dates(parts.date)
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


def _release_undated_openings(layout: PostGroup) -> None:
    """A first post can share its replies' body, but have its byline further away."""
    undated = {record for record in layout.records if not record.has(record.page.dates)}
    if 2 * len(undated) < len(layout.records):
        layout.release(undated.intersection(layout.firsts))


def _release_odd_openings(layout: PostGroup) -> bool:
    """Or it shares their box too, but has a byline of another make. Says whether any did."""
    firsts = layout.firsts
    replies = [record for record in layout.records if record not in firsts]
    date = FieldTrials(replies).date if replies else None
    odd = FieldTrials(firsts).undated(date) if date else set()
    layout.release(odd)
    return bool(odd)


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


def _next_kind(pages: Sequence[SamplePage], known: Sequence[PostGroup]) -> Iterator[PostGroup]:
    """Kinds of post among what the known ones leave, the surest first."""
    free = {page: page.free_blocks() for page in pages if page.dates or page.authors}
    if not known:
        yield from filter(is_thread, layouts(free))
        return
    main = known[0]
    same_body = layout_of(main.body, free)
    if same_body and is_thread(same_body):
        yield same_body
    if not main.is_one_a_page and not main.records[0].post.role & Role.COMMENTS:
        free = {page: _before_posts(page, blocks) for page, blocks in free.items()}
    for layout in layouts({page: free[page] for page in free if page.dates}):
        opens = _opens(layout, known)
        fits = opens or _encloses(layout, main) or _follows(layout, known)
        if fits and is_thread(layout, has_replies=opens):
            yield layout


def _before_posts(page: SamplePage, blocks: list[Block]) -> list[Block]:
    first = min((post.start for post in page.taken), default=len(page.doc.blocks))
    return [block for block in blocks if block.index < first and block.end > page.heading]


def _encloses(layout: PostGroup, comments: PostGroup) -> bool:
    """Whether these are the answers that the known posts comment on."""
    enclosing = sum(
        any(
            record.page is inner.page and record.post.holds(inner.post)
            for inner in comments.records[:100]
        )
        for record in layout.records[:100]
    )
    return not layout.is_one_a_page and enclosing > 1


def _follows(replies: PostGroup, known: Sequence[PostGroup]) -> bool:
    if len(known) > 1 or not known[0].is_one_a_page:
        return False
    if not any(map(says_something, replies.records)):
        return False
    ends = {record.page: record.end for record in known[0].records}
    return all(record.start >= ends.get(record.page, 0) for record in replies.records)


def _opens(opening: PostGroup, known: Sequence[PostGroup]) -> bool:
    """Whether this is a first post: one to a page, between its heading and its replies."""
    if any(layout.is_one_a_page for layout in known[1:]) or not opening.is_one_a_page:
        return False
    replies = sorted((r for layout in known for r in layout.records), key=lambda r: -r.start)
    first_reply = {record.page: record for record in replies}
    pairs = [(r, first_reply[r.page]) for r in opening.records if r.page in first_reply]
    if any(r.body.index > reply.start or r.body.end <= r.page.heading for r, reply in pairs):
        return False
    return 2 * sum(starmap(repeats_heading, pairs)) <= len(pairs) - 1 or not pairs
