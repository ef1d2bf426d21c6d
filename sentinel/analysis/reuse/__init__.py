"""Text reuse: which passages of a protected text another text repeats, and whether it is a copy."""
