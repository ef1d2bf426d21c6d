"""Runs the probe spider as a real process. One run serves many tests, since start-up is slow."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.processes import FULL_SPEED, ROOT, program, run


@dataclass
class Outcome:
    seconds: float
    site_rendered: bool
    playwright_loaded: bool
    status: int | None = None
    url: str | None = None
    text: str = ""
    headers: dict | None = None
    error: str | None = None
    message: str = ""


class Outcomes(dict):
    log = ""


def visitor(server, *targets, render="auto", meta=None, together=False):
    """Fetches from the site on `server`; with None for a server, the requests have no site."""
    origin = getattr(server, "origin", server)
    return {
        "urls": [origin + target if target.startswith("/") else target for target in targets],
        "site": origin and f"{origin}/",
        "render": render,
        "meta": meta or {},
        "together": together,
    }


def probe(
    visitors,
    *,
    named=("127.0.0.1",),
    names=None,
    constants=None,
    env=None,
    polite=False,
    **settings,
):
    """Each visitor's outcomes. No name resolves but those in `names`, which are all loopback."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        plan.write_text(
            json.dumps({"visitors": visitors, "named": named, "constants": constants or {}})
        )
        settings = {
            **({} if polite else FULL_SPEED),
            "SENTINEL_STORE": Path(folder, "store.db"),
            "TWISTED_DNS_RESOLVER": "tests.middlewares.probe.StubResolver",
            "STUB_NAMES": json.dumps(names or {}),
            "ITEM_PIPELINES": "{}",
            "LOG_LEVEL": "DEBUG",
            **settings,
        }
        result = run(
            *(program("scrapy"), "runspider", Path(__file__).with_name("probe.py")),
            f"-aplan={plan}",
            *(f"-s{name}={value}" for name, value in settings.items()),
            cwd=ROOT,
            env={"PYTHONPATH": ROOT, **(env or {})},
        )
    assert "Traceback" not in result.stderr and "Warning:" not in result.stderr, result.stderr
    outcomes = Outcomes(
        {name: [Outcome(**each) for each in found] for name, found in result.rows[0].items()}
    )
    outcomes.log = result.stderr
    return outcomes
