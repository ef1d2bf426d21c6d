"""Alerts: the outbox, and the channels that take them."""
