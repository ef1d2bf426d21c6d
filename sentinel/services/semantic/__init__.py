"""What the sentence encoder adds: stored vectors, topics' senses, and posts that are alike."""
