"""Watchlists: every mention of what a client owns."""
