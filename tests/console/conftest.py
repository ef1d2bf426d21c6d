import os
from contextlib import ExitStack, closing

import pytest

from sentinel.console.app import create_app
from sentinel.console.guard import Guard
from sentinel.console.stores import Stores
from tests.console import world
from tests.console.people import START_SECRET, OwnersClient


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr("sentinel.services.accounts.people.HASH_METHOD", "scrypt:256:8:1")


@pytest.fixture
def console():
    """`console(guard)` makes the application, on the store that the test has asked for."""
    with ExitStack() as opened:

        def make(guard=None):
            stores = opened.enter_context(closing(Stores(os.environ["SENTINEL_STORE"])))
            app = create_app(stores, guard or Guard(), START_SECRET)
            app.testing = True
            app.test_client_class = OwnersClient
            return app

        yield make


@pytest.fixture
def client(store, console):
    world.fill(store)
    return console().test_client()
