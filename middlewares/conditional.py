"""Lets a server answer that a page has not changed."""

from scrapy import Request

from sentinel.job.meta import SITE, VALIDATORS
from sentinel.middlewares.rendering import is_rendered


class ConditionalMiddleware:
    """Sends the validators in `meta`, such as If-None-Match, as headers."""

    def process_request(self, request: Request) -> None:
        validators = request.meta.get(VALIDATORS)
        # What scripts put on a page changes while the page that carries them does not.
        if validators and not is_rendered(request.meta.get(SITE)):
            request.headers.update(validators)
