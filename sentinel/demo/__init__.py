"""The demo: the real `forum` spider, run on a bundled forum, into a store that is then removed."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sentinel.demo.forum import serving
from sentinel.errors import SentinelError
from sentinel.services.media.decoder import is_installed


@contextmanager
def crawled_forum() -> Iterator[str]:
    """Yield the store's location. The forum stays up meanwhile, so that links to it work."""
    with TemporaryDirectory(prefix="sentinel-demo-") as folder, serving() as url:
        store = str(Path(folder) / "demo.db")
        print(f"Crawling the bundled forum at {url}", file=sys.stderr)
        settings = {"SENTINEL_STORE": store, "DOWNLOAD_DELAY": 0, "LOG_LEVEL": "WARNING"}
        command = [sys.executable, "-m", "scrapy", "crawl", "forum", "-a", f"url={url}"]
        command += ["-a", "media=read"] if is_installed() else []
        command += [f"--set={name}={value}" for name, value in settings.items()]
        environment = {"SCRAPY_SETTINGS_MODULE": "sentinel.settings", "no_proxy": "127.0.0.1"}
        if subprocess.call(command, cwd=folder, env=os.environ | environment):
            raise SentinelError("The demo's crawl failed; its messages are above")
        yield store
