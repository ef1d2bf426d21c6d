"""The links into and out of a page or a site, by host and path."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from sentinel.analysis.contacts import ADDRESS
from sentinel.model.posts import Link, Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.store import Store
from sentinel.strategy.urls import local_part

Side = Literal["in", "out"]

SCHEMES = ("http", "https")
# Quick to rule out, and most posts have none.
DOTTED = re.compile(r"\.[A-Za-z0-9]")
MOST_POST_LINKS = 500
MOST_PAGE_LINKS = 5000
# A host's pages are counted among this many of its links.
SAMPLE = 200
MOST_PAGES = 8


@dataclass(slots=True)
class LinkedPage:
    url: str
    path: str
    links: int


@dataclass(slots=True)
class Branch:
    """A host or site at the far end of links, with its most linked pages in order of path."""

    host: str
    links: int
    pages: list[LinkedPage]


def post_links(post: Post) -> list[Link]:
    """A post's links, and the addresses that it has as plain text."""
    source = (post.url or "").partition("#")[0]
    linked = (link for link in post.links[:MOST_POST_LINKS] if not link.startswith("mailto:"))
    targets = dict.fromkeys([*linked, *post.short_links.values(), *_written_addresses(post)])
    return [
        Link(
            id=f"{post.id}|{digest(target)}",
            site=post.site,
            post=post.id,
            source=source,
            target=target,
            target_host=_host(target),
        )
        for target in islice(targets, MOST_POST_LINKS)
    ]


def branches(store: Store, focus: str, side: Side, *, limit: int, skip: int = 0) -> list[Branch]:
    """The far ends, the most linked first. `focus` is a page, a site or a host, in any spelling."""
    near, far = ("target", "source") if side == "in" else ("source", "target")
    hosts, path = _spellings(focus)
    names = [host + path.rstrip("/") for host in hosts]
    sites = store.get_many(Site, names)
    # Imported posts have a site of any name, and no record of it.
    is_site = sites or store.values(Link, ["id"], {"site": focus}, limit=1)
    if path.strip("/") and not is_site:
        pages = [f"{s}://{name}{end}" for s in SCHEMES for name in names for end in ("", "/")]
        where = {near: {"$in": list({*pages, focus.partition("#")[0]})}}
        by_host = defaultdict(list)
        for (url,) in store.values(Link, [far], where, limit=MOST_PAGE_LINKS):
            by_host[_host(url)].append(url)
        ranked = _ranked({host: len(urls) for host, urls in by_host.items()})[skip : skip + limit]
        return [Branch(host, links, _pages(by_host[host])) for host, links in ranked]
    # One filter for each host or site: `$in` would cost a sort.
    if side == "in":
        field, known = "site", {host for site in sites.values() for host in site.hosts}
        scopes = [{"target_host": host} for host in sorted({*hosts, *known})]
    else:
        field = "target_host"
        scopes = [{"site": site} for site in sorted({focus, *_with_sites_below(store, names)})]
    counts = sum((Counter(store.count_by(Link, field, scope)) for scope in scopes), Counter[str]())
    found = []
    for host, links in _ranked(counts)[skip : skip + limit]:
        samples = (store.values(Link, [far], {**s, field: host}, limit=SAMPLE) for s in scopes)
        found.append(Branch(host, links, _pages(url for rows in samples for (url,) in rows)))
    return found


def _written_addresses(post: Post) -> Iterator[str]:
    parts = [None if post.reply else post.title, post.text, post.hidden_text]
    text = "\n".join(filter(None, [*parts, *(file.content for file in post.media)]))
    if not DOTTED.search(text):
        return
    linked = " ".join(post.links[:MOST_POST_LINKS]).lower()
    for found in islice(ADDRESS.finditer(text), MOST_POST_LINKS):
        address = (found[1] or found[2]).partition("#")[0].rstrip(".?")
        is_mail = "@" in (
            text[found.start() - 1 : found.start()],
            text[found.end() : found.end() + 1],
        )
        # A link's own text is often its address, or the start of it.
        if not is_mail and address.lower() not in linked:
            scheme = "https" if found[0].lower().startswith(("https:", "hxxps:")) else "http"
            host = _host(f"://{address}")
            yield f"{scheme}://{host}{address[len(host) :] or '/'}"


def _spellings(focus: str) -> tuple[list[str], str]:
    """The names that its host may be stored under, and its path with the query."""
    address = focus.partition("#")[0]
    rest = address.partition("://")[2] or address
    typed = _host(f"://{rest}")
    bare = re.sub(r"^www\.|\.?(?::80|:443)?$", "", typed)
    forms = [bare]
    with suppress(UnicodeError):
        name, colon, port = bare.partition(":")
        encoded = name.encode("idna")
        forms += [form + colon + port for form in (encoded.decode(), encoded.decode("idna"))]
    hosts = [typed, *(prefix + form for form in forms for prefix in ("", "www."))]
    return list(dict.fromkeys(hosts)), rest[len(typed) :]


def _with_sites_below(store: Store, names: list[str]) -> Iterator[str]:
    for name in names:
        yield name
        # "0" follows "/".
        below = store.values(Site, ["id"], {"id": {"$gt": f"{name}/", "$lt": f"{name}0"}})
        yield from (key for (key,) in below)


def _ranked(counts: dict[str, int]) -> list[tuple[str, int]]:
    """A link such as `mailto:` has no host, and is left out."""
    return sorted(
        ((name, n) for name, n in counts.items() if name), key=lambda pair: (-pair[1], pair[0])
    )


def _pages(urls: Iterable[str]) -> list[LinkedPage]:
    most_linked = _ranked(Counter(urls))[:MOST_PAGES]
    return [LinkedPage(url, local_part(url), links) for url, links in sorted(most_linked)]


def _host(url: str) -> str:
    """By plain splitting, as an imported post's address may be malformed."""
    return re.split("[/?#]", url.partition("://")[2], maxsplit=1)[0].lower()
