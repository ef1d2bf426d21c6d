"""Terms, topics, meaning, text reuse and query translation."""
