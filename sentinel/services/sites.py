"""Adding, configuring and removing sites."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, Literal
from zoneinfo import ZoneInfoNotFoundError

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from sentinel.errors import InputError
from sentinel.model.arguments import parse_arguments, parse_url
from sentinel.model.record import utc_now
from sentinel.model.sites import Site, SiteKind, SiteOptions
from sentinel.services.access import forget_access, save_access
from sentinel.services.topics import load_topics
from sentinel.store import Store
from sentinel.strategy.pattern import url_pattern
from sentinel.strategy.urls import base_path, clean_url, host_of

ACCESS = ("cookies", "login", "proxy")
SITE_ARGUMENTS = (*(field.name for field in fields(SiteOptions)), *ACCESS)
# Python reads the bytes of an argument in another encoding as lone surrogates.
NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")


def site_id(url: str) -> str:
    return host_of(url) + base_path(url)


def configure_site(
    store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]
) -> Site:
    """The site at an address, created if need be, with the given options changed.
    An empty value gives an option its default again. Without `kind`, a new site is a forum.
    """
    given = {name: value for name, value in arguments.items() if name not in ACCESS}
    for text in (url, *given.values()):
        _check_text(str(text))
    url = clean_url(parse_url(url))
    filled = {k: v for k, v in given.items() if v != "" or k not in SITE_ARGUMENTS}
    parsed = parse_arguments(SiteOptions, filled, also=ACCESS)
    site = store.get(Site, site_id(url)) or Site(
        id=site_id(url), url=url, kind="forum", hosts=[host_of(url)], added_at=utc_now()
    )
    site.options = replace(site.options, **{name: getattr(parsed, name) for name in given})
    site.url, site.kind = url, kind or site.kind
    _check(store, site.options)
    save_access(store, site.id, **{name: arguments.get(name) for name in ACCESS})
    if not store.add([site]):
        store.update(
            Site, {"id": site.id}, {"url": url, "kind": site.kind, "options": site.options}
        )
    return site


def add_site(store: Store, url: str, kind: SiteKind | None, arguments: Mapping[str, Any]) -> Site:
    """Configure a site and watch it."""
    site = configure_site(store, url, kind, arguments)
    set_watch(store, site, "on")
    return site


def find_site(store: Store, name: str) -> Site:
    """The site with this ID or address."""
    _check_text(name)
    site = store.get(Site, site_id(parse_url(name)) if "://" in name else name.rstrip("/"))
    if site is None:
        raise InputError(f"There is no site {name!r}; `sentinel status` shows the sites")
    return site


def set_watch(store: Store, site: Site, watch: Literal["on", "paused"] | None) -> None:
    """A running monitor notices the new `watched_at`, and takes the site up afresh or leaves it."""
    site.watch, site.watched_at = watch, utc_now()
    store.update(Site, {"id": site.id}, {"watch": watch, "watched_at": site.watched_at})


def remove_site(store: Store, site: Site) -> None:
    """Stop watching a site and forget its login. Its posts and findings stay."""
    set_watch(store, site, None)
    forget_access(store, site.id)


def _check_text(text: str) -> None:
    if NOT_TEXT.search(text):
        raise InputError(f"{text!r} holds bytes that are not text in UTF-8")


def _check(store: Store, options: SiteOptions) -> None:
    if options.topics:
        load_topics(store, options.topics)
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
