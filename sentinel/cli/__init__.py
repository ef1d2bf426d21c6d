"""The `sentinel` command. A subcommand's module is imported only when it runs."""

import errno
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from sentinel import __version__
from sentinel.config import WHEN_ABSENT, Absent, complete_proxies
from sentinel.errors import SentinelError
from sentinel.process import tune_process

# Each name is a module of this package that holds a click command called `command`.
COMMANDS = {
    "demo": "Crawl a small bundled forum and print its findings.",
    "inspect": "Show what Sentinel learns from a sample of a forum.",
    "crawl": "Run a spider, as `scrapy crawl` does, from any folder.",
    "site": "Add, list, pause, resume or remove watched sites.",
    "status": "Show each site's health, coverage and schedule.",
    "alert": "Manage alert channels and their outbox.",
    "topic": "Add, learn, evaluate or list topics.",
    "score": "Score texts against topics.",
    "rescore": "Apply changed topics to stored posts.",
    "encode": "Encode stored posts, with the extra [semantic].",
    "like": "List the posts that mean the same as a post or a text.",
    "review": "List, confirm or reject findings and campaigns.",
    "search": "Search stored posts, across languages.",
    "dictionary": "Install the dictionaries for cross-lingual search.",
    "serve": "Open the analysts' console.",
    "user": "Manage the console's accounts and tokens.",
    "history": "List who changed what, and when.",
    "actor": "Show, split or merge the accounts, contacts and campaigns behind posts.",
    "watchlist": "Watch for a client's brands, domains, handles and wallets.",
    "report": "Write the week's overview as one HTML file.",
    "work": "Register protected texts.",
    "compare": "Measure how far one text copies another.",
    "extract": "Extract posts and text from saved pages.",
    "import": "Store and analyse rows of text as posts.",
    "export": "Write posts, findings or contacts for other tools.",
    "evidence": "Write a case folder for findings.",
    "prune": "Remove what is older than a retention period.",
    "backup": "Back up the store to a file, also while crawls run.",
    "store": "Copy everything from one store to another.",
    "metrics": "Print or serve Prometheus metrics.",
    "doctor": "Check the store, browser, dictionaries and alert channels.",
}
# What a command or subcommand does where there is no store. Any other fails, since an empty answer
# about a mistyped store would pass for good news.
WITHOUT_STORE: dict[str, Absent] = {
    **dict.fromkeys(["crawl", "inspect", "demo", "import", "serve", "topic"], "create"),
    **dict.fromkeys(["site add", "alert add", "work add", "user add", "watchlist add"], "create"),
    # The shipped topics need none.
    **dict.fromkeys(["score", "topic list", "topic show", "topic evaluate"], "empty"),
    **dict.fromkeys(["topic history", "topic suggest", "topic remove"], "refuse"),
    **dict.fromkeys(["topic restore", "topic teach"], "refuse"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        absent = WITHOUT_STORE.get(" ".join(args[:2])) or WITHOUT_STORE.get(args[0], "refuse")
        ctx.with_resource(WHEN_ABSENT.set(absent))
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            # Click suggests only the commands that are loaded.
            raise click.NoSuchCommand(error.command_name, None, COMMANDS, ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Python reads bytes of another encoding as lone surrogates, which serve only as a path.
        garbled = [word for word in ctx.args if word != word.encode(errors="replace").decode()]
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except SentinelError as error:
            raise click.ClickException(str(error)) from error
        except UnicodeEncodeError as error:
            if not garbled:
                raise
            raise click.ClickException(
                f"{garbled[0]!r} is not UTF-8. Check the terminal's encoding, or rename the file."
            ) from error
        except OSError as error:
            if error.errno not in {errno.ENOSPC, errno.EDQUOT}:
                raise
            # Or Python would try the rest of the buffer again as it exits.
            with suppress(OSError):
                sys.stdout.close()
            raise click.ClickException(f"The output is incomplete: {error.strerror}") from error
        return result


@click.group("sentinel", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Monitor forums and sites.

    SENTINEL_STORE names the store: a file path or a mongodb:// URI with a database name.
    By default it is a file in your data folder, which `sentinel doctor` names.
    """
    tune_process()
    complete_proxies()
