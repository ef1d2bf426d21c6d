"""Learning a topic's weights and threshold from examples, or its terms from a description."""
