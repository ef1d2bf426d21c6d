"""Sentinel monitors forums and sites, and tells analysts which posts match their topics."""

__version__ = "0.1.0"
