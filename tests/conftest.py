import os
import signal
import tempfile
import uuid
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from sentinel.services.admin.chromium import find_browser
from sentinel.store import open_store
from tests.support.mongo import SharedMongo
from tests.support.needs import needs
from tests.support.server import Server

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    # A background job ignores Ctrl-C, and so would the commands that its tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Parallel workers inherit both folders from the process that starts them.
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="sentinel-tests-", ignore_cleanup_errors=True)
        config.add_cleanup(folder.cleanup)
        # Dictionaries are compiled once for the run, and not into the user's own data folder.
        os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(dir=folder.name)
        os.environ["SENTINEL_TEST_MONGO_FOLDER"] = mongo = tempfile.mkdtemp(dir=folder.name)
        config.add_cleanup(SharedMongo(mongo).stop)


@pytest.fixture(autouse=True)
def store_path(tmp_path, monkeypatch):
    """Every test has an embedded store of its own, which commands find in the environment."""
    path = tmp_path / "store.db"
    monkeypatch.setenv("SENTINEL_STORE", str(path))
    return path


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    """It would make every learning take seconds. Its own tests turn it on again."""
    monkeypatch.setenv("SENTINEL_ENCODER", "off")


@pytest.fixture(scope="session")
def mongo_server():
    shared = SharedMongo(os.environ["SENTINEL_TEST_MONGO_FOLDER"])
    return os.environ.get("SENTINEL_TEST_MONGO") or shared.uri()


@pytest.fixture
def mongo_uri(mongo_server):
    """The address of an empty database on a real server."""
    from pymongo import MongoClient

    name = f"test_{uuid.uuid4().hex}"
    yield f"{mongo_server}/{name}"
    # A server holds a file open for each collection and index, and would run out of them.
    with MongoClient(mongo_server) as client:
        client.drop_database(name)


@pytest.fixture
def store(store_path):
    with open_store(str(store_path)) as opened:
        yield opened


@pytest.fixture(params=["sqlite", "mongo"])
def any_store(request, store_path, monkeypatch):
    """Each kind of store in turn; commands use the same one."""
    location = (
        str(store_path) if request.param == "sqlite" else request.getfixturevalue("mongo_uri")
    )
    monkeypatch.setenv("SENTINEL_STORE", location)
    with open_store(location) as opened:
        yield opened


@pytest.fixture
def serve():
    """`serve(handler, host="127.0.0.1")` starts a Server that stops with the test."""
    with ExitStack() as servers:
        yield lambda *args, **kwargs: servers.enter_context(Server(*args, **kwargs))


@pytest.fixture(scope="session")
def chromium():
    """The path of the system's browser."""
    return needs(find_browser(), "Chromium is not installed")
