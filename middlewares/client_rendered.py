"""Recognises a page that is only a frame for scripts to fill."""

import re

from selectolax.lexbor import LexborHTMLParser

# Text is counted in bytes of UTF-8, which is fair to Chinese and Japanese.
HARDLY_ANY_TEXT = 30
MOST_TEXT_AROUND_MOUNT = 1000
LINKS_OF_A_FULL_PAGE = 40
# This runs on the event loop, and parsing may take time that is quadratic in the tags.
MOST_TAGS = 3000
SCRIPT = re.compile(rb"<script\b.*?(?:</script|\Z)", re.DOTALL)
# Where frameworks put an application.
MOUNTS = "#app, #root, #__next, #__nuxt, #main, #content, main, app-root, [ng-view], [data-app]"
SCRIPTS = 'script:not([type*="json"]):not([type*="template"])'


def is_client_rendered(body: bytes) -> bool:
    if b"<script" not in body or body.count(b"<a ") > LINKS_OF_A_FULL_PAGE:
        return False
    if body.count(b"<") > MOST_TAGS and SCRIPT.sub(b"", body).count(b"<") > MOST_TAGS:
        return False
    tree = LexborHTMLParser(body)
    if tree.css_first(SCRIPTS) is None:
        return False
    size = _visible_bytes(tree)
    if size <= HARDLY_ANY_TEXT:
        return True
    mounts = (len(mount.text(strip=True).encode()) for mount in tree.css(MOUNTS))
    return size <= MOST_TEXT_AROUND_MOUNT and min(mounts, default=size) <= len("Loading ...")


def visible_bytes(body: bytes) -> int:
    return _visible_bytes(LexborHTMLParser(body))


def _visible_bytes(tree: LexborHTMLParser) -> int:
    tree.strip_tags(["script", "style", "template"])
    # Some applications put their content in <noscript>; the others only ask for JavaScript there.
    for notice in reversed(tree.css("noscript")):
        text = notice.text(strip=True)
        if len(text) < MOST_TEXT_AROUND_MOUNT and "javascript" in text.lower():
            notice.decompose()
    return len("".join(tree.body.text().split()).encode()) if tree.body else 0
