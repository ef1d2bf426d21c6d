import os
from itertools import pairwise

import click

# With a short option of our own, click would find it inside one such as -aurl=http://host.
PASS_ON = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
ARGUMENT_HINT = "Write each argument as -a NAME=VALUE, such as -a url=https://example.org/"


class ScrapyCommand(click.Command):
    """Passes on what it does not know, but for slips that Scrapy would take for a second spider."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "-h" in args:
            return super().parse_args(ctx, ["--help"])
        rest = super().parse_args(ctx, args)
        for before, word in pairwise(["", *ctx.params["arguments"]]):
            if word.startswith("--url") or not (before.startswith("-") or word.startswith("-")):
                raise click.UsageError(f"Unexpected {word!r}. {ARGUMENT_HINT}", ctx)
        return rest


@click.command("crawl", cls=ScrapyCommand, context_settings=PASS_ON)
@click.argument("spider", type=click.Choice(["forum", "site", "monitor", "similar", "copies"]))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(spider: str, arguments: tuple[str, ...]) -> None:
    """Run a spider from any folder. ARGUMENTS are those of `scrapy crawl`.

    \b
    sentinel crawl forum -a url=https://example.org/forum/ [-a revisit=all]
    sentinel crawl site -a url=https://example.org/ [-O pages.jsonl]
    sentinel crawl monitor [-a duration=1h]
    sentinel crawl similar -a url=https://example.org/a [-a count=N]
    sentinel crawl copies [-a work=NAME] [-a queries=N]

    `forum` and `site` also take the options that `sentinel site add --help` lists.
    """
    raise SystemExit(run_spider(spider, *arguments))


def run_spider(*arguments: str) -> int:
    """Run `scrapy crawl` in this process, and give its exit status."""
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "sentinel.settings")
    try:
        execute(["scrapy", "crawl", *arguments])
    except SystemExit as end:
        if isinstance(end.code, str):
            raise
        return end.code or 0
    return 0
