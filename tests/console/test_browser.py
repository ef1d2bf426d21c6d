"""The console in real Chromium."""

from playwright.sync_api import expect

from sentinel.model.sites import Site
from tests.console import world
from tests.console.world import MARKUP, SITE


def test_scripts_in_posts_never_run_and_nothing_else_is_fetched(page):
    origin = page.url.removesuffix("/history")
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


def test_another_sites_form_changes_nothing(store, page, serve):
    origin = page.url.removesuffix("/history")
    form = f"<form method=post action={origin}/sites><button name=url value=http://new.example>"
    page.goto(serve({"/": form}).url("/"))
    page.click("button")
    expect(page.locator("body")).to_contain_text("cannot change anything")
    assert store.count(Site) == 1


def test_the_graph_and_a_trial_renew_in_place(page):
    page.goto(f"/graph?of={SITE}")
    page.locator(".out .toggle").first.click()
    expect(page.locator(".out .leaf")).to_have_count(1)
    page.locator(".out .host").first.click()
    expect(page.locator(".focus text")).to_have_text(["shop.example"])
    page.go_back()
    expect(page.locator(".focus text").first).to_have_text("forum.example")
    page.goto("/topics/wares?view=file")
    page.fill(".source", world.TOPIC.replace("zorblat", "walnut"))
    page.fill("[name=text]", "One walnut")
    page.click("[value=text]")
    expect(page.locator("#trial .term")).to_have_text("walnut")
    page.click("[value=save]:visible")
    expect(page.locator(".head")).to_contain_text("Version 2")
