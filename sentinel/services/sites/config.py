"""Adding, configuring and removing sites."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from datetime import timedelta
from itertools import accumulate, chain
from typing import Any, Literal
from zoneinfo import ZoneInfoNotFoundError

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from sentinel.errors import InputError, Stale
from sentinel.model.access import Access
from sentinel.model.arguments import SECONDS, complete_url, parse_arguments, parse_url
from sentinel.model.record import utc_now
from sentinel.model.sites import Site, SiteKind, SiteOptions
from sentinel.services.history.log import record
from sentinel.services.media.decoder import require_installed
from sentinel.services.sites.access import changed_access, forget_access, save_access
from sentinel.services.sites.status import report_if_stalled
from sentinel.services.topics.catalog import require_topic, topic_names
from sentinel.store import Store
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.urls import base_path, clean_url, host_of

ACCESS = ("cookies", "login", "proxy")
SITE_ARGUMENTS = (*(field.name for field in fields(SiteOptions)), *ACCESS)
DEEPEST_FOLDER = 50
WATCH_ACTIONS = {"on": "watched", "paused": "paused", None: "removed"}
# Python reads the bytes of an argument in another encoding as lone surrogates.
NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")


def site_id(url: str) -> str:
    return host_of(url) + base_path(url)


@dataclass(slots=True)
class Added:
    site: Site
    # True if it was watched or paused before, and so has kept its address, kind and state.
    was_known: bool
    has_new_options: bool

    def __str__(self) -> str:
        site = self.site
        if not self.was_known:
            return f"Watching {site.id} as a {site.kind}"
        state = ", and paused" if site.watch == "paused" else ""
        changed = "Only its options were changed" if self.has_new_options else "Nothing was changed"
        return f"Already watched{state}: {site.id}, as a {site.kind} from {site.url}. {changed}."


def configure_site(
    store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]
) -> Site:
    """The site to crawl at an address, created if need be, with the given options changed.
    An empty value gives an option its default again. Without `kind`, a new site is a forum.
    """
    url = _start_address(url)
    known = store.get(Site, site_id(url))
    # One crawl must not send the monitor elsewhere for good.
    if known and known.watch:
        if kind not in (None, known.kind):
            raise InputError(
                f"{known.id} is watched as a {known.kind}. To change that: "
                f"`sentinel site add {url} --kind {kind} --force`"
            )
        url = known.url
    return _save(store, url, kind, arguments)


def watch_site(
    store: Store,
    url: str,
    kind: SiteKind | None,
    arguments: Mapping[str, Any],
    *,
    force: bool = False,
) -> Added:
    """Watch the site that an address belongs to. `force` takes the address and kind as given."""
    _check_text(url)
    url = clean_url(complete_url(url))
    known = None if force else _site_around(store, url, kind)
    if known and known.watch:
        site = _save(store, known.url, None, arguments)
        if arguments and site.watch == "on":
            set_watch(store, site, "on")
        return Added(site, was_known=True, has_new_options=bool(arguments))
    site = _save(store, known.url if known else url, kind, arguments)
    set_watch(store, site, "on")
    return Added(site, was_known=False, has_new_options=bool(arguments))


def add_site(store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]) -> Site:
    return watch_site(store, url, kind, arguments).site


def check_site(store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]) -> None:
    """Refuse what `watch_site` would, and write nothing: not every store can take a write back."""
    url = _start_address(url)
    known = _site_around(store, url, kind)
    _changed_options(store, known.options if known else SiteOptions(), arguments)
    changed_access(Access(id=""), url, *map(arguments.get, ACCESS))


def change_options(
    store: Store, site: Site, changes: Mapping[str, str], shown: Mapping[str, str]
) -> None:
    """`shown` has the options as the person saw them, in the form of `written_options`."""
    current = written_options(site.options)
    for name in changes:
        if current[name] not in {shown[name], changes[name]}:
            now = current[name] or "its default"
            raise Stale(f"Somebody has set {name} to {now} meanwhile. Save again to replace that.")
    if changes:
        _save(store, site.url, None, changes)
        if site.watch == "on":
            set_watch(store, site, "on")


def written_options(options: SiteOptions) -> dict[str, str]:
    """Each option as one would type it; empty where it has its default."""
    defaults = asdict(SiteOptions())
    return {
        name: "" if value == defaults[name] else _written(value)
        for name, value in asdict(options).items()
    }


def find_site(store: Store, name: str) -> Site:
    """The site with this ID or address."""
    _check_text(name)
    site = store.get(Site, site_id(parse_url(name)) if "://" in name else name.rstrip("/"))
    if site is None:
        raise InputError(f"There is no site {name!r}; `sentinel status` shows the sites")
    return site


def set_watch(store: Store, site: Site, watch: Literal["on", "paused"] | None) -> None:
    """A running monitor notices the new `watched_at`, and takes the site up afresh or leaves it."""
    now = utc_now()
    if watch:
        # The new `watched_at` would hide that no monitor is running.
        report_if_stalled(store, site, now)
    if watch != site.watch:
        record(store, "site", site.id, WATCH_ACTIONS[watch])
    site.watch, site.watched_at = watch, now
    store.update(Site, {"id": site.id}, {"watch": watch, "watched_at": site.watched_at})


def remove_site(store: Store, site: Site) -> None:
    """Stop watching a site and forget its login. Its posts and findings stay."""
    set_watch(store, site, None)
    forget_access(store, site.id)


def _written(value: Any) -> str:
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
        unit = next((unit for unit in "dhm" if not seconds % SECONDS[unit]), "s")
        return f"{seconds / SECONDS[unit]:.12g}{unit}"
    return ", ".join(value) if isinstance(value, list) else str(value)


def _start_address(url: str) -> str:
    _check_text(url)
    return clean_url(parse_url(url))


def _site_around(store: Store, url: str, kind: SiteKind | None) -> Site | None:
    """The watched site in the address's folder, the forum of a thread, or else the innermost
    watched site around it. A site of another kind may lie within a site.
    """
    twin = host_of(url)[4:] if host_of(url).startswith("www.") else f"www.{host_of(url)}"
    hosts = host_of(url), twin
    outer = accumulate(base_path(url).split("/")[:-1][:DEEPEST_FOLDER], "{}/{}".format)
    keys = [host + folder for folder in reversed([*outer, base_path(url)]) for host in hosts]
    stored = store.get_many(Site, keys)
    watched = [stored[key] for key in keys if key in stored and stored[key].watch]
    return next(
        chain(
            (site for site in watched if base_path(site.url) == base_path(url)),
            (site for host in hosts for site in _forums_with_thread(store, host, url)),
            (site for site in watched if site.kind == (kind or "forum")),
        ),
        None,
    )


def _forums_with_thread(store: Store, host: str, url: str) -> Iterator[Site]:
    # In the order of keys, "0" follows "/".
    learnt = {"id": {"$gte": host, "$lt": f"{host}0"}, "layout": {"$ne": None}}
    for site in store.find(Site, learnt):
        if host_of(site.url) == host and site.layout and site.layout.pattern:
            pattern = url_pattern(site.layout.pattern)
            if pattern.id_in(url) and not pattern.fits_anything():
                yield site


def _save(store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]) -> Site:
    site = store.get(Site, site_id(url)) or Site(
        id=site_id(url), url=url, kind="forum", hosts=[host_of(url)], added_at=utc_now()
    )
    before = _settings(site)
    site.options = _changed_options(store, site.options, arguments)
    site.url, site.kind = url, kind or site.kind
    secrets = {name: arguments.get(name) for name in ACCESS}
    save_access(store, site.id, **secrets, scheme=url.partition(":")[0])
    if not store.add([site]):
        store.update(
            Site, {"id": site.id}, {"url": url, "kind": site.kind, "options": site.options}
        )
    changes = [f"{name} = {value or 'default'}" for name, value in _settings(site) - before]
    # Secrets are named, and never quoted.
    if changes := changes + [name for name, value in secrets.items() if value is not None]:
        record(store, "site", site.id, "changed", "\n".join(sorted(changes)))
    return site


def _settings(site: Site) -> set[tuple[str, str]]:
    return {("url", site.url), ("kind", site.kind), *written_options(site.options).items()}


def _changed_options(store: Store, old: SiteOptions, arguments: Mapping[str, Any]) -> SiteOptions:
    given = {name: value for name, value in arguments.items() if name not in ACCESS}
    for value in given.values():
        _check_text(str(value))
    if str(given.get("topics")).lower() == "all" and "all" not in topic_names(store):
        given["topics"] = ""
    filled = {k: v for k, v in given.items() if v != "" or k not in SITE_ARGUMENTS}
    parsed = parse_arguments(SiteOptions, filled, also=ACCESS)
    options = replace(old, **{name: getattr(parsed, name) for name in given})
    _check(store, options)
    if parsed.media == "read":
        require_installed()
    return options


def _check_text(text: str) -> None:
    if NOT_TEXT.search(text):
        raise InputError(f"{text!r} holds bytes that are not text in UTF-8")


def _check(store: Store, options: SiteOptions) -> None:
    for name in options.topics:
        require_topic(store, name)
    if options.pattern:
        url_pattern(options.pattern)
    try:
        options.zone  # noqa: B018
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"{options.timezone!r} is not a time zone such as Asia/Shanghai"
        ) from error
    if options.post_selector and not options.body_selector:
        raise InputError("post_selector needs body_selector; give both")
    for name, selector in options.selectors.items():
        try:
            LexborHTMLParser("").css(selector)
        except SelectolaxError as error:
            raise InputError(f"{name}_selector: {selector!r} is not a CSS selector") from error
