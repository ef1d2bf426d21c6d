import os
from contextlib import ExitStack, closing

import pytest

from sentinel.console.app import create_app
from sentinel.console.guard import Guard
from sentinel.console.stores import Stores
from tests.console import world


@pytest.fixture
def console():
    """`console(guard)` makes the application, on the store that the test has asked for."""
    with ExitStack() as opened:

        def make(guard=None):
            stores = opened.enter_context(closing(Stores(os.environ["SENTINEL_STORE"])))
            app = create_app(stores, guard or Guard())
            app.testing = True
            return app

        yield make


@pytest.fixture
def client(store, console):
    world.fill(store)
    return console().test_client()
