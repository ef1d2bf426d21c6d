"""Adjusts Scrapy's settings once the operator's own are known."""

import resource

from scrapy.settings import BaseSettings, Settings, default_settings

from sentinel import settings as own_settings
from sentinel.process import tune_process

COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
HANDLERS = ("DOWNLOAD_HANDLERS", "FEED_EXPORTERS")
SWITCHES = {
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
}


class Components:
    """The operator's components add to Sentinel's, as they do to Scrapy's. None disables one."""

    def update_settings(self, settings: Settings) -> None:
        for name in COMPONENTS + HANDLERS:
            given = settings.getdict(name)
            paths = {key if isinstance(key, str) else _path(key) for key in given}
            own = {k: v for k, v in getattr(own_settings, name).items() if k not in paths}
            settings.set(name, own | given, settings.getpriority(name) or 0)


class LeanStart:
    """Saves most of a short crawl's start-up."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """It runs before the spiders, and with them numpy, are imported."""
        tune_process()

    def update_settings(self, settings: Settings) -> None:
        """Scrapy imports even the components that are off, and some bring whole servers."""
        for extension, switch in SWITCHES.items():
            if not settings.getbool(switch):
                settings["EXTENSIONS"][extension] = None
        for name in COMPONENTS:
            given, stock = settings[name], settings[f"{name}_BASE"]
            for path in [path for path in stock if path in given and given[path] is None]:
                del given[path], stock[path]


class ConnectionLimit:
    """Scrapy would let its HTTP and its HTTPS handler each take half of the open files."""

    def update_settings(self, settings: Settings) -> None:
        if settings["CONCURRENT_CONNECTIONS_PER_HANDLER"] is None:
            files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
            settings.set("CONCURRENT_CONNECTIONS_PER_HANDLER", max(files // 4, 0), "addon")


class NumberCheck:
    """Names a mistyped number, which Scrapy would meet later and report as a traceback."""

    def update_settings(self, settings: Settings) -> None:
        for name, default in vars(default_settings).items():
            if type(default) in {int, float} and isinstance(value := settings[name], str):
                try:
                    float(value)
                except ValueError:
                    raise SystemExit(
                        f"The setting {name} must be a number, not {value!r}"
                    ) from None


def _path(component: type) -> str:
    return f"{component.__module__}.{component.__qualname__}"
