"""The analysts' console: server-rendered pages over the services."""

import logging
import signal
import sys
from collections.abc import Collection
from contextlib import closing
from secrets import token_urlsafe

import waitress

from sentinel.console.app import create_app
from sentinel.console.guard import Guard
from sentinel.console.stores import Stores
from sentinel.errors import InputError
from sentinel.model.topics import MAX_FILE_BYTES
from sentinel.services.accounts.people import check_password, has_accounts
from sentinel.services.review.adoption import adopt_earlier_findings
from sentinel.services.tasks.actors import group_if_due
from sentinel.services.tasks.runners import running
from sentinel.store import open_store

# The largest form holds a topic's file, percent-encoded. It also limits uploads.
LARGEST_FORM = 4 * MAX_FILE_BYTES


def serve(
    store_location: str,
    host: str,
    port: int,
    *,
    names: Collection[str] = (),
    password: str | None = None,
    monitor: bool = False,
) -> None:
    """Serve until interrupted. `names` are further host names that it is reached by.

    Until there is an account, `password` lets its holder in, or else a token that is printed.
    """
    if password:
        check_password(password)
    secret = password or token_urlsafe()
    with open_store(store_location) as store:
        adopt_earlier_findings(store)
        group_if_due(store)
        query = "" if password or has_accounts(store) else f"?token={secret}"
    # Waitress warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with closing(Stores(store_location)) as stores:
        app = create_app(stores, Guard(host, names), secret)
        app.config["MONITOR"] = monitor
        try:
            server = waitress.create_server(
                app,
                host=host,
                port=port,
                ident="Sentinel",
                max_request_body_size=LARGEST_FORM,
            )
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot listen on {host} port {port}: {error}") from error
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{port}/{query}"
        # Ending by an exception also stops the monitor and the tasks.
        for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
            if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
                signal.signal(signal.Signals[name], signal.default_int_handler)
        with running(store_location, monitor=monitor):
            print(f"The console is at {url} (Ctrl-C stops it)", file=sys.stderr)
            server.run()
