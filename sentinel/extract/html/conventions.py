"""What the web's common names and phrases say about an element."""

import re
from functools import lru_cache, reduce
from operator import or_
from string import digits

from sentinel.text import vocabulary
from sentinel.text.vocabulary import any_phrase

MAX_NAMES = 300
MAX_LABEL = 160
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
    BOILERPLATE = 512
    COMMENTS = 1024
    TITLE = 2048
    PROFILE_DETAIL = 4096
    SPOILER = 8192
    BUTTON = 16384
    PREVIEW = 32768
    CODE = 65536


POST_BODY = Role.POST | Role.BODY
IN_PHRASE = 1 << 20
DESCRIPTIVE = 1 << 21
# Matched against each lower-case word of a class name, an ID or a microdata property.
WORDS = {
    Role.BODY: r"body|content|.text$|message|msg|^entry|cooked|prose",
    Role.POST: r"post|comment|message|^msg|reply|answer|question|floor",
    Role.AUTHOR: r"auth(?!en)|poster|member|nick|creator|byline",
    Role.DATE: r"date|time|posted|created|publish|^ag[eo]$",
    Role.SIGNATURE: r"signatur|^(?:user|post)?sig$",
    Role.BOILERPLATE: r"^nav|menu|sidebar|footer|breadcrumb|cookie|consent|^shar(?:e|ing)|social"
    r"|related|similar|recommend|newsletter|subscri|^ads?$|advert|sponsor|promo|popup|modal"
    r"|pagination|toolbar|^toc$|masthead|^skip|dropdown|^cta$|^tags$|notice|alert|^error|warning",
    Role.COMMENTS: r"^comment|^respond$|disqus",
    Role.TITLE: r"title|subject|heading|headline",
    Role.PROFILE_DETAIL: r"join|regist|rank|(?<!ac)count|^stat|level|badge|location"
    r"|group|role|avatar|reputation|^seen|activ|extra|banner|flair",
    Role.SPOILER: r"spoiler",
    Role.BUTTON: r"^btn$",
    Role.ATTACHMENT: r"attach",
    Role.CODE: r"^code",
    Role.PREVIEW: r"^onebox$|unfurl|^linkcard$",
    # A name is read whole only if it has one of these, which spares most names the cost.
    IN_PHRASE: r"text|post|user|name|quote|zitat|sig|edit|modified|^sr$|reader|visually|expand"
    r"|message|comment|reaction|author|member|revision|moderated|^side$|^link$",
    # "has-signature" and "justify-content" say what an element holds or does, not what it is.
    DESCRIPTIVE: r"^(?:has|with|without|no|can|justify|align)$",
}
# Matched against all the words of a name, for those whose sense depends on their neighbours.
PHRASES = {
    Role.BODY: r" text\b|^text$|\bpost$",
    Role.AUTHOR: r"user(?! ?(?:content|text))|(?:^|display |screen )name$",
    Role.QUOTE: r"^(?!.*(?:select|multi|button|btn)).*(?:quote(?!a)|zitat)",
    Role.SIGNATURE: r"^sign$",
    Role.NOTICE: r"last ?edit|edited|modified|\bedit ?(?:note|notice|by|info|reason)|post ?edit$"
    r"|revision log|^moderated$",
    Role.CONTROL: r"\bsr only|screen ?reader|visually ?hidden|expand(?: link)?$"
    r"|(?:post|message|comment) ?(?:controls|buttons|actions|options|menu|footer)"
    r"|reactions? ?(?:bar|list)",
    Role.BOILERPLATE: r"author (?:bio|box)|^side$",
    Role.PROFILE_DETAIL: r"(?:user|author|member) ?title",
    Role.PREVIEW: r"link (?:preview|card)",
}
# The last word says what a thing is: a "registered-user" is a member, and no date of registration.
KIND_OF_MEMBER = re.compile(r" (?:user|author)(?: ?name)?$")
ANY_WORD = re.compile("|".join(WORDS.values()))
WORD_PATTERNS = [(role, re.compile(pattern)) for role, pattern in WORDS.items()]
PHRASE_PATTERNS = [(role, re.compile(pattern)) for role, pattern in PHRASES.items()]
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNREAD_TAGS = _tags(
    "script style template svg iframe select textarea button canvas object audio video head "
    "-comment"
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# A body of such a kind cannot hold a quote, and so may come in several parts.
SPLIT_BODIES = frozenset({"span", "font"})
BLOCK_TAGS = HEADINGS | _tags(
    "address article aside blockquote br caption center dd details div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol p pre section summary table "
    "td th tr ul"
)

# Authors draw dashed lines too, so those count only at the start of a box beside the body.
SIGNATURE_RULE = "_" * 10
RULES = (SIGNATURE_RULE, "-" * 10)
PROFILE_LINK = re.compile(
    r"profil|(?<!re)member|mitglied|\busers?\b|showuser|userinfo|\bu[/=]|\buid\b|/author|/people/|/@"
    r"|\buser_?id|usrinfo|/participant",
    re.IGNORECASE,
)
ABOUT_A_MEMBER = re.compile(
    r"search|find|send|mail|\bpm\b|reputation|report|\btid=|authorid", re.IGNORECASE
)
AUTHOR_LABELS = frozenset(vocabulary.words("posts.author"))
WROTE = re.compile(
    rf"{any_phrase('posts.wrote')}(?: .{{0,100}})?[:：] ?↑?.{{0,40}}$"
    rf"|^{any_phrase('posts.quote')}(?: ?[:：]|$| \(| from| von| de)"
    rf"|{any_phrase('posts.quote_source')}",
    re.IGNORECASE,
)
BOX_LABEL = re.compile(any_phrase("posts.box_label"), re.IGNORECASE)
IN_REPLY_TO = re.compile(rf"\W*{any_phrase('posts.in_reply_to')}\b.{{1,80}}", re.IGNORECASE)
EDITED = re.compile(rf"^\W{{0,3}}{any_phrase('posts.edited')}", re.IGNORECASE)
NOT_POSTING_DATE = re.compile(any_phrase("posts.other_date"), re.IGNORECASE)
HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display ?: ?none|visibility ?: ?hidden"
    r"|(?:opacity|font-size) ?: ?0(?:px|pt|em|%)? ?(?:;|!|$)|font-size ?: ?1p[xt]"
    r"|(?:left|top|right|text-indent|margin-left|margin-top) ?: ?-\d{3})"
    r"|^(?=.*overflow ?: ?hidden).*?(?<![\w-])(?:max-)?(?:height|width) ?: ?[01](?:px)? ?(?:;|!|$)"
)
# Much quicker to rule out than the whole of it.
HIDING_VALUE = re.compile(r"none|hidden|: ?(?:[01](?![\d.])|-\d{3})")


