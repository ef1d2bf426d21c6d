"""What the environment says: where Sentinel keeps its state, and which proxy it uses."""

import os
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

# What opening does where there is no store: create it, raise NoStore, or give an empty one that is
# kept in memory.
type Absent = Literal["create", "refuse", "empty"]
WHEN_ABSENT: ContextVar[Absent] = ContextVar("when_absent", default="create")

# Stands for a site's proxy in a backup without secrets, so that a restored site is not visited
# from the operator's own address.
WITHHELD_PROXY = "http://withheld.invalid"


def data_folder() -> Path:
    """The user's folder for the default store and for downloaded dictionaries."""
    return user_data_path("sentinel")


def store_location() -> str:
    return os.environ.get("SENTINEL_STORE") or str(data_folder() / "store.db")


def complete_proxies() -> dict[str, str]:
    """Set `http_proxy` and `https_proxy` if the environment names any proxy, since Scrapy and
    urllib read no other variable. Returns each scheme's proxy.
    """
    chosen = {}
    for scheme in ("http", "https"):
        for kind in (scheme, "all", "https", "http", "socks"):
            variable = f"{kind}_proxy"
            if proxy := os.environ.get(variable, os.environ.get(variable.upper(), "")).strip():
                implied = "socks5" if kind == "socks" else "http"
                chosen[scheme] = proxy if "://" in proxy else f"{implied}://{proxy}"
                break
    os.environ.update({f"{scheme}_proxy": proxy for scheme, proxy in chosen.items()})
    return chosen
