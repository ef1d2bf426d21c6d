"""The sentence encoder of the extra `semantic`. Only this package imports its libraries."""
