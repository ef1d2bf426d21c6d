"""What the Scrapy components of one running crawl share."""
