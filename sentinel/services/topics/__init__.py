"""Topics: reading, keeping and applying them."""
