from contextlib import ExitStack

import pytest

from tests.support.server import Server


@pytest.fixture(scope="module")
def start_server():
    """Like `serve`, for servers that the tests of a module share."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Server(*args, **options))
