"""The mail addresses that a CDN hides from programs, and that a browser shows."""

import re

from selectolax.lexbor import LexborHTMLParser

# A CDN writes each byte of a mail address in hexadecimal, XORed with the first.
SCRAMBLED = re.compile(r"(?:[\da-f]{2}){4,400}")
SCRAMBLED_LINK = "/email-protection#"
MAIL = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,253}", re.ASCII)
MAIL_PLACEHOLDER = re.compile(r"\[email\sprotected\]")


def reveal_mail(tree: LexborHTMLParser, html: str) -> None:
    """Do what a browser would, with the script that a CDN adds to unscramble mail addresses."""
    if SCRAMBLED_LINK in html:
        for link in tree.css(f'a[href*="{SCRAMBLED_LINK}"]'):
            if address := _unscrambled((link.attrs.get("href") or "").partition("#")[2]):
                link.attrs["href"] = f"mailto:{address}"
    if "data-cfemail" in html:
        for node in reversed(tree.css("[data-cfemail]")):
            if address := _unscrambled(node.attrs.get("data-cfemail") or ""):
                node.replace_with(address)


def is_unscrambled(before: str, after: str) -> bool:
    """Whether two readings differ only in that the later one has the addresses."""
    without = MAIL_PLACEHOLDER.sub("a@a", before)
    return without != before and MAIL.sub("", without) == MAIL.sub("", after)


def _unscrambled(code: str) -> str | None:
    if not SCRAMBLED.fullmatch(code):
        return None
    key, *scrambled = bytes.fromhex(code)
    address = bytes(byte ^ key for byte in scrambled).decode(errors="replace")
    return address if address.isprintable() else None
