from sentinel.spiders.one_site import OneSiteSpider


class SiteSpider(OneSiteSpider):
    """Crawls an ordinary website breadth-first, seeded by its sitemaps and feeds too.

    scrapy crawl site -a url=URL [-a topics=a,b] [-a revisit=all]
    """

    name = "site"
    kind = "site"
