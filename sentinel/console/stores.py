"""Open stores, lent to one request at a time."""

from flask import Flask, current_app, g

from sentinel.store import Store, open_store


class Stores:
    def __init__(self, location: str) -> None:
        self._location = location
        # Opening one now reports a wrong location at the start.
        self._idle = [open_store(location)]

    def install(self, app: Flask) -> None:
        app.extensions["stores"] = self
        app.teardown_appcontext(self._take_back)

    def lend(self) -> Store:
        try:
            return self._idle.pop()
        except IndexError:
            return open_store(self._location)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take_back(self, _error: BaseException | None) -> None:
        if "store" in g:
            self._idle.append(g.pop("store"))


def current_store() -> Store:
    if "store" not in g:
        g.store = current_app.extensions["stores"].lend()
    store: Store = g.store
    return store
