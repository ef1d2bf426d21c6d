"""Lets a server answer that a page has not changed."""

from scrapy import Request

from sentinel.middlewares.rendering import is_rendered


class ConditionalMiddleware:
    """Sends `meta["validators"]`, such as If-None-Match, as headers."""

    def process_request(self, request: Request) -> None:
        validators = request.meta.get("validators")
        # What scripts put on a page changes while the page that carries them does not.
        if validators and not is_rendered(request.meta.get("site")):
            request.headers.update(validators)
