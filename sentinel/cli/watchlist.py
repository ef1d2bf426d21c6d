"""`sentinel watchlist`"""

import click

from sentinel.cli.output import print_rows, tell, with_progress
from sentinel.cli.upkeep import bring_up_to_date, tell_of_wanted_evidence
from sentinel.input_files.lists import read_table
from sentinel.model.filters import Filters
from sentinel.model.posts import Post
from sentinel.model.watchlists import Watchlist
from sentinel.services.posts.batches import select_posts
from sentinel.services.topics.word_lists import read_words
from sentinel.services.watchlists import catalog
from sentinel.store import Store, open_store

COLUMNS = ["name", "names", "domains", "contacts"]
entries_argument = click.argument("entries", metavar="[ENTRY]...", nargs=-1)


@click.group("watchlist")
def command() -> None:
    """Watch for a client's brands, domains, handles and wallets."""


@command.command()
@click.argument("name")
@entries_argument
@click.option("--file", metavar="FILE", help="A list of entries: text, CSV or Excel.")
def add(name: str, entries: tuple[str, ...], file: str | None) -> None:
    """Add entries to a watchlist, and look for them in the stored posts.

    An entry is a name, a domain, a @handle, or a contact such as a wallet or a phone number.
    """
    listed = read_words(read_table(file), None, tell) if file else {}
    with open_store() as store:
        watchlist = catalog.add_entries(store, name, [*entries, *listed])
        print_rows([_row(watchlist)], COLUMNS)
        count = _apply(store, watchlist)
    tell(f"Stored posts that mention it: {count:,}. See them with: sentinel review --topic {name}")


@command.command()
@click.argument("name")
@entries_argument
def remove(name: str, entries: tuple[str, ...]) -> None:
    """Remove entries or, with none, the whole watchlist. Reviewed findings stay."""
    with open_store() as store:
        watchlist = catalog.remove_entries(store, name, entries)
        if watchlist.entries:
            _apply(store, watchlist)
    tell(f"Entries left on {name}: {len(watchlist.entries)}.")


@command.command("list")
def list_() -> None:
    """List the watchlists."""
    with open_store() as store:
        rows = list(map(_row, catalog.load_watchlists(store)))
    print_rows(rows, COLUMNS, empty="There is none yet. Add one with: sentinel watchlist add")


def _apply(store: Store, watchlist: Watchlist) -> int:
    posts = with_progress(select_posts(store, Filters()), "Reading", store.count(Post))
    count = catalog.apply_to_stored(store, [watchlist], posts)
    bring_up_to_date(store)
    tell_of_wanted_evidence(store)
    return count


def _row(watchlist: Watchlist) -> dict[str, object]:
    return {"name": watchlist.id} | {name: getattr(watchlist, name) for name in COLUMNS[1:]}
