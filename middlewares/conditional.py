"""Lets a server answer that a page has not changed."""

from scrapy import Request

from sentinel.job.meta import SITE, VALIDATORS
from sentinel.middlewares.base import Middleware
from sentinel.middlewares.rendering import RenderingMiddleware


class ConditionalMiddleware(Middleware):
    """Sends the validators in `meta`, such as If-None-Match, as headers."""

    def process_request(self, request: Request) -> None:
        site, validators = request.meta.get(SITE), request.meta.get(VALIDATORS)
        rendering = self.crawler.get_downloader_middleware(RenderingMiddleware)
        # What scripts put on a page changes while the page that carries them does not.
        if validators and not (site and rendering and rendering.renders(site)):
            request.headers.update(validators)
