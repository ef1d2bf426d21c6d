"""Taking the account that Sentinel logged in with out of a page, for a case folder.

An account's name and tokens can stand anywhere in a page's frame, under any name. So only the part
with the posts is kept, and of its markup only what is known to be harmless.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus

from selectolax.lexbor import LexborNode
from w3lib.encoding import html_to_unicode

from sentinel.errors import StoreError
from sentinel.extract.barriers import offers_logout
from sentinel.extract.html.document import Document
from sentinel.model.access import Access
from sentinel.model.evidence import Evidence
from sentinel.store import Store

REMOVED = "[removed]"
UNSEEN = "script, style, template, iframe, object, meta, link, input, textarea, select"
KEPT_ATTRIBUTES = frozenset({"class", "id", "href", "src", "alt", "title", "datetime", "lang"})
# A parameter that is named as a token is, or whose value looks like one.
TOKEN = re.compile(
    r"([?&;][\w\[\]-]*(?:token|hash|sess|csrf|xsrf|nonce|auth(?!or)|key|sid|sesc|sig)[\w\[\]-]*="
    r"|[?&;](?:[\w-]+=)?(?=[\w-]*[0-9])(?=[\w-]*[a-z])(?=[\w-]{20}))[^&;#\s]*",
    re.IGNORECASE,
)
# As in "Logout [ ann ]".
BRACKETED = re.compile(r"[\[(（]\s*(\S[^\])）]{0,60}?)\s*[\])）]")
SHORTEST_SECRET = 6
ANCHOR_LENGTH, ANCHORS_EACH = 16, 40
NOTES = (
    "all of the page outside its posts, and the menu with the account's links",
    "scripts, styles, comments, form fields and all attributes but those for layout and links",
    "tokens and session IDs in addresses, and all response headers",
    "the account's name, password and cookies, wherever they stood",
)


@dataclass(slots=True)
class Secrets:
    """What one site's account is known by."""

    has_login: bool = False
    words: set[str] = field(default_factory=set)

    def scrub(self, value: Any) -> Any:
        """The same text or row without them."""
        if isinstance(value, dict):
            return {name: self.scrub(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.scrub, value))
        if not isinstance(value, str):
            return value
        text = TOKEN.sub(r"\1removed", value)
        forms = {form(word) for word in self.words for form in (str, quote, quote_plus)}
        named = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pattern = rf"(?<![a-z0-9])(?:{named})(?![a-z0-9])"
        return re.sub(pattern, REMOVED, text, flags=re.IGNORECASE) if named else text


def load_secrets(store: Store, site: str) -> Secrets:
    access = None
    # An analyst's role may not read logins. A page then shows by itself that it is a member's.
    with suppress(StoreError):
        access = store.get(Access, site)
    if access is None:
        return Secrets()
    values = [cookie.value for cookie in access.cookies]
    words = set()
    if login := access.login:
        values += login.fields.values()
        words = {login.username, login.password} - {""}
    return Secrets(access.has_login, words | {one for one in values if len(one) >= SHORTEST_SECRET})


def redact(evidence: Evidence, body: bytes, secrets: Secrets, shown: Iterable[str]) -> bytes | None:
    """None for a page that any visitor gets. `shown` are the texts and authors of its posts."""
    content_type = next((v for name, v in evidence.headers if name.lower() == "content-type"), None)
    html = html_to_unicode(content_type, body)[1]
    if not (secrets.has_login or offers_logout(html)):
        return None
    secrets.has_login = True
    page = Document(html, evidence.url).tree
    title = page.css_first("title")
    heading = (
        f"<!doctype html><meta charset=utf-8><title>{escape(title.text() if title else '')}</title>"
    )
    for node in reversed(page.css(UNSEEN)):
        node.decompose()
    if (body_node := page.body) is None:
        return secrets.scrub(heading).encode()  # type: ignore[no-any-return]
    anchors = _anchors(body_node, shown)
    for menu in reversed(list(_account_menus(body_node, anchors, secrets))):
        menu.decompose()
    kept = _smallest_around(body_node, anchors)
    return f"{secrets.scrub(heading)}{''.join(_markup(kept, secrets))}".encode(errors="replace")


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _anchors(body: LexborNode, shown: Iterable[str]) -> list[str]:
    """Pieces from all over each text, as far as the page has them."""
    whole = _squeezed(body.text())
    pieces: list[str] = []
    for text in map(_squeezed, shown):
        step = max(ANCHOR_LENGTH, len(text) // ANCHORS_EACH)
        starts = [*range(0, len(text) - ANCHOR_LENGTH, step), max(len(text) - ANCHOR_LENGTH, 0)]
        pieces += (text[start : start + ANCHOR_LENGTH] for start in starts)
    return [piece for piece in dict.fromkeys(pieces) if piece and piece in whole]


def _account_menus(
    body: LexborNode, anchors: Sequence[str], secrets: Secrets
) -> Iterator[LexborNode]:
    """Around each link that logs out, the largest part of the page that has no post."""
    seen = set()
    for link in body.css("a, button"):
        if not offers_logout(link.html or ""):
            continue
        secrets.words.update(BRACKETED.findall(link.text()))
        menu = link
        while (
            anchors
            and (outer := menu.parent)
            and outer.tag != "body"
            and not _has_any(outer, anchors)
        ):
            menu = outer
        if menu.mem_id not in seen:
            seen.add(menu.mem_id)
            yield menu


def _has_any(node: LexborNode, anchors: Sequence[str]) -> bool:
    text = _squeezed(node.text())
    return any(anchor in text for anchor in anchors)


def _smallest_around(node: LexborNode, anchors: Sequence[str]) -> LexborNode:
    while anchors:
        texts = ((child, _squeezed(child.text())) for child in node.iter())
        inner = next((one for one, text in texts if all(a in text for a in anchors)), None)
        if inner is None:
            break
        node = inner
    return node


def _markup(root: LexborNode, secrets: Secrets) -> Iterator[str]:
    """Written anew, so that nothing is copied unseen."""
    pending: list[LexborNode | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield escape(secrets.scrub(node.text()), quote=False)
        elif node.is_element_node:
            kept = ((n, v) for n, v in node.attributes.items() if v and n in KEPT_ATTRIBUTES)
            attributes = "".join(
                f' {name}="{escape(secrets.scrub(value))}"' for name, value in kept
            )
            yield f"<{node.tag}{attributes}>"
            pending += [] if node.tag in {"br", "img", "hr"} else [f"</{node.tag}>"]
            pending += reversed(list(node.iter(include_text=True)))
