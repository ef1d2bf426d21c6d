"""The one rule for tests that need a server or a program."""

import os

import pytest


def needs(found, reason):
    """Return `found`. Without it, skip the test or, in CI, where all must run, fail it."""
    if found:
        return found
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason)
