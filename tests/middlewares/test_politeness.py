"""robots.txt, Crawl-delay, Retry-After and backing off."""

from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import Headers
from scrapy.robotstxt import ProtegoRobotParser

from sentinel.middlewares.politeness import LONGEST_RETRY_AFTER, retry_after
from sentinel.middlewares.robots import plain_rules, robots_agent
from tests.middlewares.probing import probe, visitor
from tests.support.server import Reply, redirect

NOON = "Mon, 04 Jan 2021 12:00:00 GMT"
RULES = "User-agent: *\nDisallow: /private"


def site(*robots, pages=()):
    """Gives the answers for robots.txt and for pages in turn; the last of each repeats."""
    answers = {True: list(robots or [None]), False: list(pages or ["page"])}

    def handler(hit):
        left = answers[hit.path == "/robots.txt"]
        return left.pop(0) if len(left) > 1 else left[0]

    return handler


def refusal(status, wait=None):
    return Reply("", status, {"Date": NOON} | ({"Retry-After": wait} if wait else {}))


def gaps(server):
    return [later.at - earlier.at for earlier, later in pairwise(server.hits)]


@pytest.fixture(scope="module")
def run(start_server):
    handlers = {
        "rules": site(f"{RULES}\n\nUser-agent: Sentinel\nDisallow: /ours"),
        "odd type": site(Reply(RULES, headers={"Content-Type": "plain/text"})),
        "another's group": site(f"{RULES}\n\nUser-agent: monitor\nAllow: /"),
        "forbidden robots": site(Reply(RULES, 403)),
        "looping robots": site(redirect("/robots.txt")),
        "failing robots": site(*[Reply("", 500)] * 3, RULES),
        "stalling rules": site("User-agent: *\nDisallow: /" + "*a" * 200 + "*b$"),
        "crawl delay": site("User-agent: *\nCrawl-delay: 0.6"),
        "seconds": site(pages=[refusal(429, "1"), "page"]),
        "date": site(pages=[refusal(503, "Mon, 04 Jan 2021 12:00:02 GMT"), "page"]),
        "long pause": site(pages=[refusal(429, "3600")]),
        "storm of 429": site(pages=[refusal(429)]),
        "storm of 503": site(pages=[refusal(503)]),
        "quick": site(),
    }
    servers = {name: start_server(handler) for name, handler in handlers.items()}
    visitors = {name: visitor(server, "/private", "/ours") for name, server in servers.items()}
    visitors["crawl delay"] = visitor(servers["crawl delay"], "/1", "/2", "/3", together=True)
    visitors["stalling rules"] = visitor(servers["stalling rules"], "/" + "a" * 1500)
    visitors["quick"] = visitor(servers["quick"], *(f"/{n}" for n in range(40)), together=True)
    outcomes = probe(visitors, CONCURRENT_REQUESTS_PER_DOMAIN=16)
    return SimpleNamespace(outcomes=outcomes, servers=servers)


def test_the_rules_for_sentinel_are_obeyed(run):
    assert run.outcomes["rules"][1].message == "Forbidden by robots.txt"
    assert run.servers["rules"].targets == ["/robots.txt", "/private"]


@pytest.mark.parametrize("name", ["forbidden robots", "looping robots", "stalling rules"])
def test_without_rules_that_apply_everything_is_allowed(run, name):
    assert run.outcomes[name][0].text == "page"


@pytest.mark.parametrize("name", ["odd type", "another's group"])
def test_the_general_rules_hold(run, name):
    assert run.outcomes[name][0].message == "Forbidden by robots.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "is_ours"),
    [
        *((name, True) for name in ["sentinel", "SENTINEL/2.0 # us", "Sentinel*", "a, Sentinel"]),
        *((name, False) for name in ["site", "S", "Sent*", "*bot", "Sentinel-News", "MySentinel"]),
    ],
)
def test_a_group_is_ours_by_our_whole_name_alone(name, is_ours, encoding):
    body = f"{RULES}\rUser-agent: {name}\rDisallow: /ours".encode(encoding)
    parser = ProtegoRobotParser(plain_rules(body, "Sentinel"), None)
    assert parser.allowed("http://a.test/private", "Sentinel") == is_ours
    assert parser.allowed("http://a.test/ours", "Sentinel") != is_ours


@pytest.mark.parametrize("header", ["Bot", "Bot/1 (a, b)", "Mozilla/5.0 (compatible; Bot/1; +x)"])
def test_an_operators_user_agent_gives_the_name(header):
    settings = {"ROBOTSTXT_USER_AGENT": None, "USER_AGENT": header}
    assert robots_agent(SimpleNamespace(settings=settings)) == "Bot"


def test_a_failing_robots_txt_forbids_everything_until_it_is_back(run):
    during, after = run.outcomes["failing robots"]
    assert during.error == "outage" and "robots.txt answers 500" in during.message
    assert after.text == "page"
    assert "/private" not in run.servers["failing robots"].targets


def test_rules_are_read_again_and_old_ones_outlast_a_failure(serve):
    server = serve(site(None, RULES, Reply("", 500)))
    outcomes = probe({"site": visitor(server, *["/private"] * 3)}, constants={"robots.LIFETIME": 0})
    assert [each.error for each in outcomes["site"]] == [None, "IgnoreRequest", "IgnoreRequest"]


def test_crawl_delay_spaces_requests_that_start_together(run):
    assert min(gaps(run.servers["crawl delay"])[1:]) > 0.5


@pytest.mark.parametrize(("name", "seconds"), [("seconds", 1), ("date", 2)])
def test_retry_after_is_sat_out(run, name, seconds):
    assert run.outcomes[name][0].text == "page"
    assert gaps(run.servers[name])[1] >= seconds


def test_during_a_long_pause_nothing_is_sent(run):
    for outcome in run.outcomes["long pause"]:
        assert outcome.error == "blocked" and "asks for a pause until" in outcome.message
    assert run.servers["long pause"].targets == ["/robots.txt", "/private"]


@pytest.mark.parametrize(("status", "health"), [(429, "blocked"), (503, "outage")])
def test_a_storm_slows_the_crawl_and_then_stops_it(run, status, health):
    name = f"storm of {status}"
    first, second = run.outcomes[name]
    assert (first.status, second.error) == (status, health)
    pauses = gaps(run.servers[name])[1:]
    assert len(pauses) == 4
    assert all(pause >= least for pause, least in zip(pauses, [0.2, 0.4, 0.8, 1.6], strict=True))


def test_waiting_sites_do_not_hold_up_another(run):
    assert {outcome.text for outcome in run.outcomes["quick"]} == {"page"}
    assert run.servers["quick"].hits[-1].at < run.servers["storm of 429"].hits[-1].at


def test_by_default_a_site_gets_about_one_request_a_second(serve):
    server = serve(site())
    probe({"site": visitor(server, "/1", "/2", "/3", together=True)}, polite=True)
    assert min(gaps(server)) > 0.4


@given(st.binary() | st.from_regex(rb"[0-9.]{1,400}|Mon, \d+ Jan \d+ \d+:00 \+\d+", fullmatch=True))
def test_any_retry_after_gives_a_bounded_wait(value):
    assert 0 <= retry_after(Headers({"Retry-After": value})) <= LONGEST_RETRY_AFTER
