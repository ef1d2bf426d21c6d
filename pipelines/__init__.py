"""Item pipelines: they annotate each visit, and the last one stores it."""
