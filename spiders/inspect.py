from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from sentinel.services.crawl.loop import make_learner
from sentinel.services.discovery.fixture import prepare_folder, save_fixture
from sentinel.services.discovery.report import describe
from sentinel.services.sites.config import configure_site
from sentinel.spiders.base import SentinelSpider
from sentinel.spiders.one_site import split_arguments
from sentinel.spiders.site_run import SiteRun


class InspectSpider(SentinelSpider):
    """Learns a forum and prints what it learnt. `sentinel inspect` runs it on a scratch store."""

    name = "inspect"

    async def run(self) -> AsyncIterator[Any]:
        folder = self.arguments.pop("save", None)
        if folder:
            prepare_folder(Path(folder))
        arguments, options = split_arguments(self.arguments)
        site = await self.job.in_store(configure_site, arguments.url, "forum", options)
        learner = await self.job.in_store(make_learner, site)
        try:
            await SiteRun(self.job, site).learn(learner)
        finally:
            if folder:
                await self.job.analyse(save_fixture, learner, Path(folder))
        yield await self.job.analyse(describe, learner)
