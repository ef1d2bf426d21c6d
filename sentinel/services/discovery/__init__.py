"""Learning a forum: its thread and listing patterns, its template and its strategy."""
