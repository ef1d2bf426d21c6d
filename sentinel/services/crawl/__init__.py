"""The state of a crawl: the frontier, what a visit changes, and who may fetch."""
