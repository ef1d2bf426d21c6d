"""Which IP addresses a crawl may reach."""

import os
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from scrapy.settings import BaseSettings

from sentinel.errors import InputError

Network = IPv4Network | IPv6Network

SETTING = "SENTINEL_ALLOWED_NETWORKS"
# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
CARRIERS = [IPv6Network(prefix) for prefix in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]


def is_reachable(text: str, allowed: Sequence[Network] = ()) -> bool:
    """Whether an address is public, or in one of the `allowed` ranges."""
    given = ip_address(text)
    address = _carried(given) or given
    if any(given in network or address in network for network in allowed):
        return True
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def allowed_networks(settings: BaseSettings) -> list[Network]:
    entries = settings.getlist(SETTING) or os.environ.get(SETTING, "").split(",")
    try:
        return [ip_network(entry.strip(), strict=False) for entry in entries if entry.strip()]
    except ValueError as error:
        raise InputError(f"{SETTING} takes ranges such as 10.1.0.0/16: {error}") from error


def _carried(address: IPv4Address | IPv6Address) -> IPv4Address | None:
    if isinstance(address, IPv4Address):
        return None
    if any(address in network for network in CARRIERS):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour
