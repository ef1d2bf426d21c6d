"""What a web or mail address says about who is behind it."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from sentinel.analysis.contacts_phones import BY_NUMBER, phone_digits
from sentinel.model.campaigns import Contact, ContactKind

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Services where anyone may publish, by name without the suffix. Their domain says nothing of an
# author, but one video, profile or short link may.
PLATFORMS = frozenset(
    """
    163 alipay aliyundrive amazon ameblo apple baidu bilibili bit discord douban douyin dropbox
    ebay facebook fc2 github gitlab goo google imgur instagram jd lanzou line linkedin livedoor
    mediafire medium mega mercari microsoft nicovideo paypal pinterest qq quark rakuten reddit sina
    sohu soundcloud spotify t taobao telegram tiktok tinyurl tmall twitch twitter vimeo vk wechat
    weibo whatsapp wikipedia x xiaohongshu yahoo youku youtu youtube zhihu
    """.split()
)
SHORTENERS = frozenset(
    "cutt.ly dwz.cn is.gd lin.ee ow.ly rb.gy rebrand.ly shorturl.at tiny.cc url.cn x.gd".split()
)
TELEGRAM = r"(?:t|telegram)\.me/"
NO_ACCOUNT = r"(?:share|proxy|socks|addlist|addstickers|joinchat)\b"
PROFILES: list[tuple[ContactKind, re.Pattern[str]]] = [
    ("phone", re.compile(rf"{TELEGRAM}\+([0-9]{{7,15}})(?![\w-])")),
    ("telegram", re.compile(rf"{TELEGRAM}(?:s/)?(?!{NO_ACCOUNT})([\w-]{{5,}})")),
    ("whatsapp", re.compile(r"(?:wa\.me/|api\.whatsapp\.com/send/?\?phone=)\+?([0-9]{7,15})")),
    ("line", re.compile(r"line\.me/(?:r/)?ti/p/(?:[~@]|%40)([\w.-]{4,})")),
    ("instagram", re.compile(r"instagram\.com/(?!(?:p|reels?|stories|explore)/)([\w.]{2,29}\w)")),
    ("qq", re.compile(r"wpa\.qq\.com/.{0,100}?uin=([0-9]{5,11})")),
]
# One invitation has several spellings.
INVITE = re.compile(rf"{TELEGRAM}(?:joinchat/|\+|%2b)([\w-]+)", re.IGNORECASE)
HOST_AND_PATH = re.compile(r"(?i:www\.)?([^/?#:]*)[^/?#]*([^#]{0,200})")


def address_contact(address: str) -> Contact | None:
    """For an address without its scheme: a profile, a domain, or a link in its own case."""
    host, path = HOST_AND_PATH.findall(address)[0]
    host = host.lower()
    for kind, pattern in PROFILES:
        if profile := pattern.match(host + path.lower()):
            return Contact(kind, phone_digits(profile[1]) if kind in BY_NUMBER else profile[1])
    if invite := INVITE.match(host + path):
        return Contact("link", f"t.me/+{invite[1]}")
    domain = registered_domain(host)
    if domain is None:
        return None
    if domain.partition(".")[0] not in PLATFORMS and domain not in SHORTENERS:
        return Contact("domain", domain)
    path = path.rstrip("/.?")
    return Contact("link", host + path) if path else None


def mail_contact(user: str, host: str) -> Contact | None:
    if host == "qq.com" and user.isdigit():
        return Contact("qq", user)
    return Contact("mail", f"{user}@{host}") if registered_domain(host) else None


@lru_cache(maxsize=4096)
def registered_domain(address: str) -> str | None:
    """The part of a host that one owner holds: `example.co.uk`, or `name.blogspot.com`."""
    parts = _public_suffixes()(address)
    return parts.top_domain_under_public_suffix or parts.ipv4 or None


@cache
def _public_suffixes() -> TLDExtract:
    from tldextract import TLDExtract

    # The list that comes with the library: nothing is downloaded or written.
    return TLDExtract(
        cache_dir=None,
        suffix_list_urls=(),
        include_psl_private_domains=True,
        # Reserved for documentation and trials, and so not on the list.
        extra_suffixes=["example", "test"],
    )
