"""Downloader middlewares: where a crawl may go, how fast, and as whom."""
