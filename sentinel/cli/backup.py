"""`sentinel backup`"""

from pathlib import Path

import click

from sentinel.cli.output import print_rows, tell, working
from sentinel.services.admin.backup import SECRET_KINDS, back_up
from sentinel.store import open_store


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--with-secrets", is_flag=True, help="Keep logins, cookies, proxies and channels.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, with_secrets: bool, force: bool) -> None:
    """Back up the store to FILE, which only you can read. Crawls may go on meanwhile.

    To restore it: sentinel store copy FILE TARGET
    """
    if str(file).startswith(("mongodb:", "mongodb+srv:")):
        raise click.UsageError("A backup is a file. `sentinel store copy` fills a database.")
    with open_store() as store, working("Backing up"):
        sizes = back_up(store, file.expanduser(), tell, with_secrets=with_secrets, replace=force)
        if not with_secrets and any(map(store.count, SECRET_KINDS)):
            tell("Logins, cookies, proxies and alert channels are left out; see --with-secrets.")
    rows = [{"collection": name, "records": size} for name, size in sizes.items()]
    print_rows(rows, ["collection", "records"])
