"""`sentinel serve`"""

import os

import click

from sentinel import console
from sentinel.cli.output import tell
from sentinel.config import store_location
from sentinel.store import NoStore, open_store


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--name", "names", multiple=True, help="A host name that the console is reached by.")
@click.option("--monitor", is_flag=True, help="Also run the monitor, which reads the sites.")
def command(host: str, port: int, names: tuple[str, ...], monitor: bool) -> None:
    """Open the analysts' console.

    Until there is an account, it prints an address with a token that lets you in.
    """
    password = os.environ.get("SENTINEL_CONSOLE_PASSWORD")
    try:
        open_store(absent="refuse").close()
    except NoStore as error:
        tell(f"There is no store {error.place} yet, so the console starts with an empty one.")
    console.serve(store_location(), host, port, names=names, password=password, monitor=monitor)