def roles(attributes: dict[str, str | None], tag: str | None = None) -> int:
    """The roles that an element's class, ID and microdata names suggest."""
    mask = 0
    for attribute, names in attributes.items():
        if names and attribute in NAMING_ATTRIBUTES:
            mask |= _roles_of_names(names[:MAX_NAMES].rstrip(digits))
    # A whole box that works as a button previews another post.
    return mask | Role.QUOTE if mask & Role.BUTTON and tag == "div" else mask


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
    words = WORD.findall(name)
    mask = reduce(or_, map(_roles_of_word, words), 0)
    if mask & IN_PHRASE:
        phrase = " ".join(words).lower()
        mask |= sum(role for role, pattern in PHRASE_PATTERNS if pattern.search(phrase))
        if KIND_OF_MEMBER.search(phrase) and "avatar" not in phrase:
            mask &= ~Role.PROFILE_DETAIL
    return 0 if mask & DESCRIPTIVE else mask & ~IN_PHRASE


@lru_cache(maxsize=16384)
def _roles_of_word(word: str) -> int:
    word = word.lower()
    if not ANY_WORD.search(word):
        return 0
    return sum(role for role, pattern in WORD_PATTERNS if pattern.search(word))


def is_attribution(line: str) -> bool:
    """Whether a line introduces a quote."""
    return len(line) < MAX_LABEL and bool(WROTE.search(line))


def is_profile_link(href: str) -> bool:
    return _names_a_profile(href[-200:])


@lru_cache(maxsize=1024)
def _names_a_profile(tail: str) -> bool:
    return bool(PROFILE_LINK.search(tail)) and not ABOUT_A_MEMBER.search(tail.partition("?")[2])


def hides(style: str | None) -> bool:
    """Whether CSS declarations keep an element's text from view."""
    if not style:
        return False
    style = " ".join(style[:1000].lower().split())
    return bool(HIDING_VALUE.search(style) and HIDING_STYLE.search(style))
