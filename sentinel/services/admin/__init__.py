"""Looking after an installation and its store."""
