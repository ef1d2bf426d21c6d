"""Images, attachments and short links: the queue of those that wait, and decoding files."""
