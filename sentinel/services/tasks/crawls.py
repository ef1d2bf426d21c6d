"""Tasks that run a spider."""

import json
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from sentinel.config import store_location
from sentinel.errors import SiteError
from sentinel.model.access import Access
from sentinel.services.sites.config import site_id
from sentinel.services.tasks.run import Run
from sentinel.services.tasks.runners import environment, spider_command
from sentinel.store import open_store
from sentinel.strategy.urls import host_of

LONGEST_EXAMPLE = 400


def inspect(run: Run) -> dict[str, Any]:
    """What a sample of a forum teaches. Nothing of it is stored."""
    url, scratch, result = run.arguments["url"], run.folder / "store.db", run.folder / "out.jsonl"
    # A host that is visited through a proxy must not see the operator's own address.
    known = [one for one in run.store.find(Access) if one.id.partition("/")[0] == host_of(url)]
    with open_store(str(scratch)) as store:
        store.put([Access(id=site_id(url), proxy=one.proxy) for one in known if one.proxy])
        store.put([one for one in known if one.id == site_id(url)])
    run.report(step="Reading about 20 pages, at the site's pace")
    # The scratch store has none of the operator's topics.
    _crawl("inspect", run.arguments | {"topics": ""}, str(scratch), "-O", str(result))
    learnt: dict[str, Any] = json.loads(result.read_bytes())
    examples = [one | {"text": one["text"][:LONGEST_EXAMPLE]} for one in learnt["examples"]]
    shown = ("site", "summary", "pattern", "template", "requests", "rendered")
    return {name: learnt.get(name) for name in shown} | {"examples": examples}


def spider(run: Run) -> dict[str, Any]:
    arguments = dict(run.arguments)
    run.report(step="Crawling, at each site's pace")
    _crawl(arguments.pop("spider"), arguments, store_location())
    return {}


def _crawl(name: str, arguments: Mapping[str, str], location: str, *options: str) -> None:
    given = [part for pair in arguments.items() for part in ("-a", "=".join(pair))]
    ended = subprocess.run(
        spider_command(name, *given, "-s", "LOG_LEVEL=ERROR", *options),
        env=environment(location),
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if ended.returncode:
        sys.stderr.write(ended.stderr)
        cause = ended.stderr.strip().rpartition("\n")[2].rpartition("ERROR: ")[2]
        raise SiteError(cause.replace(location, "") or "The crawl failed, and gave no cause.")
