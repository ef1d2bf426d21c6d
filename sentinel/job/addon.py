"""Adjusts Scrapy's settings once the operator's own are known."""

from scrapy.settings import Settings, default_settings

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
