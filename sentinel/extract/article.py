"""Reads the main content of an ordinary page."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache, partial

from sentinel.extract.html.conventions import BLOCK_TAGS, HEADINGS, Role, hides
from sentinel.extract.html.document import MAX_TITLE, Document
from sentinel.extract.html.fields import MAX_NAME, read_author, read_date
from sentinel.extract.html.media import MAX_MEDIA, MediaFinder
from sentinel.extract.html.outline import Block
from sentinel.extract.html.structured import text_of, things
from sentinel.extract.html.styles import hidden_names, is_ruled_out
from sentinel.extract.html.text import MAX_ASIDE, MAX_LINKS, MAX_TEXT, one_line, plain_text
from sentinel.extract.html.unwrap import link_targets
from sentinel.model.extracted import Article
from sentinel.text.dates import parse_date
from sentinel.text.width import text_size

FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "dialog", "label"})
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog"})
UNWANTED = Role.BOILERPLATE | Role.COMMENTS | Role.CONTROL
SENTENCE = 60
MIN_ARTICLE = 600


def extract_article(doc: Document, now: datetime, zone: tzinfo | None = None) -> Article:
    if not doc.blocks:
        return Article(title=doc.title, text="")
    hidden = list(_hidden_blocks(doc))
    root, left_out = _main_content(doc.blocks, hidden)
    kept = list(_outside(doc.blocks[root.index : root.end], left_out))
    shown = [block for block in kept if block.is_link]
    unseen = [link for block in hidden for link in _links_in(doc, block)]
    links = shown[:MAX_LINKS] + unseen[:MAX_LINKS]
    hidden_text = "\n".join(plain_text(block.node) for block in hidden)
    author, posted_at = _byline(doc, now, zone or UTC)
    body = doc.blocks[0]
    skip = {block.node.mem_id for block in left_out}
    text = plain_text(root.node, skip)
    furniture = {block.node.mem_id for block in left_out if _is_furniture(block)}
    media = MediaFinder(doc).in_page(root.node, skip, furniture)
    cut = {
        "text": len(text) == MAX_TEXT,
        "hidden_text": len(hidden_text) > MAX_ASIDE,
        "links": len(links) < len(shown) + len(unseen),
        "media": len(media) > MAX_MEDIA,
    }
    return Article(
        title=doc.title,
        author=author,
        posted_at=posted_at,
        text=text,
        hidden_text=hidden_text[:MAX_ASIDE] or None,
        headings=_labels([block for block in kept if block.tag in HEADINGS][:MAX_LINKS]),
        anchors=_labels(links),
        links=link_targets(doc, (link.href for link in links)),
        media=media[:MAX_MEDIA],
        truncated=[name for name, is_cut in cut.items() if is_cut],
        hub=round(body.link_size / body.size, 3) if body.size else 0.0,
    )


def _main_content(blocks: list[Block], hidden: list[Block]) -> tuple[Block, set[Block]]:
    """The element with the most prose for the least clutter, and what to leave out of it."""
    prose = _sum_up(blocks, [_prose(block) for block in blocks])
    # A name such as "with-sidebar" on the box around most of the prose means nothing.
    suspects = {*hidden, *filter(_is_furniture, blocks)}
    main = next((block for block in blocks if block.tag == "main" and block.size), blocks[0])
    left_out = {
        block
        for block in suspects
        if not block.holds(main) and (prose[block.index] <= 0.6 * prose[0] or not main.holds(block))
    }
    worth = [0.0] * len(blocks)
    kept = list(_outside(blocks, left_out))
    for block in kept:
        if block.text:
            worth[block.index] = _prose(block) or -text_size(block.text) * (
                0.5 if block.href else 0.1
            )
    worth = _sum_up(blocks, worth)
    best = max(worth)
    # A catalogue or an index has no running text: its short lines and links are its content.
    if best < MIN_ARTICLE:
        return main, left_out
    root = max((block for block in kept if worth[block.index] >= 0.9 * best), key=lambda b: b.depth)
    while root.parent and root.tag == "p":
        root = root.parent
    left_out.update(block for block in blocks[root.index + 1 : root.end] if _is_link_list(block))
    return root, left_out


def _prose(block: Block) -> float:
    """The length of a block's own text, if that is part of a sentence."""
    if not block.text or block.href:
        return 0
    line = block if block.tag in BLOCK_TAGS else block.parent or block
    return text_size(block.text) if line.size - line.link_size >= SENTENCE else 0


def _sum_up(blocks: list[Block], values: list[float]) -> list[float]:
    for block in reversed(blocks):
        if block.parent:
            values[block.parent.index] += values[block.index]
    return values


def _is_furniture(block: Block) -> bool:
    if block.tag in FURNITURE_TAGS or block.attributes.get("role") in FURNITURE_ROLES:
        return True
    return bool(block.role & UNWANTED) and block.tag not in ("main", "article", "span")


def _is_link_list(block: Block) -> bool:
    return block.tag in ("div", "ul", "section", "header") and block.link_size > 0.8 * block.size


def _outside(blocks: Sequence[Block], left_out: set[Block]) -> Iterator[Block]:
    resume = 0
    for block in blocks:
        if block.index >= resume:
            if block in left_out:
                resume = block.end
            else:
                yield block


def _hidden_blocks(doc: Document) -> Iterator[Block]:
    """The outermost elements with text that their own style or a simple style rule hides."""
    names = hidden_names(doc)
    by_rule = cache(partial(is_ruled_out, names))
    resume = 0
    for block in doc.blocks:
        attributes = block.attributes
        if block.index < resume or not block.size or not attributes:
            continue
        get = attributes.get
        is_hidden = "hidden" in attributes or hides(get("style"))
        if is_hidden or (names and by_rule(block.tag, get("class"), get("id"))):
            resume = block.end
            yield block


def _links_in(doc: Document, block: Block) -> list[Block]:
    return [part for part in doc.blocks[block.index : block.end] if part.is_link]


def _labels(blocks: list[Block]) -> list[str]:
    return list(dict.fromkeys(filter(None, (one_line(b.node)[:MAX_TITLE] for b in blocks))))


def _byline(doc: Document, now: datetime, zone: tzinfo) -> tuple[str | None, datetime | None]:
    declared = next((thing for thing in things(doc) if "datePublished" in thing), {})
    author = text_of(declared, "author") or doc.meta.get("author")
    if not author and (node := doc.tree.css_first('[rel="author"], [itemprop="author"], .author')):
        author = read_author(node)
    published = text_of(declared, "datePublished") or doc.meta.get("article:published_time")
    posted_at = parse_date(published or "", now, zone)
    if not posted_at and (node := doc.tree.css_first('[itemprop="datePublished"], time')):
        written = read_date(node)
        posted_at = written.moment(now, zone) if written else None
    return author and author[:MAX_NAME], posted_at
