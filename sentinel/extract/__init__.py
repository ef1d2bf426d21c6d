"""One parse of a page into posts, links and text."""
