"""Spiders: stored tasks become requests."""
