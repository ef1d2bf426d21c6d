"""Normalising, language, segmentation and dates."""
