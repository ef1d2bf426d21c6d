"""What the web's common names and phrases say about an element."""

import re
from functools import lru_cache

MAX_NAMES = 300
NAMING_ATTRIBUTES = frozenset({"class", "id", "itemprop", "data-role"})


class Role:
    """Bits of a mask. They are plain integers, because enumerations are slow to combine."""

    BODY = 1
    POST = 2
    AUTHOR = 4
    DATE = 8
    QUOTE = 16
    ATTACHMENT = 32
    SIGNATURE = 64
    NOTICE = 128
    CONTROL = 256
    FURNITURE = 512
    COMMENTS = 1024
    TITLE = 2048
    PROFILE_DETAIL = 4096
    SPOILER = 8192


# Matched against the lower-case words of one class name, ID or microdata property.
NAMES = {
    Role.BODY: r"body|content|text\b(?<!^text)|^text$|message|msg|\bpost$|\bentry|cooked|prose",
    Role.POST: r"post|comment|message|\bmsg|reply|answer|question|floor",
    Role.AUTHOR: r"auth(?!en)|user(?! ?(?:content|text))|poster|member|nick|creator|byline"
    r"|(?:^|display |screen )name$",
    Role.DATE: r"date|time|posted|created|publish|\bago\b|\bage\b",
    Role.QUOTE: r"^(?!.*(?:select|multi|button|btn)).*(?:quote(?!a)|zitat)",
    Role.SIGNATURE: r"signatur|\b(?:user|post)?sig\b|^sign$",
    Role.NOTICE: r"last ?edit|edited|modified|\bedit ?(?:note|notice|by|info|reason)|post ?edit$",
    Role.CONTROL: r"\bsr only|screen ?reader|visually ?hidden|expand(?: link)?$"
    r"|(?:post|message|comment) ?(?:controls|buttons|actions|options|menu|footer)"
    r"|reactions? ?(?:bar|list)",
    Role.FURNITURE: r"\bnav|menu|sidebar|footer|breadcrumb|cookie|consent|\bshar(?:e|ing)|social"
    r"|related|similar|recommend|newsletter|subscri|\bads?\b|advert|sponsor|promo|popup|modal"
    r"|pagination|toolbar|\btoc\b|masthead|\bskip|dropdown|\bcta\b|\btags\b|author (?:bio|box)"
    r"|notice|alert|\berror|warning",
    Role.COMMENTS: r"\bcomment|\brespond\b|disqus",
    Role.TITLE: r"title|subject|heading|headline",
    Role.PROFILE_DETAIL: r"join|regist|rank|(?<!ac)count|user ?title|\bstat|level|badge|location"
    r"|group|role|avatar|reputation|\bseen|activ|extra|banner|flair",
    Role.SPOILER: r"spoiler",
    Role.ATTACHMENT: r"attach",
}
# "has-signature" and "justify-content" say what an element holds or does, not what it is.
DESCRIPTIVE = re.compile(r"\b(?:has|with|without|no|can|justify|align)\b")
NAME_PATTERNS = [(role, re.compile(pattern)) for role, pattern in NAMES.items()]
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNREAD_TAGS = _tags(
    "script style template svg iframe select textarea button canvas object audio video head "
    "-comment"
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | _tags(
    "address article aside blockquote br caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol p pre section summary table "
    "td th tr ul"
)

PROFILE_LINK = re.compile(
    r"profil|(?<!re)member|mitglied|\busers?\b|showuser|userinfo|\bu[/=]|\buid\b|/author|/people/|/@"
    r"|\buser_?id",
    re.IGNORECASE,
)
ABOUT_A_MEMBER = re.compile(r"search|find|send|mail|\bpm\b|reputation|report", re.IGNORECASE)
WROTE = re.compile(
    r"(?:wrote|said|says|writes|schrieb|a écrit|a dit|escribió|dijo|ha scritto|escreveu|disse"
    r"|schreef|skrev|kirjoitti|писал\S{0,3}|napisał\S{0,3}|说|說|写道|寫道|書きました)"
    r"(?: .{0,40})?[:：] ?↑?.{0,40}$"
    r"|^(?:quote|zitat|citation|cita|citaat|цитата|引用)(?: ?[:：]|$| from| von| de)"
    r"|^originally posted by|[发發]表[于於] ?\d",
    re.IGNORECASE,
)
EDITED = re.compile(
    r"^\W{0,3}(?:(?:this (?:post|message) (?:was|has been) )?(?:last )?(?:edited|modified)"
    r"(?: ?:| by| on| at| \d| \w+ \d|\W*$)|last edit ?:|zuletzt (?:bearbeitet|geändert|editiert)"
    r"|geändert von|bearbeitet von|derni[èe]re (?:édition|modification)|modifié (?:par|le|en)"
    r"|última edici[óo]n|editado (?:por|pela)|ultima modifica|laatst (?:gewijzigd|bewerkt)"
    r"|последний раз редактировалось|отредактировано"
    r"|本帖最[后後]由|此帖[于於被]|最[后後][编編][辑輯]|最終編集)",
    re.IGNORECASE,
)
NOT_POSTING_DATE = re.compile(
    r"join|regist|since|current|time now|last (?:seen|visit|activ|online|login|post|repl)"
    r"|birth|\bseit\b|inscri|iscritt|anmeld|регистрац|注册|註冊|登录|登錄|登録|加入|가입|最[后後]",
    re.IGNORECASE,
)
HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display ?: ?none|visibility ?: ?hidden"
    r"|(?:opacity|font-size) ?: ?0(?:px|pt|em|%)? ?(?:;|!|$)|font-size ?: ?1p[xt]"
    r"|(?:left|top|right|text-indent|margin-left|margin-top) ?: ?-\d{3})"
    r"|^(?=.*overflow ?: ?hidden).*?(?<![\w-])(?:max-)?(?:height|width) ?: ?[01](?:px)? ?(?:;|!|$)",
    re.IGNORECASE,
)


def roles(attributes: dict[str, str | None]) -> int:
    """The roles that an element's class, ID and microdata names suggest."""
    mask = 0
    for attribute, names in attributes.items():
        if names and attribute in NAMING_ATTRIBUTES:
            mask |= _roles_of_names(names[:MAX_NAMES])
    return mask


@lru_cache(maxsize=8192)
def _roles_of_names(names: str) -> int:
    mask = 0
    for name in names.split():
        # Utility classes such as `md:text-sm` describe looks, not meaning.
        if ":" not in name and "[" not in name:
            mask |= roles_of_name(name)
    return mask


@lru_cache(maxsize=8192)
def roles_of_name(name: str) -> int:
    return _roles_of_words(" ".join(WORD.findall(name)).lower())


@lru_cache(maxsize=8192)
def _roles_of_words(words: str) -> int:
    if DESCRIPTIVE.search(words):
        return 0
    return sum(role for role, pattern in NAME_PATTERNS if pattern.search(words))


def is_profile_link(href: str | None) -> bool:
    tail = (href or "")[-200:]
    return bool(PROFILE_LINK.search(tail)) and not ABOUT_A_MEMBER.search(tail.partition("?")[2])


def hides(style: str | None) -> bool:
    """Whether CSS declarations keep an element's text from view."""
    return bool(style and HIDING_STYLE.search(" ".join(style[:1000].split())))
