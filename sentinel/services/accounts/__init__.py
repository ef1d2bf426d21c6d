"""The console's accounts, sessions and tokens."""
