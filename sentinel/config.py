"""Where Sentinel keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    """The user's folder for the default store and for downloaded dictionaries."""
    return user_data_path("sentinel")


def store_location() -> str:
    return os.environ.get("SENTINEL_STORE") or str(data_folder() / "store.db")
