"""Scope and the address guard. Only loopback is ever connected to; other ranges are only judged."""

from ipaddress import ip_network
from types import SimpleNamespace

import pytest
from scrapy.settings import Settings

from sentinel.errors import InputError
from sentinel.middlewares.addresses import allowed_networks, is_reachable
from tests.middlewares.probing import probe, visitor
from tests.support.server import Reply, redirect


@pytest.fixture(scope="module")
def run(start_server):
    private = start_server({"/": "secret"}, host="127.0.0.2")
    port = private.server_address[1]
    # The allowed range stands in for the public internet.
    closing = {"Connection": "close"}
    public = start_server(lambda hit: Reply("public", headers=closing), host="127.0.1.1", port=port)
    neighbour = start_server({"/": "secret"}, host="127.0.0.3")
    site = start_server(
        {
            "/private": redirect(private.url()),
            "/neighbour": redirect(neighbour.url()),
            "/public": redirect(public.url()),
            "/refresh": f"<meta http-equiv='refresh' content='0; url={public.url()}'>",
        }
    )
    start = {"start": True}
    outcomes = probe(
        {
            "link": visitor(None, private.url()),
            "name": visitor(None, f"http://inside.test:{port}/"),
            "redirect": visitor(None, site.url("/private")),
            "start": visitor(site, "/private", meta=start),
            "another site": visitor(site, "/neighbour", meta=start),
            "rebinding": visitor(None, f"http://rebinding.test:{port}/"),
            "off site": visitor(site, "/public", public.url("/link")),
            "moved": visitor(site, "/public", "/refresh", meta=start),
            "refresh": visitor(site, "/refresh"),
            "allowed": visitor(None, f"http://outside.test:{port}/"),
        },
        named=["127.0.0.1", "127.0.0.3"],
        names={
            "inside.test": ["127.0.0.2"],
            "outside.test": ["127.0.1.1"],
            "rebinding.test": ["127.0.1.1", "127.0.0.2"],
        },
        env={"SENTINEL_ALLOWED_NETWORKS": "127.0.1.0/24, 127.0.2.1"},
    )
    return SimpleNamespace(outcomes=outcomes, private=private, public=public)


@pytest.mark.parametrize("way", ["link", "name", "redirect", "start", "another site", "rebinding"])
def test_nothing_leads_to_a_private_address(run, way):
    (outcome,) = run.outcomes[way]
    assert outcome.error == "IgnoreRequest" and "private address" in outcome.message
    assert run.private.hits == []


def test_an_allowed_range_is_reached(run):
    assert run.outcomes["allowed"][0].text == "public"


def test_a_sites_requests_stay_on_it(run):
    assert all("off the site" in outcome.message for outcome in run.outcomes["off site"])
    assert "/link" not in run.public.targets


def test_only_a_start_address_may_move_to_another_host(run):
    assert [outcome.text for outcome in run.outcomes["moved"]] == ["public", "public"]
    assert run.outcomes["refresh"][0].url.endswith("/refresh")


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.1.1", "172.16.0.1"),
        *("192.168.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fd00::1", "fe80::1%eth0", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_reachable(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "2600::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"])
def test_public_addresses(address):
    assert is_reachable(address)


def test_the_setting_names_ranges():
    allowed = allowed_networks(Settings({"SENTINEL_ALLOWED_NETWORKS": "10.1.0.0/16,fd00::/8"}))
    assert allowed == [ip_network("10.1.0.0/16"), ip_network("fd00::/8")]
    assert is_reachable("10.1.2.3", allowed) and not is_reachable("10.2.0.1", allowed)
    with pytest.raises(InputError, match="SENTINEL_ALLOWED_NETWORKS.*intranet"):
        allowed_networks(Settings({"SENTINEL_ALLOWED_NETWORKS": "intranet"}))
