"""Copies of the project and of its environment, for tests of what gets shipped."""

import shutil
import sysconfig
import venv
from pathlib import Path

from tests.support.processes import ROOT

FOLDERS = ["sentinel", "spiders", "pipelines", "middlewares", "data"]
FILES = ["pyproject.toml", "setup.py", "scrapy.cfg", "README.md"]


def copy_project(target):
    """Building in a copy leaves nothing behind in the checkout."""
    for name in FOLDERS:
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, target)
    return target


def environment_without_sentinel(target):
    """A virtual environment with links to all our other packages. Returns its Python."""
    venv.create(target, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(target)}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "sentinel" not in entry.name and entry.name != "__pycache__":
            (packages / entry.name).symlink_to(entry)
    return target / "bin" / "python"
