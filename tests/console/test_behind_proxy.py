"""`sentinel serve` behind a real reverse proxy with TLS, from the first account to a verdict."""

import re
import shutil
import signal
import subprocess

from playwright.sync_api import expect

from sentinel.model.findings import Finding
from tests.console.browsing import expect_count
from tests.console.people import PASSWORD
from tests.support.findings import flag, make_post
from tests.support.needs import needs
from tests.support.processes import free_port, is_listening, run, start_sentinel, wait_until

CONFIGURATION = """
defaults
  mode http
  timeout client 60s
  timeout connect 60s
  timeout server 60s
listen console
  bind 127.0.0.1:{outer} ssl crt {certificate}
  server sentinel 127.0.0.1:{inner}
"""


def test_a_team_starts_behind_a_proxy(store, browser, tmp_path):
    haproxy = needs(shutil.which("haproxy") or shutil.which("/usr/sbin/haproxy"), "No HAProxy")
    flag(store, make_post(1))
    inner, outer, certificate = free_port(), free_port(), tmp_path / "console.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=console.test".split()
    run("openssl", *request, "-keyout", f"{certificate}.key", "-out", certificate)
    settings = tmp_path / "haproxy.cfg"
    settings.write_text(CONFIGURATION.format(inner=inner, outer=outer, certificate=certificate))
    origin = f"https://console.test:{outer}"
    with (
        start_sentinel("serve", "--port", inner, "--name", f"console.test:{outer}") as console,
        browser.new_context(base_url=origin, ignore_https_errors=True) as context,
        subprocess.Popen([haproxy, "-db", "-f", settings]) as proxy,
    ):
        try:
            wait_until(lambda: "token=" in console.stderr and is_listening(outer))
            page = context.new_page()
            page.goto("/people" + re.search(r"\?token=\S+", console.stderr)[0])
            page.fill("[name=name]", "a")
            page.fill("[name=password]", PASSWORD)
            page.get_by_role("button", name="Create it").click()
            expect(page.locator("h2", has_text="Add a person")).to_be_visible()
            page.goto("/")
            page.keyboard.type("c")
            expect_count(page, "confirmed", 1)
            assert [cookie["secure"] for cookie in context.cookies()] == [True]
            assert page.url == f"{origin}/"
        finally:
            proxy.terminate()
        assert console.stop(signal.SIGINT).status == 0
    assert store.values(Finding, ["reviewed_by"]) == [("a",)]
