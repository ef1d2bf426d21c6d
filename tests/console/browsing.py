"""A console on loopback, and people's browsers, which can reach nothing else."""

import time
from contextlib import ExitStack
from threading import Thread

from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.console.people import PASSWORD, START_SECRET, enrol

FLAGS = [
    "--host-resolver-rules=MAP console.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--no-proxy-server", "--disable-quic", "--disable-gpu"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


class Team(ExitStack):
    def __init__(self, app, store, browser):
        super().__init__()
        self.app, self.store, self.browser = app, store, browser
        # Seconds by which every answer is held back.
        self.delay = 0
        self.errors = []
        server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        # Closing then waits for the requests, which still hold stores.
        server.daemon_threads = False
        thread = Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        self.origin = f"http://127.0.0.1:{server.port}"
        self.callback(self._check_errors)
        self.callback(thread.join)
        self.callback(server.shutdown)

    def owner(self, **options):
        page = self._page(**options)
        page.goto(f"/history?token={START_SECRET}")
        return page

    def member(self, name, path="/", role="analyst", **options):
        enrol(self.store, name, role)
        page = self._page(**options)
        page.goto(path)
        page.fill("[name=name]", name)
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/sign-in" not in url)
        return page

    def _page(self, **options):
        context = self.enter_context(self.browser.new_context(base_url=self.origin, **options))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        return page

    def _answer(self, environ, start_response):
        time.sleep(self.delay)
        return self.app(environ, start_response)

    def _check_errors(self):
        assert not self.errors


def expect_count(page, state, count):
    expect(page.locator(f"[data-count={state}]")).to_have_text(str(count))


def expect_toast(page, text):
    expect(page.locator("#toast")).to_contain_text(text)
