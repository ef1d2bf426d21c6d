"""A spider that fetches what a test lists, through all of Sentinel's middlewares."""

import asyncio
import json
import sys
import time
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.resolver import HostResolution
from twisted.internet.address import IPv4Address

from sentinel.job.responses import SITE_NEEDS_BROWSER
from sentinel.model.sites import SiteConfig, SiteOptions
from sentinel.spiders.base import SentinelSpider


class Probe(SentinelSpider):
    """Visitors run side by side; each one fetches its addresses in turn."""

    name = "probe"

    async def run(self):
        plan = json.loads(Path(self.arguments["plan"]).read_text())
        self.job.named_hosts.update(plan["named"])
        for name, value in plan["constants"].items():
            module, _, constant = f"sentinel.middlewares.{name}".rpartition(".")
            setattr(sys.modules[module], constant, value)
        visitors = plan["visitors"]
        outcomes = await asyncio.gather(*(self.visit(**visitor) for visitor in visitors.values()))
        print(json.dumps(dict(zip(visitors, outcomes, strict=True))))
        yield {}

    async def visit(self, urls, site, render, meta, together):
        if site:
            site = SiteConfig(
                id=urlsplit(site).netloc,
                url=site,
                hosts=(urlsplit(site).netloc,),
                options=SiteOptions(render=render),
            )
        if together:
            return await asyncio.gather(*(self.fetch(url, site, meta) for url in urls))
        return [await self.fetch(url, site, meta) for url in urls]

    async def fetch(self, url, site, meta):
        started = time.monotonic()
        try:
            response = await Request(url, meta={"site": site, **meta})
        except Exception as error:  # noqa: BLE001
            kind = getattr(error, "health", type(error).__name__)
            outcome = {"error": kind, "message": str(error), "site_rendered": False}
        else:
            outcome = {
                "status": response.status,
                "url": response.url,
                "text": response.body.decode(errors="replace"),
                "headers": dict(response.headers.to_tuple_list()),
                "site_rendered": SITE_NEEDS_BROWSER in response.flags,
            }
        return outcome | {
            "seconds": time.monotonic() - started,
            "playwright_loaded": "playwright" in sys.modules,
        }


@dataclass
class StubResolver:
    """Knows only the names in STUB_NAMES, and gives each one's addresses in turn."""

    reactor: object
    names: dict = field(default_factory=dict)

    @classmethod
    def from_crawler(cls, crawler, reactor):
        return cls(reactor, crawler.settings.getdict("STUB_NAMES"))

    def install_on_reactor(self):
        self.reactor.installNameResolver(self)

    def resolveHostName(self, receiver, name, portNumber=0, *args, **kwargs):
        answers = self.names.get(name, [name] if name.startswith("127.") else [])
        receiver.resolutionBegan(HostResolution(name))
        if answers:
            address = answers.pop(0) if len(answers) > 1 else answers[0]
            assert ip_address(address).is_loopback
            receiver.addressResolved(IPv4Address("TCP", address, portNumber))
        receiver.resolutionComplete()
