"""Reviewing in Chromium: from the keyboard, in a team, and with a slow server."""

from playwright.sync_api import expect

from sentinel.model.findings import Finding
from sentinel.model.history import Event
from tests.console import world
from tests.console.browsing import expect_count, expect_toast
from tests.console.world import MARKUP
from tests.support.findings import filler, flag, make_post

NOTE = "#detail [name=note]"


def verdicts(store):
    return {found.post[-1]: found.verdict for found in store.find(Finding) if found.verdict}


def notes(store):
    return store.values(Event, ["who", "text"], {"action": "noted"}, order=["id"])


def test_keys_act_in_order_however_slow_the_answers(team):
    world.fill(team.store)
    page = team.member("a")
    team.delay = 0.3
    page.keyboard.type("cncheck nextt")
    for key in ("Backspace", "Shift+Enter", *"xc", "Enter", *"nxx", "Escape", *"xjc"):
        page.keyboard.press(key)
    expect_count(page, "confirmed", 4)
    assert verdicts(team.store) == dict.fromkeys("1235", "confirmed") | {"4": "rejected"}
    assert notes(team.store) == [("a", "check next\nxc")]
    page.keyboard.type("uu")
    expect_count(page, "rejected", 0)
    expect(page.locator("#detail h1")).to_have_text(MARKUP)
    expect(page.locator("#detail .thread")).to_contain_text("check next")
    team.delay = 0
    page.keyboard.type("jj")
    expect(page.locator("#detail .lead + .gloss")).to_contain_text("pirated")
    page.keyboard.type("o")
    page.wait_for_url(lambda url: "/post?" in url)
    page.go_back()
    expect(page.locator("#detail .lead")).to_contain_text("盗版")
    expect(page.locator("li[aria-current] .gloss")).to_contain_text("pirated")


def test_two_analysts_lose_none_of_each_others_work(team):
    store = team.store
    flag(store, make_post(1, "discs, QQ 12345678"), score=0.9)
    flag(store, make_post(2, "films, tg @film_seller"), score=0.8)
    flag(store, make_post(3, "pills, tg @pill_seller"), score=0.7)
    a, b = team.member("a"), team.member("b")
    team.delay = 0.1
    for page, text in ((a, "nfirst\nc"), (b, "nsecond\n")):
        page.keyboard.type(text)
        expect_toast(page, "Confirmed" if page is a else "Note saved")
    expect(b.locator("#detail .thread .text")).to_have_text(["first", "second"])
    # Now both have the second campaign before them.
    b.keyboard.type("j")
    expect(b.locator("#detail .lead")).to_contain_text("films")
    b.fill(NOTE, "A warning, I think")
    a.keyboard.type("c")
    expect_count(a, "confirmed", 2)
    b.click("#detail button.rejected")
    expect_toast(b, "confirmed now, by a")
    expect(b.locator("#detail .standing")).to_contain_text("confirmed")
    expect(b.locator(NOTE)).to_have_value("A warning, I think")
    b.keyboard.type("xj")
    expect(b.locator("#detail .lead")).to_contain_text("pills")
    b.keyboard.type("k")
    expect(b.locator(NOTE)).to_have_value("A warning, I think")
    b.keyboard.type("j")
    expect(b.locator(NOTE)).to_have_value("")
    # A finding joins b's campaign, which also merges into a larger one.
    flag(store, make_post(4, "more discs, QQ 12345678"), score=0.5)
    flag(store, make_post(5, "all of it: QQ 12345678, tg @pill_seller"), score=0.5)
    b.keyboard.type("x")
    expect_toast(b, "Rejected 1 finding")
    assert verdicts(store) == {"1": "confirmed", "2": "confirmed", "3": "rejected"}
    a.goto("/?state=confirmed")
    expect(a.locator(".remark")).to_have_text("b: second")
    a.keyboard.type("u")
    expect_count(a, "confirmed", 1)
    assert verdicts(store) == {"1": "confirmed", "3": "rejected"}


def test_a_page_turn_skips_nothing_and_many_rows_are_judged_at_once(team):
    store = team.store
    findings = flag(store, *(make_post(n, filler(n)) for n in range(54)), alert=False)
    ranked = sorted(found.campaign for found in findings)
    a, b = team.member("a"), team.member("b")
    b.keyboard.type("sjsjsx")
    expect_count(b, "rejected", 3)
    team.delay = 0.3
    a.keyboard.type("]x")
    expect_count(a, "rejected", 4)
    assert store.count(Finding, {"campaign": ranked[50], "verdict": "rejected"}) == 1
    expect(a.locator("[data-rows] li")).to_have_count(4)
    a.keyboard.type("ac")
    expect_count(a, "confirmed", 3)
    a.keyboard.type("[u")
    expect_count(a, "confirmed", 0)


def test_a_held_key_or_a_double_click_judges_one_campaign(store, page):
    page.goto("/")
    for _ in range(3):
        page.keyboard.down("x")
    expect(page.locator("#detail h1")).to_have_text(MARKUP)
    page.locator("#detail button.confirmed").dblclick(delay=200)
    expect_count(page, "confirmed", 1)
    page.keyboard.type("?")
    expect(page.locator("#keys")).to_be_visible()
    assert store.count_by(Finding, "verdict") == {"rejected": 3, "confirmed": 1, None: 2}


def test_without_javascript_a_stale_verdict_keeps_its_note(team):
    flag(team.store, make_post(1))
    a, b = (team.member(name, java_script_enabled=False) for name in "ab")
    a.click("#detail button.confirmed")
    expect_count(a, "confirmed", 1)
    b.fill(NOTE, "Harmless")
    b.click("#detail button.rejected")
    expect(b.locator("[role=alert]")).to_contain_text("by a")
    b.click("#detail button.rejected")
    expect_count(b, "rejected", 1)
    assert notes(team.store) == [("b", "Harmless")]
