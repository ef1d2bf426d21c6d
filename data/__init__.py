"""Shipped topics, word lists and the demo forum's posts."""
