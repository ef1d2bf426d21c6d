"""From a response to a visit: its outcome, its posts and the pages that it leads to."""
