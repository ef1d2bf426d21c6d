"""A wheel, installed away from the checkout, holds all that Sentinel needs."""

import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.installs import FOLDERS, copy_project, environment_without_sentinel
from tests.support.processes import run


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("project"))
    run(sys.executable, "-m", "build", "--no-isolation", cwd=project)
    return project


def test_the_wheel_holds_every_source_and_data_file(project):
    with ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        shipped = {Path(name) for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {
        Path("sentinel", path.relative_to(project / "sentinel" if name == "sentinel" else project))
        for name in FOLDERS
        for path in (project / name).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_installed_wheel_runs_the_demo_from_any_folder(project, tmp_path):
    python = environment_without_sentinel(tmp_path / "venv")
    run(python, "-m", "pip", "install", "--no-index", *project.glob("dist/*.whl"))
    located = run(python, "-c", "import sentinel.spiders as s; print(s.__file__)").stdout
    assert Path(located).is_relative_to(tmp_path)
    findings = run(python.with_name("sentinel"), "demo").rows
    assert {"gambling", "piracy"} <= {row["topic"] for row in findings if row["flagged"]}
