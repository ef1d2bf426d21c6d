"""Learning topics from examples and verdicts."""
