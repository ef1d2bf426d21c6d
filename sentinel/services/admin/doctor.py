"""Tries what Sentinel depends on, and says how to mend what fails."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sentinel.errors import SentinelError, StoreError
from sentinel.model.sites import Site
from sentinel.model.transfer import Transfer
from sentinel.services.admin import chromium
from sentinel.services.alerts.channels import list_channels, send_test
from sentinel.services.media import decoder
from sentinel.services.search import dictionaries
from sentinel.store import Format, NoStore, Store, open_store

LOW_DISK_BYTES = 1_000_000_000


@dataclass(frozen=True, slots=True)
class Check:
    check: str
    # A warning is for something absent that nothing is known to need.
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str | None = None


def run_checks(location: str, *, send: bool) -> Iterator[Check]:
    """With `send`, each alert channel gets a test message."""
    sites: list[Site] = []
    try:
        with open_store(location, absent="refuse") as store:
            yield _check_store(store, location)
            yield from _check_channels(store, send)
            sites = store.find(Site)
    except NoStore as error:
        # Nothing is wrong with a new installation, but a name may be mistyped.
        is_named = bool(os.environ.get("SENTINEL_STORE"))
        remedy = "Check SENTINEL_STORE, or begin with `sentinel site add URL`."
        yield Check(
            "store", "failed" if is_named else "warning", f"There is no store {error.place}", remedy
        )
    except StoreError as error:
        remedy = (
            "Check the URI in SENTINEL_STORE, that the server runs, and that its user may write."
            if "://" in location
            else "Set SENTINEL_STORE to a Sentinel store or a new file, where you may write."
        )
        yield Check("store", "failed", str(error), remedy)
    yield _check_browser(any(site.rendered or site.options.render == "always" for site in sites))
    yield _check_media(any(site.options.media == "read" for site in sites))
    yield from map(_check_dictionary, dictionaries.sources().values())


def _check_store(store: Store, location: str) -> Check:
    store.put(store.find(Format))  # A write that changes nothing.
    if store.count(Transfer):
        remedy = "Run the same `sentinel store copy` again."
        return Check("store", "failed", "It is an unfinished copy of another store", remedy)
    if "://" in location:
        return Check("store", "ok", "MongoDB can be read and written")
    free = shutil.disk_usage(Path(location).expanduser()).free
    detail = f"{location} can be read and written, and its disk has {free / 1e9:.1f} GB free"
    if free < LOW_DISK_BYTES:
        return Check("store", "warning", detail, "Free some space, or run `sentinel prune`.")
    return Check("store", "ok", detail)


def _check_channels(store: Store, send: bool) -> Iterator[Check]:
    channels = list_channels(store)
    if not channels:
        remedy = "Add one with `sentinel alert add`."
        yield Check("alerts", "warning", "There is no channel, so nobody is alerted", remedy)
    for channel in channels:
        name = f"alerts: {channel.id}"
        if error := send_test(channel) if send else channel.error:
            remedy = (
                f"Correct its URL with `sentinel alert add --name {channel.id}`, then run "
                "`sentinel alert send --now`."
            )
            yield Check(name, "failed", error, remedy)
        else:
            untried = "No delivery is failing; --send tries it"
            yield Check(name, "ok", "It took a test message" if send else untried)


def _check_browser(needed: bool) -> Check:
    remedy = f"{chromium.INSTALL_HINT}."
    program = chromium.find_browser()
    if program is None:
        named = os.environ.get(chromium.BROWSER_SETTING)
        detail = f"{named or 'Chromium'} was not found, so JavaScript sites cannot be read"
        return Check("browser", "failed" if needed or named else "warning", detail, remedy)
    options = chromium.launch_options(program)
    if not (cause := _launch_failure(options)):
        return Check("browser", "ok", f"{program} starts and runs scripts")
    if options["chromium_sandbox"] and not _launch_failure(options | {"chromium_sandbox": False}):
        remedy = "Allow user namespaces, or install Debian's chromium-sandbox package."
        return Check("browser", "warning", f"{program} starts only without its sandbox", remedy)
    return Check("browser", "failed", f"{program} does not start: {cause}", remedy)


def _launch_failure(options: dict[str, Any]) -> str | None:
    from playwright.sync_api import Error, sync_playwright

    try:
        with sync_playwright() as playwright:
            playwright.chromium.launch(**options).new_page().evaluate("0")
    except Error as error:
        return error.message.partition("\n")[0]
    return None


def _check_media(needed: bool) -> Check:
    remedy = f"{decoder.INSTALL_HINT}."
    if not decoder.is_installed():
        detail = "The extra [media] is not installed, so images and attachments are only listed"
        return Check("media", "failed" if needed else "warning", detail, remedy)
    try:
        with decoder.Decoder() as started:
            started.read(b"")
    except SentinelError as error:
        return Check("media", "failed", str(error), remedy)
    return Check("media", "ok", "The decoder starts, and reads a test picture")


def _check_dictionary(source: dictionaries.DictionarySource) -> Check:
    name = f"dictionary: {source.language}"
    try:
        if dictionaries.open_dictionary(source.language) is None:
            detail = f"{source.name} is not installed"
            return Check(name, "warning", detail, dictionaries.INSTALL_HINT)
    except SentinelError as error:
        return Check(name, "failed", str(error), f"Replace or remove {source.path}.")
    return Check(name, "ok", f"{source.name} is ready")
