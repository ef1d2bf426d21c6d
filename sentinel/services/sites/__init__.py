"""Watched sites: their options, access and health."""
