"""Beyond the watched sites: similar sites, and copies found by search engines."""
