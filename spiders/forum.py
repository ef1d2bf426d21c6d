from sentinel.spiders.one_site import OneSiteSpider


class ForumSpider(OneSiteSpider):
    """Learns a forum and collects its posts; run again, it looks for what is new.

    scrapy crawl forum -a url=URL [-a topics=a,b] [-a strategy=ids|links|bfs] [-a revisit=all]
    """

    name = "forum"
    kind = "forum"
