"""Adjusts Scrapy's settings once the operator's own are known."""

from scrapy.settings import Settings

SWITCHES = {
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
}


class LeanStart:
    """Scrapy imports even the extensions that are off, and these two bring whole servers."""

    def update_settings(self, settings: Settings) -> None:
        for extension, switch in SWITCHES.items():
            if not settings.getbool(switch):
                settings["EXTENSIONS_BASE"].pop(extension, None)
