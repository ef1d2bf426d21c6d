"""Write constraints.txt: the installed version of all that Sentinel and its tests depend on."""

from importlib.metadata import requires, version
from pathlib import Path
from tomllib import loads

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# The versions that the tests pass with. Written by scripts/pin.py.\n"


def needed(lines, extra, seen):
    for requirement in map(Requirement, lines):
        if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
            name = canonicalize_name(requirement.name)
            for wanted in {"", *requirement.extras}:
                if (name, wanted) not in seen:
                    seen.add((name, wanted))
                    needed(requires(name) or [], wanted, seen)
    return {name for name, _ in seen}


if __name__ == "__main__":
    project = loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    names = needed(project["dependencies"] + extras, "", set())
    pins = "".join(f"{name}=={version(name)}\n" for name in sorted(names))
    (ROOT / "constraints.txt").write_text(HEADER + pins, encoding="utf-8")
