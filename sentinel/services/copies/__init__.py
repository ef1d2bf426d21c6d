"""Protected works, and the copies of them."""
