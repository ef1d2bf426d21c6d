"""Findings, with their campaigns and evidence."""
