"""Set Sentinel up in .venv, then run its demo or its tests. Needs only Python 3.14 or later.

python3 scripts/run.py demo [--serve]
python3 scripts/run.py test [pytest's arguments]
python3 scripts/run.py lint
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
SOURCES = ["sentinel", "spiders", "pipelines", "middlewares"]
EVERYTHING = ".[dev,media,semantic]"
# What each task installs, and the commands that it runs. Further arguments go to the last.
TASKS = {
    "demo": (".", [["sentinel", "demo"]]),
    "test": (EVERYTHING, [["pytest", "--numprocesses=auto", "--maxprocesses=8", "-ra"]]),
    "lint": (EVERYTHING, [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
}


def run(*command):
    status = subprocess.call([str(part) for part in command], cwd=ROOT)
    if status:
        sys.exit(status)


def install(requirement):
    """Install the pinned versions, unless this was done since they last changed."""
    inputs = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    state = hashlib.sha256(b"".join([*inputs, requirement.encode(), bytes(ROOT)])).hexdigest()
    stamp = VENV / "installed.txt"
    if stamp.exists() and stamp.read_text() == state:
        return
    print(f"Installing Sentinel into {VENV}; this takes a minute or two.", file=sys.stderr)
    run(sys.executable, "-m", "venv", VENV)
    pip = [PROGRAMS / "python", "-m", "pip", "--disable-pip-version-check", "-qq"]
    run(*pip, "install", "--constraint", "constraints.txt", "--editable", requirement)
    # pip compiles no editable package, and containers often keep Python from doing so later.
    run(PROGRAMS / "python", "-m", "compileall", "-q", *SOURCES)
    stamp.write_text(state)


def main(task=None, *arguments):
    if sys.version_info < (3, 14):  # noqa: UP036 (any Python may start this script)
        if newer := shutil.which("python3.15") or shutil.which("python3.14"):
            os.execv(newer, [newer, __file__, *sys.argv[1:]])
        sys.exit(f"Sentinel needs Python 3.14 or later, and this is {sys.version.split()[0]}.")
    if task not in TASKS:
        sys.exit(__doc__)
    requirement, (*earlier, last) = TASKS[task]
    install(requirement)
    for name, *words in [*earlier, [*last, *arguments]]:
        run(PROGRAMS / name, *words)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
