import os

import click

# With a short option of our own, click would find it inside one such as -aurl=http://host.
PASS_ON = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@click.command("crawl", context_settings=PASS_ON)
@click.argument("spider", type=click.Choice(["forum", "site", "monitor", "similar", "copies"]))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(spider: str, arguments: tuple[str, ...]) -> None:
    """Run a spider from any folder. ARGUMENTS are those of `scrapy crawl`.

    \b
    sentinel crawl forum -a url=https://example.org/forum/
    sentinel crawl monitor -a duration=1h
    """
    raise SystemExit(run_spider(spider, *arguments))


def run_spider(*arguments: str) -> int:
    """Run `scrapy crawl` in this process, and give its exit status."""
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "sentinel.settings")
    try:
        execute(["scrapy", "crawl", *arguments])
    except SystemExit as end:
        return int(end.code or 0)
    return 0
