"""The index of every contact in every post."""
