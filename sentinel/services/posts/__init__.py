"""Stored posts: their changes, history and links."""
