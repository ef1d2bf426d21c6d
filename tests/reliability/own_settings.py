"""An operator's settings module, whose components replace the dictionaries that it imports."""

import logging

from sentinel.settings import *


class Signing:
    def process_request(self, request):
        request.headers["X-Team"] = "fraud"


class Watching:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.stats = crawler.stats
        return pipeline

    def process_item(self, item):
        logging.getLogger(__name__).info(
            "Stored so far: %s", self.stats.get_value("sentinel/posts")
        )
        return item


DOWNLOADER_MIDDLEWARES = {Signing: 450}
ITEM_PIPELINES = {Watching: 950}
