"""The console in real Chromium, which can reach nothing but 127.0.0.1."""

from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from sentinel.model.findings import Finding
from sentinel.model.sites import Site
from tests.console import world
from tests.console.people import START_SECRET
from tests.console.world import MARKUP, SITE
from tests.support.findings import flag, make_post

FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--no-proxy-server", "--disable-quic", "--disable-gpu"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def origin(store, console):
    world.fill(store)
    server = make_server("127.0.0.1", 0, console(), threaded=True)
    # Closing then waits for the requests, which still hold stores.
    server.daemon_threads = False
    thread = Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    thread.join()


@pytest.fixture
def page(browser, origin):
    with browser.new_context(base_url=origin) as context:
        context.set_default_timeout(60_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"/history?token={START_SECRET}")
        yield page
    assert not errors


def verdicts(store):
    return {found.post[-1]: (found.verdict, found.note) for found in store.find(Finding)}


def expect_count(page, state, count):
    expect(page.locator(f"[data-count={state}]")).to_have_text(str(count))


def test_the_queue_is_worked_from_the_keyboard_faster_than_it_answers(store, page):
    page.goto("/")
    page.keyboard.type("cncheck next week\nxjc")
    expect_count(page, "confirmed", 4)
    assert verdicts(store) == dict.fromkeys("123", ("confirmed", None)) | {
        "4": ("rejected", "check next week"),
        "6": (None, None),
        "5": ("confirmed", None),
    }
    page.keyboard.type("uu")
    expect_count(page, "rejected", 0)
    expect_count(page, "confirmed", 3)
    expect(page.locator("#detail h1")).to_have_text(MARKUP)
    expect(page.locator("#detail textarea")).to_have_value("check next week")
    page.keyboard.type("o")
    page.wait_for_url(lambda url: "/post?" in url)
    expect(page.locator("[aria-label=Thread] li")).to_have_count(4)
    page.keyboard.type("c")
    expect(page.locator("#detail .standing")).to_contain_text("confirmed")


def test_a_held_key_or_a_double_click_judges_one_campaign(store, page):
    page.goto("/")
    for _ in range(3):
        page.keyboard.down("x")
    expect(page.locator("#detail h1")).to_have_text(MARKUP)
    page.locator("button.confirmed").dblclick(delay=200)
    expect_count(page, "confirmed", 1)
    page.keyboard.type("?")
    expect(page.locator("#keys")).to_be_visible()
    assert store.count_by(Finding, "verdict") == {"rejected": 3, "confirmed": 1, None: 2}


def test_the_next_page_misses_no_campaign_after_verdicts(store, page):
    flag(store, *map(make_post, range(100, 150)), score=0.1)
    page.goto("/")
    page.keyboard.type("cx")
    expect_count(page, "rejected", 1)
    page.keyboard.type("]")
    expect(page.locator("[data-rows] li")).to_have_count(4)


def test_a_verdict_that_fails_is_reported_and_the_row_stays(store, page):
    page.goto("/")
    store.delete(Finding, {})
    page.keyboard.type("c")
    expect(page.locator("#toast.failed")).to_contain_text("No campaign has the ID")
    expect(page.locator("[data-verdict]:visible")).to_have_count(0)


def test_scripts_in_posts_never_run_and_nothing_else_is_fetched(origin, page):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    for path in (f"/post?id={SITE}|4", f"/site?id={SITE}", "/search?q=quenzy", "/similar", "/"):
        page.goto(path)
        page.keyboard.type("j")
        expect(page.locator("main")).to_contain_text("<script>")
        assert page.evaluate("window.ran") is None
    expect(page.locator("#detail .lead")).to_contain_text(MARKUP)
    assert page.evaluate("window.ran") is None
    assert all(url.startswith(f"{origin}/") and "bait" not in url for url in requests)
    assert not complaints


def test_another_sites_form_changes_nothing(store, origin, page, serve):
    form = f"<form method=post action={origin}/sites><button name=url value=http://new.example>"
    page.goto(serve({"/": form}).url("/"))
    page.click("button")
    expect(page.locator("body")).to_contain_text("cannot change anything")
    assert store.count(Site) == 1


def test_the_graph_and_a_trial_renew_in_place(page):
    page.goto(f"/graph?of={SITE}")
    page.locator(".out .toggle").click()
    expect(page.locator(".out .leaf")).to_have_count(0)
    page.locator(".out .host").click()
    expect(page.locator(".focus text")).to_have_text(["shop.example"])
    page.go_back()
    expect(page.locator(".focus text").first).to_have_text("forum.example")
    page.goto("/topics/wares")
    page.fill(".source", world.TOPIC.replace("zorblat", "walnut"))
    page.fill("[name=text]", "One walnut")
    page.click("[value=text]")
    expect(page.locator("#trial .term")).to_have_text("walnut")
    page.click("[value=save]")
    expect(page.locator(".head")).to_contain_text("Version 2")


def test_reviewing_works_without_javascript(store, browser, origin):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{origin}/?token={START_SECRET}")
        page.click("button.confirmed")
        expect_count(page, "confirmed", 3)
