"""The records that Sentinel stores and the values that its layers exchange."""
