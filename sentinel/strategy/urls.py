"""What web conventions say about an address: its noise, and whether it is safe to follow."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

from sentinel.model.record import digest
from sentinel.text.vocabulary import any_phrase

MAX_URL_LENGTH = 2000
MAX_KEY_LENGTH = 200

NOISE_NAMES = re.compile(
    r"(?:php|j|asp|cf|osc|zen)?s(?:ess(?:ion)?)?_?id\w*|session|utm_\w+|[fg]b?clid|mc_[ce]id",
    re.IGNORECASE,
)
# The bare `s` and `sid` also name searches and stories; only a long token makes them sessions.
AMBIGUOUS_NAMES = {"s", "sid"}
TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])[\w-]{12,}", re.IGNORECASE)
PATH_SESSION = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)
PARAMETER_SEPARATOR = re.compile(r"[&;]")
WORD = re.compile(r"[a-z]+")

ACTIONS = frozenset(
    """addfavorite addreply addsubscription addtocart createthread csrf csrfkey csrftoken delete
    deletecookies downvote editpost formhash logging login logoff logon logout logoutkey
    lostpassword lostpw markasread markread newreply newthread newtopic nonce postreply postthread
    ratethread register reply replyto replytocom reportpost repquote sendmessage sendthread sesc
    signin signout signup ucp unsubscribe unwatch upvote usercp wpnonce xftoken""".split()
)
# These also name ordinary pages, such as /quote or /watch; beside an ID they act on it.
ACTIONS_ON_IDS = frozenset(
    """attachment bookmark edit favorite follow like moderate posting quote rate react remove report
    send subscribe thank thanks token vote watch""".split()
)
NAMED_ACTION = re.compile(
    r"[?&;](?:act|action|do|mode|op)[=-](?:delete|edit|log(?:in|out)|post\b|quote|rate|reply|report)"
    r"|/post\.php\?[ft]id="
)
ACTION_LABEL = re.compile(rf"\W*{any_phrase('navigation.action')}\W*", re.IGNORECASE)
# Other views of a thread or listing that is better fetched under its own address.
ALIASES = frozenset(
    """findpost getlastpost getnewpost goto lastpost newpost nextnewest nextoldest print
    printable printpage printthread printview unread""".split()
)
REARRANGED = frozenset({"filter", "order", "orderby", "sort", "sortby"})
ASIDES = frozenset(
    """author calendar faq help member memberlist members online people profile search space spacecp
    stats tag tags uid user username users viewprofile""".split()
)
MEMBER = re.compile(
    r"\b(?:uid|userid|username)\b|^/u/|/(?:member|user|profile)[-_]?\d", re.IGNORECASE
)
MEDIA = re.compile(
    r"\.(?:7z|apk|avi|bin|bmp|bz2|css|dmg|docx?|eot|exe|flac|flv|gif|gz|ico|iso|jpe?g|js|m4[av]|mkv"
    r"|mov|mp[34g]|msi|og[gv]|pdf|png|pptx?|rar|svg|tar|tgz|tiff?|ttf|wav|web[mp]|wmv|woff2?|xlsx?"
    r"|xz|zip)$",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def clean_url(url: str) -> str:
    """The address without its fragment, session IDs and tracking parameters."""
    page, _, query = url.partition("#")[0].partition("?")
    page = PATH_SESSION.sub("", page)
    parameters = PARAMETER_SEPARATOR.split(query)
    kept = [parameter for parameter in parameters if parameter and not _is_noise(parameter)]
    # A bare number after named parameters is there to defeat caches.
    if len(kept) > 1 and kept[-1].isdigit() and "=" in kept[-2]:
        kept.pop()
    if len(kept) < len(parameters):
        query = ("&" if "&" in query and ";" not in query else ";").join(kept)
    return f"{page}?{query}" if query else page


@lru_cache(maxsize=4096)
def split_url(url: str) -> tuple[str, dict[str, str]]:
    """The path and the named parameters. A leading nameless parameter counts as path, as in
    `read.php?tid-12.html` and `index.php?/topic/12/`. Do not change the shared result.
    """
    parts = urlsplit(url)
    path = parts.path or "/"
    parameters = [parameter for parameter in PARAMETER_SEPARATOR.split(parts.query) if parameter]
    if parameters and "=" not in parameters[0]:
        path += "?" + parameters.pop(0)
    return path, {name: value for name, _, value in (p.partition("=") for p in parameters)}


def page_key(url: str) -> str:
    """What the spellings of one page's address share. Long ones are hashed, to fit an index."""
    key = local_part(canonicalize_url(url))
    return key if len(key) <= MAX_KEY_LENGTH else key[:MAX_KEY_LENGTH] + digest(key)


def host_of(url: str) -> str:
    return urlsplit(url).netloc.lower()


def local_part(url: str) -> str:
    """The path and query."""
    return "/" + url.partition("://")[2].partition("/")[2]


def names_id(url: str, key: str) -> bool:
    return re.search(rf"(?<!\d){re.escape(key)}(?!\d)", local_part(url)) is not None


def base_path(url: str) -> str:
    """The folder that an address names or lies in, without a final slash."""
    path = urlsplit(url).path
    folder, _, name = path.rpartition("/")
    return folder if re.search(r"\.[a-z]{2,5}$", name, re.IGNORECASE) else path.rstrip("/")


def is_action(url: str) -> bool:
    """Whether following the link could do something: log out, reply, vote and the like."""
    commands = _commands(url)
    local = local_part(url).lower()
    if not ACTIONS.isdisjoint(commands) or NAMED_ACTION.search(local):
        return True
    return any(
        re.search(
            rf"\d.*{word}|[?&;=]{word}\b|{word}(?:\.\w+)?\?.*=\d|/{word}/[a-z/]*\d+/?$", local
        )
        for word in ACTIONS_ON_IDS & commands
    )


def is_action_label(text: str) -> bool:
    """For addresses that say nothing, a link's text may."""
    return ACTION_LABEL.fullmatch(text) is not None


def is_alias(url: str) -> bool:
    return not ALIASES.isdisjoint(_commands(url))


def is_rearranged(url: str) -> bool:
    """Whether it sorts or filters a listing. A pager's links may carry such parameters too."""
    return not REARRANGED.isdisjoint(split_url(url)[1])


def is_aside(url: str) -> bool:
    """Whether the link leads to a forum's members, tags or tools, and not to its boards."""
    return not ASIDES.isdisjoint(_commands(url)) or bool(MEMBER.search(local_part(url)))


def is_media(url: str) -> bool:
    return bool(MEDIA.search(urlsplit(url).path))


def _is_noise(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    if name.lower() in AMBIGUOUS_NAMES:
        return bool(TOKEN.fullmatch(value)) or not value
    return bool(NOISE_NAMES.fullmatch(name))


@lru_cache(maxsize=1024)
def _commands(url: str) -> frozenset[str]:
    """The words of an address that its software chose; a title's slug has more, or a number."""
    path, parameters = split_url(url.lower())
    segments = (re.sub(r"\.[a-z]{2,5}$", "", segment) for segment in re.split(r"[/?]", path))
    commands: set[str] = set()
    # Some engines separate their arguments by commas.
    for piece in ",".join((*segments, *parameters, *parameters.values())).split(","):
        words = WORD.findall(piece)
        if len(words) <= 2 and not any(map(str.isdigit, piece)):
            commands.add("".join(words))
    return frozenset(commands)
