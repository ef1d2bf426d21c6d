"""Reading a query, ranking posts against it, and cutting snippets."""
