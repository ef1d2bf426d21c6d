"""Scrapy components with faults, for crawls to load."""

import asyncio
import time

from scrapy.exceptions import DropItem

from sentinel.pipelines.analysis import LanguagePipeline
from sentinel.pipelines.storage import StoragePipeline

MARK = "a poisoned post"


def _is_marked(visit):
    return any(MARK in post.text for post in visit.posts)


class Crashing(LanguagePipeline):
    async def annotate(self, visit):
        if _is_marked(visit):
            raise ZeroDivisionError("no way")


class Dropping:
    def process_item(self, item):
        if _is_marked(item) or item.page.kind == "listing":
            raise DropItem("unwanted")
        return item


class Swallowing:
    def process_item(self, item):
        return {"url": item.url}


class Failing:
    def process_item(self, item):
        raise RuntimeError("the pipeline is broken")


class Disconnected:
    def process_item(self, item):
        raise ConnectionResetError


class Withholding:
    async def process_spider_output(self, response, result):
        async for visit in result:
            if visit.page.kind != "page":
                yield visit


class Overtaking(StoragePipeline):
    """Stores a visit just after the spider has looked for work, and before it hears the answer."""

    async def annotate(self, visit):
        await asyncio.sleep(0.1)
        busy = asyncio.create_task(self.job.on_store_thread(time.sleep, 0.1))
        self.job.crawler.spider.runs[visit.page.site].wake()
        await asyncio.sleep(0.05)
        asyncio.get_running_loop().call_soon(time.sleep, 0.2)
        await super().annotate(visit)
        await busy
        await asyncio.sleep(0.05)
