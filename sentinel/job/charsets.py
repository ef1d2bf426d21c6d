"""Which to believe when a response's header, its markup and its bytes disagree on the charset."""

from frostwork.encoding import autodetect_encoding, codec_name
from scrapy.http import TextResponse
from w3lib.encoding import html_body_declared_encoding

LOST = "\ufffd"
# Shares of the characters beyond ASCII. Forums cut titles in mid-character, so the right charset
# loses a few too. Text in any other charset loses most of them as UTF-8.
MOST_LOST = 0.05
MOST_LOST_AS_UTF_8 = 0.34


def rightly_decoded(response: TextResponse) -> TextResponse:
    """Scrapy believes the header, which is often only the server's default."""
    body = response.body
    if body.isascii() or response.encoding.startswith("utf-16"):
        return response
    if _lost_share(as_utf_8 := _read_as(response, "utf-8")) <= MOST_LOST_AS_UTF_8:
        return as_utf_8
    in_markup = html_body_declared_encoding(body) or response.encoding
    if in_markup == response.encoding and LOST not in response.text:
        return response
    detected = codec_name(autodetect_encoding(body, url=response.url)) or in_markup
    # A charset of one byte a character reads any bytes at all, so that is the weaker evidence.
    return min(
        (_read_as(response, name) for name in (detected, response.encoding, in_markup)),
        key=lambda one: (_lost_share(one) > MOST_LOST, len(one.text) == len(body)),
    )


def _read_as(response: TextResponse, encoding: str) -> TextResponse:
    return response if response.encoding == encoding else response.replace(encoding=encoding)


def _lost_share(response: TextResponse) -> float:
    text = response.text
    lost = text.count(LOST)
    return lost and lost / (len(text) - len(text.encode("ascii", "ignore")))
