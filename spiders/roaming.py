"""What the spiders share that go from host to host, and await each page in turn."""

from typing import Any
from urllib.parse import urlsplit

from scrapy import Request

from sentinel.errors import SiteError
from sentinel.job.responses import to_fetched
from sentinel.model.fetched import Fetched
from sentinel.spiders.base import SentinelSpider


class RoamingSpider(SentinelSpider):
    def closed(self, reason: str) -> None:
        if reason == "shutdown":
            self.job.fail(SiteError("The search was stopped before its end"))
        elif reason not in {"finished", "failed"}:
            self.logger.warning("The search is incomplete: it was stopped (%s)", reason)

    def trust(self, url: str) -> None:
        """The operator has named this host, so it may be a private one."""
        self.job.named_hosts.add(urlsplit(url).hostname or "")

    async def fetch(self, url: str, headers: dict[str, str] | None = None, **meta: Any) -> Fetched:
        """The answer, whatever its status. SiteError says why there is none."""
        try:
            response = await Request(url, headers=headers, meta=meta)
        except Exception as error:  # Any host on the web may fail in any way.
            raise SiteError(str(error) or type(error).__name__) from error
        return await self.job.analyse(to_fetched, response)
