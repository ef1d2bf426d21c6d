"""Analysing and storing posts, whatever their source."""
