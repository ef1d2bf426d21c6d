"""The keys that Sentinel adds to `Request.meta`, beside Scrapy's own."""

from typing import Final

# A SiteConfig. With it come the site's scope, cookies, login, proxy and rendering.
SITE: Final = "site"
# True for a start address, which may redirect to another host.
START: Final = "start"
# The headers that make the request conditional.
VALIDATORS: Final = "validators"
# True for a look at a page that has most likely not changed.
POLL: Final = "poll"
# True for an address that no link gave, and that may well not exist.
GUESSED: Final = "guessed"
# True to download the body whatever its Content-Type, unless that is a picture or a sound.
EXPECTS_TEXT: Final = "expects_text"
DONT_LOG_IN: Final = "dont_log_in"
DONT_RENDER: Final = "dont_render"
# True for what a rendered page loads.
SUBRESOURCE: Final = "subresource"
# True for a post's image or attachment, whose body is downloaded unless it is a video or a sound.
WANTS_FILE: Final = "wants_file"
# True for an address that a post's author chose.
FROM_POST: Final = "from_post"
# A Login, to be typed into the page in a browser.
BROWSER_LOGIN: Final = "browser_login"
