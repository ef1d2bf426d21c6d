import click

from sentinel.cli.output import print_rows, tell
from sentinel.model.arguments import complete_url
from sentinel.model.sites import Site, SiteKind
from sentinel.services.sites import config
from sentinel.services.sites.lists import check_listed, read_sites
from sentinel.store import open_store

NAMES = click.argument("names", metavar="SITE...", nargs=-1, required=True)


@click.group("site")
def command() -> None:
    """Manage the sites that `sentinel crawl monitor` watches."""


@command.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--file", "path", help="A list of addresses, or a table with columns for options.")
@click.option("--kind", type=click.Choice(["forum", "site"]), help="By default a forum.")
@click.option(
    "-a", "given", metavar="NAME=VALUE", multiple=True, help=", ".join(config.SITE_ARGUMENTS)
)
@click.option(
    "--force",
    is_flag=True,
    help="Replace a watched site's start address and kind, or add a folder of it as its own site.",
)
def add(
    urls: tuple[str, ...],
    path: str | None,
    kind: SiteKind | None,
    given: tuple[str, ...],
    force: bool,
) -> None:
    """Watch sites, or change their options."""
    if not urls and not path:
        raise click.UsageError("Give an address, or a file of them with --file.")
    shared = _parse_pairs(given)
    wanted = [(complete_url(url), kind, shared) for url in urls]
    with open_store() as store:
        for each in wanted:
            config.check_site(store, *each)
        listed = read_sites(path, tell) if path else []
        for row in listed:
            row.kind, row.arguments = row.kind or kind, shared | row.arguments
        check_listed(store, listed)
        wanted += [(row.url, row.kind, row.arguments) for row in listed]
        with store.batch():
            outcomes = [config.watch_site(store, *each, force=force) for each in wanted]
    for added in outcomes:
        click.echo(added)
    if any(added.was_known for added in outcomes):
        tell("--force takes the address and kind as given, and resumes a paused site.")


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
    """Stop visiting sites until they are resumed."""
    with open_store() as store:
        for site in [config.find_site(store, name) for name in names]:
            config.set_watch(store, site, "paused")
            click.echo(f"Paused {site.id}")


@command.command()
@NAMES
def resume(names: tuple[str, ...]) -> None:
    """Visit paused sites again."""
    with open_store() as store:
        for site in [config.find_site(store, name) for name in names]:
            config.set_watch(store, site, "on")
            click.echo(f"Watching {site.id} as a {site.kind}")


@command.command()
@NAMES
def remove(names: tuple[str, ...]) -> None:
    """Stop watching sites and forget their logins. Their posts and findings stay."""
    with open_store() as store:
        for site in [config.find_site(store, name) for name in names]:
            config.remove_site(store, site)
            click.echo(f"Removed {site.id}")


def _parse_pairs(given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in given):
        raise click.UsageError("Write each option as -a NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given)
