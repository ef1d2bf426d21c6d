"""The Scrapy settings that govern downloads; `sentinel.settings` includes them."""

ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_MAXSIZE = 8 * 1024 * 1024
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_HANDLERS = {"data": None, "file": None, "ftp": None, "s3": None}
