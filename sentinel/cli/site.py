from collections.abc import Iterator

import click

from sentinel.cli.output import print_rows
from sentinel.errors import InputError
from sentinel.model.arguments import parse_url
from sentinel.model.sites import Site, SiteKind
from sentinel.services import sites
from sentinel.store import open_store
from sentinel.tables import read_list

NAMES = click.argument("names", metavar="SITE...", nargs=-1, required=True)


@click.group("site")
def command() -> None:
    """Manage the sites that `sentinel crawl monitor` watches."""


@command.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--file", "path", help="A list or table of addresses.")
@click.option("--kind", type=click.Choice(["forum", "site"]), help="By default a forum.")
@click.option(
    "-a", "given", metavar="NAME=VALUE", multiple=True, help=", ".join(sites.SITE_ARGUMENTS)
)
def add(
    urls: tuple[str, ...], path: str | None, kind: SiteKind | None, given: tuple[str, ...]
) -> None:
    """Watch sites, change their options, or resume them."""
    addresses = [*map(parse_url, urls), *(_addresses(path) if path else ())]
    if not addresses:
        raise click.UsageError("Give an address, or a file of them with --file.")
    arguments = _parse_pairs(given)
    with open_store() as store, store.batch():
        for url in addresses:
            site = sites.add_site(store, url, kind, arguments)
            click.echo(f"Watching {site.id} as a {site.kind}")


@command.command("list")
def list_sites() -> None:
    """List the watched and paused sites."""
    with open_store() as store:
        watched = store.find(Site, {"watch": {"$ne": None}}, order=["id"])
    rows = (
        {"site": site.id, "url": site.url, "kind": site.kind, "watch": site.watch}
        | {"health": site.health, "budget": site.options.budget, "options": site.options}
        for site in watched
    )
    empty = "No site is watched. Add one with `sentinel site add URL`."
    print_rows(rows, ["site", "kind", "watch", "health", "budget", "url"], empty=empty)


@command.command()
@NAMES
def pause(names: tuple[str, ...]) -> None:
    """Stop visiting sites until they are resumed or added again."""
    with open_store() as store:
        for site in [sites.find_site(store, name) for name in names]:
            sites.set_watch(store, site, "paused")
            click.echo(f"Paused {site.id}")


@command.command()
@NAMES
def resume(names: tuple[str, ...]) -> None:
    """Visit paused sites again."""
    with open_store() as store:
        for site in [sites.find_site(store, name) for name in names]:
            sites.set_watch(store, site, "on")
            click.echo(f"Watching {site.id} as a {site.kind}")


@command.command()
@NAMES
def remove(names: tuple[str, ...]) -> None:
    """Stop watching sites and forget their logins. Their posts and findings stay."""
    with open_store() as store:
        for site in [sites.find_site(store, name) for name in names]:
            sites.remove_site(store, site)
            click.echo(f"Removed {site.id}")


def _addresses(path: str) -> Iterator[str]:
    for row in read_list(path, ["url"]):
        try:
            yield parse_url(row["url"])
        except InputError as error:
            raise row.error(str(error)) from error


def _parse_pairs(given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in given):
        raise click.UsageError("Write each option as -a NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)
