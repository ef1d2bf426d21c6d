"""Finds the system's Chromium, and says how it is started."""

import os
import shutil
from typing import Any

BROWSER_SETTING = "SENTINEL_BROWSER"
PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
INSTALL_HINT = (
    "Install Chromium (on Debian: apt install chromium), "
    f"or set {BROWSER_SETTING} to the path of Chromium or Chrome"
)

LAUNCH_FLAGS = (
    # The browser has no network of its own: the crawler fetches whatever a page may load.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://offline.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--blink-settings=imagesEnabled=false",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=512",
)


def find_browser(setting: str | None = None) -> str | None:
    """The program that `setting` or the environment names, or else the first one on PATH."""
    named = setting or os.environ.get(BROWSER_SETTING)
    return next(filter(None, map(shutil.which, [named] if named else PROGRAMS)), None)


def launch_options(program: str) -> dict[str, Any]:
    """The keywords for Playwright's `launch`."""
    return {
        "executable_path": program,
        "args": list(LAUNCH_FLAGS),
        # Chromium refuses to run its sandbox as root.
        "chromium_sandbox": os.name != "posix" or os.geteuid() != 0,
        # Scrapy handles these signals, and closes the browser when the crawl has stopped.
        "handle_sigint": False,
        "handle_sigterm": False,
        "timeout": 60_000,
    }
