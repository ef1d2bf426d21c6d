"""The links into and out of a page or a site, by host and path."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sentinel.model.posts import Link
from sentinel.model.sites import Site
from sentinel.store import Store, Where
from sentinel.strategy.urls import local_part

Side = Literal["in", "out"]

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


def branches(store: Store, focus: str, side: Side, *, limit: int, skip: int = 0) -> list[Branch]:
    """The far ends, the most linked first. `focus` is a page's address, a site's ID or a host."""
    near, far = ("target", "source") if side == "in" else ("source", "target")
    if "://" in focus:
        ends = store.values(Link, [far], {near: focus.partition("#")[0]}, limit=MOST_PAGE_LINKS)
        by_host = defaultdict(list)
        for (url,) in ends:
            by_host[_host(url)].append(url)
        ranked = _ranked({host: len(urls) for host, urls in by_host.items()})[skip : skip + limit]
        return [Branch(host, links, _pages(by_host[host])) for host, links in ranked]
    field = "site" if side == "in" else "target_host"
    scopes = _scopes(store, focus.rstrip("/"), side)
    counts = sum((Counter(store.count_by(Link, field, scope)) for scope in scopes), Counter[str]())
    found = []
    for host, links in _ranked(counts)[skip : skip + limit]:
        samples = (store.values(Link, [far], {**s, field: host}, limit=SAMPLE) for s in scopes)
        found.append(Branch(host, links, _pages(url for rows in samples for (url,) in rows)))
    return found


def _scopes(store: Store, focus: str, side: Side) -> list[Where]:
    """One filter for each host of a site, or for each site on a host: `$in` would cost a sort."""
    if side == "in":
        site = store.get(Site, focus)
        hosts = {focus.partition("/")[0].lower(), *(site.hosts if site else ())}
        return [{"target_host": host} for host in sorted(hosts)]
    # "0" follows "/".
    below = store.values(Site, ["id"], {"id": {"$gt": f"{focus}/", "$lt": f"{focus}0"}})
    return [{"site": site} for site in (focus, *(key for (key,) in below))]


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
    return url.partition("://")[2].partition("/")[0].lower()
