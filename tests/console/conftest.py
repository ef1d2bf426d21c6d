import os
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from sentinel.console.app import create_app
from sentinel.console.guard import Guard
from sentinel.console.stores import Stores
from tests.console import world
from tests.console.browsing import FLAGS, Team
from tests.console.people import START_SECRET, OwnersClient

expect.set_options(timeout=30_000)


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


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def team(any_store, console, browser):
    """A running console on each kind of store, still empty."""
    with Team(console(), any_store, browser) as running:
        yield running


@pytest.fixture
def page(store, console, browser):
    world.fill(store)
    with Team(console(), store, browser) as running:
        yield running.owner()
