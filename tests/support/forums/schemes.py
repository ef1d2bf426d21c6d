"""URL schemes: templates that both write a forum's links and route its requests."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from string import Formatter
from urllib.parse import unquote

NUMBERS = {"page", "index", "offset", "post", "month"}


def slugify(text):
    return "-".join(re.findall(r"\w+", text.lower()))


def by_number(kind, number, name):
    return str(number)


def by_slug(kind, number, name):
    # Letters in place of the counter that keeps equal titles apart.
    suffix = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return f"{slugify(name())}-{suffix}" if kind == "thread" else slugify(name())


def by_whim(kind, number, name):
    """Paths with nothing in common, as on a site that is kept by hand."""
    random = Random(f"{kind} {number}")
    words = ["".join(random.choices("abcdefghiklmnoprstuw", k=random.randint(4, 9))) for _ in "abc"]
    path = random.choice("/-_").join(words[: random.randint(1, 3)])
    return path + random.choice(["", "/", ".html", ".htm", ".php", ".shtml"])


@dataclass(frozen=True)
class Scheme:
    """Paths below the forum's base.

    Templates may hold {id}, {slug}, {board}, {board_slug}, {user}, {post} and {month}, and one of
    {page} (from 1), {index} (from 0) and {offset}. Pairs are for the first and for later pages.
    """

    board: tuple[str, str]
    thread: tuple[str, str]
    member: str
    # Other addresses of a thread, which its pages link to.
    aliases: tuple[str, ...] = ()
    # Addresses of a thread that work, though no page links to them.
    unlinked: tuple[str, ...] = ()
    permalink: str | None = None
    actions: tuple[str, str] = ("reply?to={id}", "reply?to={id}&quote={post}")
    calendar: str = "calendar?month={month}"
    # What a wrong or absent slug gets: "ignore", "redirect", "redirect-to-first" or "missing".
    wrong_slug: str = "ignore"
    # Names a thread, board or member in a URL, given its number and a function for its name.
    key: Callable = by_number

    @cached_property
    def routes(self):
        kinds = {
            "action": self.actions,
            "alias": self.aliases,
            "permalink": [self.permalink] if self.permalink else [],
            "thread": (*reversed(self.thread), *self.unlinked),
            "board": reversed(self.board),
            "member": [self.member],
            "calendar": [self.calendar],
        }
        routes = [(kind, _split(text)) for kind, texts in kinds.items() for text in texts]
        return sorted(routes, key=lambda route: -len(route[1]))

    def match(self, target):
        """Each (kind, values) that the target could mean. Parameters may come in any order."""
        given = {name: unquote(value) for name, value in _split(target).items()}
        for kind, parts in self.routes:
            found = [
                name in given and _pattern(part, self.key is by_number).fullmatch(given[name])
                for name, part in parts.items()
            ]
            if all(found):
                yield kind, {k: v for match in found for k, v in match.groupdict().items()}


def _split(target):
    """The parameters by name, and under "" the path with any query that is written like one."""
    path, _, query = target.partition("?")
    items = [item.partition("=") for item in query.split("&") if item]
    nameless = "".join(f"?{name}" for name, equals, _ in items if not equals)
    return {"": path + nameless} | {name: value for name, equals, value in items if equals}


@cache
def _pattern(template, numeric_keys):
    def field(name):
        if name.endswith("slug"):
            return "[^/]*?"
        return "[0-9]{1,18}" if numeric_keys or name in NUMBERS else ".+?"

    return re.compile(
        "".join(
            re.escape(literal) + (f"(?P<{name}>{field(name)})" if name else "")
            for literal, name, _, _ in Formatter().parse(template)
        )
    )


SLUG_THEN_ID = Scheme(
    board=("forums/{board_slug}.{board}/", "forums/{board_slug}.{board}/page-{page}"),
    thread=("threads/{slug}.{id}/", "threads/{slug}.{id}/page-{page}"),
    member="members/member.{user}/",
    aliases=("threads/{slug}.{id}/?order=votes",),
    unlinked=("threads/{id}/", "threads/{id}/page-{page}"),
    permalink="threads/{slug}.{id}/post-{post}",
    actions=("threads/{slug}.{id}/reply", "threads/{slug}.{id}/reply?quote={post}"),
    wrong_slug="redirect",
)
EXPLICIT = Scheme(
    board=("forumdisplay.php?f={board}", "forumdisplay.php?f={board}&order=desc&page={page}"),
    thread=("showthread.php?t={id}", "showthread.php?t={id}&page={page}"),
    member="member.php?u={user}",
    aliases=(
        "printthread.php?t={id}",
        "showthread.php?mode=hybrid&t={id}",
        "archive/index.php/t-{id}.html",
    ),
    permalink="showthread.php?p={post}",
    actions=("newreply.php?do=newreply&t={id}", "newreply.php?do=newreply&p={post}"),
    calendar="calendar.php?c=1&month={month}",
)
ID_THEN_SLUG = Scheme(
    board=("forum/{board}-{board_slug}/", "forum/{board}-{board_slug}/page/{page}/"),
    thread=("topic/{id}-{slug}/", "topic/{id}-{slug}/page/{page}/"),
    member="profile/{user}-member/",
    permalink="topic/{id}-{slug}/?do=findComment&comment={post}",
    actions=("topic/{id}-{slug}/?do=reply", "topic/{id}-{slug}/?do=reportComment&comment={post}"),
    wrong_slug="redirect-to-first",
)
ID_FOLDER = Scheme(
    board=("category/{board}/{board_slug}", "category/{board}/{board_slug}?page={page}"),
    thread=("topic/{id}/{slug}", "topic/{id}/{slug}?page={page}"),
    member="uid/{user}",
    unlinked=("topic/{id}", "topic/{id}?page={page}"),
    permalink="post/{post}",
    wrong_slug="redirect",
)
SLUG_ONLY = Scheme(
    board=("forum/{board}/", "forum/{board}/page/{page}/"),
    thread=("topic/{id}/", "topic/{id}/page/{page}/"),
    member="users/{user}/",
    actions=("topic/{id}/?action=subscribe", "topic/{id}/?reply_to={post}"),
    key=by_slug,
)
SAME_PARAMETER = Scheme(
    board=("viewforum.php?id={board}", "viewforum.php?id={board}&p={page}"),
    thread=("viewtopic.php?id={id}", "viewtopic.php?id={id}&p={page}"),
    member="profile.php?id={user}",
    permalink="viewtopic.php?pid={post}",
    actions=("post.php?tid={id}", "post.php?tid={id}&qid={post}"),
)
IMPLICIT = Scheme(
    board=("thread.php?fid-{board}.html", "thread.php?fid-{board}-page-{page}.html"),
    thread=("read.php?tid-{id}.html", "read.php?tid-{id}-page-{page}.html"),
    member="u.php?uid-{user}.html",
    aliases=("read.php?tid-{id}-uid-{user}.html", "simple/?t{id}.html"),
    actions=("post.php?action-reply-tid-{id}.html", "post.php?action-quote-pid-{post}.html"),
)
SHORT = Scheme(
    board=("go/{board}", "go/{board}?p={page}"),
    thread=("t/{id}", "t/{id}?p={page}"),
    member="member/{user}",
    actions=("favorite/topic/{id}", "thank/reply/{post}"),
)
BOARD_AND_OFFSET = Scheme(
    board=("viewforum.php?f={board}", "viewforum.php?f={board}&start={offset}"),
    thread=("viewtopic.php?f={board}&t={id}", "viewtopic.php?f={board}&t={id}&start={offset}"),
    member="memberlist.php?mode=viewprofile&u={user}",
    aliases=("viewtopic.php?f={board}&t={id}&view=print",),
    unlinked=("viewtopic.php?t={id}", "viewtopic.php?t={id}&start={offset}"),
    permalink="viewtopic.php?p={post}",
    actions=("posting.php?mode=reply&f={board}&t={id}", "posting.php?mode=quote&p={post}"),
)
REQUIRED_SLUG = Scheme(
    board=("{board_slug}-f{board}/", "{board_slug}-f{board}/index{page}.html"),
    thread=("{board_slug}/{id}-{slug}.html", "{board_slug}/{id}-{slug}/{page}.html"),
    member="members/{user}.html",
    wrong_slug="missing",
)
NO_PATTERN = Scheme(
    board=("{board}", "{board}?more={page}"),
    thread=("{id}", "{id}?more={page}"),
    member="{user}",
    key=by_whim,
)
