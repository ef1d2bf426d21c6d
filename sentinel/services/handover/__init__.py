"""Handing work on: exports for other tools, case folders and the report."""
