"""The Scrapy settings that govern downloads; `sentinel.settings` includes them."""

# About one request a second to a site, and fewer when it answers slowly.
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0  # That is, start from DOWNLOAD_DELAY.
AUTOTHROTTLE_MAX_DELAY = 30
AUTOTHROTTLE_TARGET_CONCURRENCY = 0.5

# A request that waits for its site would count against a global limit, and so hold up the other
# sites. The spiders keep only a few requests in flight for each site instead.
CONCURRENT_REQUESTS = 0
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"
RESPONSE_MAX_ACTIVE_SIZE = 64 * 1024 * 1024
REACTOR_THREADPOOL_MAXSIZE = 32  # Name look-ups run there.

DOWNLOAD_MAXSIZE = 8 * 1024 * 1024
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["http", "https"], "sentinel.middlewares.handler.BoundedDownloadHandler"),
    **dict.fromkeys(["data", "file", "ftp", "s3"]),
}
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = 10

# A timeout is left to the page's next visit: trying again at once would only stall its site.
RETRY_EXCEPTIONS = [
    "scrapy.exceptions.CannotResolveHostError",
    "scrapy.exceptions.DownloadConnectionRefusedError",
    "scrapy.exceptions.DownloadFailedError",
    "scrapy.exceptions.ResponseDataLossError",
    "twisted.internet.error.ConnectError",
]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # The spiders report failures.

# This resolver knows IPv6. Scrapy's cache never expires, and a monitor outlives DNS records.
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"
DNSCACHE_ENABLED = False

DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en,zh;q=0.9,ja;q=0.8,*;q=0.5",
}
REFERER_ENABLED = False

# What a rendered page loads is paced by sentinel.middlewares.politeness, not by a slot.
DOWNLOAD_SLOTS = {"browser": {"concurrency": 1000, "delay": 0}}

DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
DOWNLOADER_MIDDLEWARES: dict[str, int | None] = {
    # Sentinel's own stand in for most of these.
    **dict.fromkeys(
        [
            "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware",
            "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
            "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware",
            "scrapy.downloadermiddlewares.jsonvalidation.JsonValidationMiddleware",
            "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware",
            "scrapy.downloadermiddlewares.redirect.RedirectMiddleware",
            "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
            "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware",
        ]
    ),
    "sentinel.middlewares.failures.FailureMiddleware": 40,
    "sentinel.middlewares.scope.ScopeMiddleware": 50,
    "sentinel.middlewares.robots.RobotsMiddleware": 100,
    "sentinel.middlewares.login.LoginMiddleware": 520,
    "sentinel.middlewares.conditional.ConditionalMiddleware": 530,
    "sentinel.middlewares.redirects.StartRefreshMiddleware": 580,
    "sentinel.middlewares.redirects.PlainRedirectMiddleware": 600,
    # Rendering needs a decompressed page, and may answer with a redirect.
    "sentinel.middlewares.rendering.RenderingMiddleware": 620,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 650,
    "sentinel.middlewares.session.SessionMiddleware": 700,
    "sentinel.middlewares.proxy.ProxyMiddleware": 750,
    "sentinel.middlewares.guard.AddressGuardMiddleware": 800,
    "sentinel.middlewares.content_types.MediaMiddleware": 810,
    "sentinel.middlewares.politeness.PolitenessMiddleware": 820,
}
