"""No request goes direct while the environment names a proxy."""

import os

import pytest

from sentinel.config import complete_proxies
from tests.middlewares.probing import probe, visitor
from tests.support.processes import crawl, sentinel
from tests.support.server import Reply

A, B = "http://a.test:3128", "http://b.test:3128"
SCRIPTED = (
    "<body><script>fetch('/data').then(r => r.text()).then(t => document.body.append(t))</script>"
)


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("environment", "chosen"),
    [
        ({}, []),
        ({"ALL_PROXY": A}, [A, A]),
        ({"all_proxy": "a.test:3128"}, [A, A]),
        ({"all_proxy": A, "HTTPS_PROXY": B}, [A, B]),
        ({"http_proxy": A}, [A, A]),
        ({"https_proxy": B, "http_proxy": ""}, [B, B]),
        ({"all_proxy": "socks5://a.test", "http_proxy": A, "https_proxy": B}, [A, B]),
    ],
)
def test_any_variable_serves_a_scheme_without_its_own(monkeypatch, environment, chosen):
    monkeypatch.setattr(os, "environ", dict(environment))
    assert list(complete_proxies().values()) == chosen
    assert [os.environ[f"{scheme}_proxy"] for scheme in ("http", "https") if chosen] == chosen


def test_all_proxy_carries_pages_and_what_their_scripts_ask_for(serve, chromium):
    site, exempt = serve({}), serve({"/": "Direct"}, host="127.0.0.2")
    proxy = serve({site.url(): SCRIPTED, site.url("/data"): "By proxy"})
    outcomes = probe(
        {"site": visitor(site, "/", render="always"), "exempt": visitor(exempt, "/")},
        named=["127.0.0.1", "127.0.0.2"],
        env={"all_proxy": f"http://agent:horse@{proxy.host}", "no_proxy": "127.0.0.2"},
    )
    assert "By proxy" in outcomes["site"][0].text and outcomes["exempt"][0].text == "Direct"
    assert not site.hits
    assert all("Proxy-Authorization" in hit.headers for hit in proxy.hits)


@pytest.mark.parametrize("proxy", ["socks4://agent:horse@127.0.0.1:1", "http:/agent:horse"])
def test_a_proxy_that_cannot_be_used_stops_the_crawl(serve, proxy):
    site = serve({})
    result = crawl("site", url=site.url(), env={"ALL_PROXY": proxy}, check=False)
    assert result.status == 1 and not site.hits
    assert "all_proxy" in result.stderr and "must look like" in result.stderr
    assert "horse" not in result.stderr and "Traceback" not in result.stderr


def test_a_dictionary_is_fetched_through_it_too(serve):
    site, proxy = serve({}), serve(lambda hit: Reply("", 403))
    sentinel("dictionary", "install", site.url(), env={"all_proxy": proxy.origin}, check=False)
    assert (proxy.targets, site.targets) == ([site.url()], [])
