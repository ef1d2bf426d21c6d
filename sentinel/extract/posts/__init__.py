"""Reading a thread page's posts by a template."""
