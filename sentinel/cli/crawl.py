import os

import click


@click.command("crawl", context_settings={"ignore_unknown_options": True})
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
