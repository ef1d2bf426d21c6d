"""Dictionary translation between English, Chinese and Japanese."""
