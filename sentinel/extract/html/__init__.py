"""One parsed page: its elements, text and metadata."""
