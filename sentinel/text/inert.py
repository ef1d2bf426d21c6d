"""Crawled text made safe for chat services and mail, which all read some markup in plain text."""

import re
from urllib.parse import quote

FULL_WIDTH = 0xFEE0
# Tags, mentions, entities, links, emphasis, code, tables and template fields.
LOOK_ALIKES = {ord(sign): ord(sign) + FULL_WIDTH for sign in "<>@&[]*~`|\\{}"}
# An underscore within a word, as in a handle, is no emphasis.
EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
LINK_SIGNS = re.compile(r"(?<=\w)\.(?=[A-Za-z]{2})|:(?=//)")


def inert_line(text: str) -> str:
    """The text on one line, with look-alikes in place of the signs of markup and mentions."""
    line = " ".join(CONTROLS.sub(" ", text).split())
    return EMPHASIS.sub("＿", line.translate(LOOK_ALIKES))


def unlinked(text: str) -> str:
    """The text with its addresses broken, so that no service links to them or previews them."""
    return LINK_SIGNS.sub(lambda sign: "․" if sign[0] == "." else "꞉", text)


def inert_url(url: str) -> str | None:
    """The same http(s) address with its signs of markup percent-encoded; None for any other."""
    if not url.lower().startswith(("http://", "https://")):
        return None
    return EMPHASIS.sub("%5F", quote(url, "/:?=&#%+,;", errors="replace")).replace("~", "%7E")
