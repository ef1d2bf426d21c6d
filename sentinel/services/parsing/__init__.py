"""From a response to a `Visit`: its outcome, posts and links."""
