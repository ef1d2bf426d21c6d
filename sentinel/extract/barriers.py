"""Tells a login wall or a challenge, which stand in place of a page, from content."""

import re
from typing import Literal

from selectolax.lexbor import LexborHTMLParser

from sentinel.model.fetched import Fetched
from sentinel.text.vocabulary import any_phrase

Barrier = Literal["challenge", "login"]

# A barrier says little. Text is counted in bytes of UTF-8, which is fair to Chinese and Japanese.
MOST_TEXT = 1500
BARE_TEXT = 300
BARE_LINKS = 10
LARGEST_PAGE = 300_000
# Middlewares ask on the event loop, and parsing may take time that is quadratic in this.
MOST_TAGS = 5000

# Marks of posts and listings. One clock may be the page's own "current time".
CLOCK = re.compile(r":(?<=\d:)[0-5]\d[\s<\"]")
CLOCKS_OF_CONTENT = 4
POST = re.compile(r"id=[\"']?(?:p|pid|post|msg|comment|reply)[-_a-z]{0,9}\d")

CHALLENGE_TITLE = re.compile(rf"{any_phrase('barriers.challenge_title')}\W*")
CHALLENGE_WORDS = re.compile(any_phrase("barriers.challenge"))
CHALLENGE_WIDGET = (
    '[class*="captcha" i], [id*="captcha" i], [src*="captcha" i], .cf-turnstile, #challenge-form'
)

LOGIN_NAME = re.compile(f"{any_phrase('barriers.member')}?{any_phrase('barriers.log_in')}")
LOGIN_DEMAND = re.compile(any_phrase("barriers.login_demand"))
# "Log in to reply" and "Please log in or register." stand beside content, not in place of it.
LESSER_DEMAND = re.compile(
    rf" or (?:register|sign up)(?! to)|[^.。]{{0,30}}{any_phrase('barriers.to_take_part')}"
)
DENIAL = re.compile(any_phrase("barriers.denial"))
LOGOUT = re.compile(
    r"(?:href|action)=[^<>]{0,200}?(?:log|sign)[_-]?(?:out|off)"
    rf"|>\s{{0,40}}{any_phrase('barriers.log_out')}\s{{0,40}}<",
    re.IGNORECASE,
)
PASSWORD_FIELD = 'input[type="password" i]'
BOILERPLATE = (
    "header, nav, aside, footer, dialog, #header, .header, #footer, #sidebar,"
    '[hidden], form[id*="hidden"], [style*="display:none"], [style*="display: none"]'
)
NOT_PROSE = ["script", "style", "template", "select", "label", "button"]


def barrier(fetched: Fetched) -> Barrier | None:
    if fetched.header("cf-mitigated") == "challenge" or fetched.header("x-amzn-waf-action"):
        return "challenge"
    if fetched.status == 401:
        return "login"
    html = fetched.text
    if not html or len(html) > LARGEST_PAGE or _shows_posts(html):
        return None
    media_type = (fetched.header("Content-Type") or "html").lower()
    if "html" not in media_type or html.count("<") > MOST_TAGS:
        return None
    return _judge(LexborHTMLParser(html), fetched)


def is_login_address(url: str) -> bool:
    return any(map(LOGIN_NAME.fullmatch, re.split(r"[/?&;=.]", url.lower().split("/", 3)[-1])))


def offers_logout(html: str) -> bool:
    """Whether the page is one that a site shows to a member who is logged in."""
    return LOGOUT.search(html) is not None


def _shows_posts(html: str) -> bool:
    """Lets nearly all of a forum's pages pass without being parsed."""
    clocks = zip(range(CLOCKS_OF_CONTENT), CLOCK.finditer(html), strict=False)
    many_clocks = len(list(clocks)) == CLOCKS_OF_CONTENT
    return many_clocks or html.count("<time") > 1 or POST.search(html) is not None


def _judge(tree: LexborHTMLParser, fetched: Fetched) -> Barrier | None:
    title = tree.css_first("title")
    names = re.split(r"\s[-|–—•·:]+\s", " ".join(title.text().lower().split())) if title else []
    has_widget = tree.css_first(CHALLENGE_WIDGET) is not None
    links = len(tree.css("a[href]"))
    tree.strip_tags(NOT_PROSE)
    for node in reversed(tree.css(BOILERPLATE)):
        node.decompose()
    # A login box that the page's heading follows is part of its header.
    landmarks = tree.css(f"{PASSWORD_FIELD}, h1, h2")
    has_password = bool(landmarks) and landmarks[-1].tag == "input"
    words = _text(tree)
    tree.strip_tags(["a"])
    size = len(_text(tree).encode(errors="replace"))
    if size > MOST_TEXT:
        return None

    bare = size < BARE_TEXT and links < BARE_LINKS
    demands = any(
        not LESSER_DEMAND.match(words, found.end()) for found in LOGIN_DEMAND.finditer(words)
    )
    if has_password:
        named = any(map(LOGIN_NAME.fullmatch, names)) or is_login_address(fetched.url)
        return "login" if demands or named or (bare and links < 3) else None
    refused = fetched.status >= 400
    signs = [
        any(map(CHALLENGE_TITLE.fullmatch, names)),
        CHALLENGE_WORDS.search(words) is not None,
        has_widget,
    ]
    if sum(signs) >= (1 if refused and links < BARE_LINKS else 2) or (bare and any(signs[:2])):
        return "challenge"
    return "login" if demands and (refused or bare or DENIAL.search(words)) else None


def _text(tree: LexborHTMLParser) -> str:
    return " ".join(tree.body.text(separator=" ").lower().split()) if tree.body else ""
