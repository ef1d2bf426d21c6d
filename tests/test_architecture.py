"""Imports point one way, and light commands stay light."""

import ast
from importlib.util import resolve_name

import pytest

from tests.support.processes import ROOT, sentinel

# From the bottom. A part imports from lower levels and, on the first level only, from its own.
LEVELS = [
    {
        *("config", "data", "errors", "model", "network_settings", "process"),
        *("settings", "input_files"),
    },
    {"text"},
    {"analysis", "extract", "store", "strategy"},
    {"services"},
    {"job"},
    {"cli", "console", "demo", "middlewares", "pipelines", "spiders"},
    {"api"},
    {"__init__"},
]
# A package imports only from those before it.
ORDERS = {
    "services": """history accounts alerts posts semantic search topics parsing contacts findings
        media sites copies watchlists actors training admin discovery ingest review handover crawl
        web tasks""".split(),
    "extract": "html barriers feeds listing induction posts article".split(),
}
LEVEL = {part: number for number, parts in enumerate(LEVELS) for part in parts}
COMMANDS_MAY_START = {("cli", "console"), ("cli", "demo")}
HEAVY = {
    *("scrapy", "twisted", "playwright", "scrapy_playwright", "flask", "apprise", "pymongo"),
    *("budoux", "onnxruntime", "opencc", "py3langid", "pypinyin", "rapidocr", "rjieba"),
}


def imports():
    """Each (file, its part, a name that it imports), also from inside functions."""
    for folder in ("sentinel", "spiders", "pipelines", "middlewares", "data"):
        for path in (ROOT / folder).rglob("*.py"):
            file = path.relative_to(ROOT)
            names = [name for name in file.with_suffix("").parts if name != "sentinel"]
            package = ".".join(["sentinel", *names[:-1]])
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from ((file, names[0], alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    module = resolve_name("." * node.level + (node.module or ""), package)
                    yield from ((file, names[0], f"{module}.{alias.name}") for alias in node.names)


def is_allowed(part, name):
    top, _, rest = name.partition(".")
    used = rest.partition(".")[0]
    if top in {"apsw", "bson", "pymongo", "sqlite3"}:
        return part == "store"
    if top in {"scrapy", "twisted", "scrapy_playwright"}:
        return LEVEL[part] >= LEVEL["job"]
    if top != "sentinel" or used in {part, "", "__version__"} or (part, used) in COMMANDS_MAY_START:
        return True
    return LEVEL[used] < LEVEL[part] or LEVEL[used] == 0


def test_imports_point_downward():
    wrong = [f"{file}: {name}" for file, part, name in imports() if not is_allowed(part, name)]
    assert not wrong


@pytest.mark.parametrize(("part", "order"), ORDERS.items())
def test_packages_import_in_order(part, order):
    def place(module):
        inner = module.removeprefix(f"sentinel.{part}.") + "."
        return next(place for place, name in enumerate(order) if inner.startswith(f"{name}."))

    wrong = [
        f"{file}: {name}"
        for file, own, name in imports()
        if own == part
        and name.startswith(f"sentinel.{part}.")
        and place(name) > place(".".join(file.with_suffix("").parts))
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("text", "sentinel.store.Store"),
        ("extract", "sentinel.analysis.contacts"),
        ("console", "sentinel.cli"),
        ("services", "pymongo"),
        ("strategy", "scrapy.Request"),
    ],
)
def test_wrong_imports_are_noticed(part, name):
    assert not is_allowed(part, name)


@pytest.mark.parametrize("command", ["--help", "status", "export posts"])
@pytest.mark.usefixtures("store")
def test_light_commands_load_no_model_dictionary_crawler_or_browser(command):
    report = sentinel(*command.split(), env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "click" in loaded
    assert not loaded & HEAVY
