"""`sentinel work`"""

import sys
from pathlib import Path

import click

from sentinel.cli.output import print_rows, tell, with_progress, working
from sentinel.errors import InputError
from sentinel.model.posts import Post
from sentinel.services.copies import works
from sentinel.services.copies.files import SUFFIXES, read_work, work_files
from sentinel.services.copies.report import COLUMNS, ranked_copies, takedown_list
from sentinel.services.review.export import write_csv
from sentinel.store import open_store


@click.group("work")
def command() -> None:
    """Register protected texts, and list their copies."""


@command.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[NAME] PATH...")
@click.option("--replace", is_flag=True, help="Replace another text that has the same name.")
def add(arguments: tuple[str, ...], replace: bool) -> None:
    """Register a text or HTML file, or a folder of them, and look for it in the stored posts.

    Without NAME, a work is named after its file.
    """
    added: set[str] = set()
    problems = 0
    with open_store() as store:
        for name, path in with_progress(_named_files(arguments), "Registering"):
            try:
                works.add_work(store, name, read_work(path), replace=replace and name not in added)
                added.add(name)
            except InputError as error:
                click.echo(f"Error: {error}", err=True)
                problems += 1
        if added:
            batches = works.scan_stored_posts(store, added, works.publish_works(store))
            total = store.count(Post) // works.SCAN_BATCH + 1
            for _ in with_progress(batches, "Checking stored posts", total):
                pass
            _print_works([row for row in works.list_works(store) if row["name"] in added])
    if problems:
        sys.exit(1)


@command.command("list")
def list_() -> None:
    """List the works, with their numbers of known copies."""
    with open_store() as store:
        _print_works(works.list_works(store))


@command.command()
@click.argument("names", nargs=-1, required=True)
def remove(names: tuple[str, ...]) -> None:
    """Forget works and their copies. Reviewed findings stay."""
    with open_store() as store, working("Removing"):
        works.remove_works(store, names)
    tell(f"Removed {', '.join(names)}.")


@command.command()
@click.argument("name", required=False)
def copies(name: str | None) -> None:
    """List known copies as live, removed or back, the most similar first."""
    with open_store() as store:
        works.work_names(store, name)
        columns = ["work", "similarity", "state", "url", "finding"]
        print_rows(ranked_copies(store, name), columns, empty="No copies are known.")


@command.command()
@click.argument("name", required=False)
def takedown(name: str | None) -> None:
    """Write the copies that are up, and not rejected, as CSV."""
    with open_store() as store:
        works.work_names(store, name)
        write_csv(takedown_list(store, name), COLUMNS, sys.stdout.buffer)


def _named_files(arguments: tuple[str, ...]) -> list[tuple[str, Path]]:
    paths = list(map(Path, arguments))
    is_name = not (paths[0].is_file() or paths[0].suffix.lower() in SUFFIXES)
    if len(paths) == 2 and is_name and not paths[1].is_dir():
        return [(arguments[0], paths[1])]
    return [named for path in paths for named in work_files(path)]


def _print_works(rows: list[dict[str, object]]) -> None:
    empty = "No work is registered. Add one with `sentinel work add FILE`."
    print_rows(rows, ["name", "characters", "copies", "added_at", "searched_at"], empty=empty)
