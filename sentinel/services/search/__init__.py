"""Keeping the text index, and searching it."""

from sentinel.services.search.indexing import index_posts, unindex_posts

__all__ = ["index_posts", "unindex_posts"]
