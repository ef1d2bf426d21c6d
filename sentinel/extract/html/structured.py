"""What a page says about itself in JSON-LD and <meta> elements."""

import json
from collections.abc import Iterator
from typing import Any

from sentinel.extract.html.document import Document

MAX_THINGS = 5_000
DISCUSSIONS = ("DiscussionForumPosting", "SocialMediaPosting", "Question")
ARTICLES = ("Article", "BlogPosting", "NewsArticle", "TechArticle", "Product", "Recipe")

Thing = dict[str, Any]


def things(doc: Document) -> Iterator[Thing]:
    """Every JSON-LD object on the page, each before those inside it."""
    for script in doc.tree.css('script[type="application/ld+json"]'):
        try:
            pending = [json.loads(script.text(), strict=False)]
        except ValueError, RecursionError:
            continue
        for _ in range(MAX_THINGS):
            if not pending:
                break
            value = pending.pop()
            if isinstance(value, dict):
                yield value
                value = list(value.values())
            if isinstance(value, list):
                pending += [part for part in reversed(value) if isinstance(part, dict | list)]


def declares_discussion(doc: Document) -> bool:
    return any(is_a(thing, *DISCUSSIONS) for thing in things(doc) if "author" in thing) or bool(
        doc.tree.css_first('[itemtype$="/DiscussionForumPosting"], [itemtype$="/QAPage"]')
    )


def declares_article(doc: Document) -> bool:
    return doc.meta.get("og:type") in ("article", "product") or any(
        is_a(thing, *ARTICLES) for thing in things(doc)
    )


def is_a(thing: Thing, *types: str) -> bool:
    declared = thing.get("@type")
    return any(kind in types for kind in (declared if isinstance(declared, list) else [declared]))


def text_of(thing: Thing, *properties: str) -> str | None:
    """The first of these properties that is a text, or a thing with a name."""
    for name in properties:
        value = thing.get(name)
        if isinstance(value, list) and value:
            value = value[0]
        if isinstance(value, dict):
            value = value.get("name")
        if isinstance(value, str) and value.strip():
            # JSON can spell NUL and lone surrogates, which no store accepts.
            return value.replace("\0", "").encode(errors="ignore").decode().strip()
    return None
