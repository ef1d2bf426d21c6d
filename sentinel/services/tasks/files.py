"""Tasks that read or write files: downloads, imports and protected works."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from shutil import make_archive
from typing import Any

import msgspec

from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.services.copies import works
from sentinel.services.handover.case import write_case
from sentinel.services.handover.exports import select_rows, write_rows
from sentinel.services.ingest.importing import Summary, import_posts, read_posts
from sentinel.services.posts.batches import BATCH, Match
from sentinel.services.review.export import finding_rows
from sentinel.services.review.triage import View
from sentinel.services.tasks.actors import group
from sentinel.services.tasks.run import Run
from sentinel.store import Store

FORMATS = {
    "xlsx": "Findings for Excel",
    "csv": "Findings as CSV",
    "jsonl": "Findings as JSON Lines",
    "zip": "Evidence as ZIP",
}


def export(run: Run) -> dict[str, Any]:
    """The findings in a view of the queue, or in one of its campaigns."""
    view, campaign = (
        msgspec.json.decode(run.arguments["view"], type=View),
        run.arguments["campaign"],
    )
    where = view.within(campaign) if campaign else view.where
    if not (ids := [key for (key,) in run.store.values(Finding, ["id"], where, order=["-score"])]):
        raise InputError("No finding is in this view.")
    rows = run.counting(finding_rows(run.store, _matches(run.store, ids)), "Writing", len(ids))
    stem = f"{campaign or view.state}-{utc_now():%Y-%m-%d}"
    if (ending := run.arguments["format"]) == "zip":
        case = write_case(run.store, rows, folder := run.folder / f"evidence-{stem}")
        if case.without_response:
            run.note(f"Findings that have no saved response: {case.without_response:,}.")
        path = Path(make_archive(str(folder), "zip", run.folder, folder.name))
    else:
        with (path := run.folder / f"findings-{stem}.{ending}").open("wb") as file:
            write_rows(run.store, rows, "findings", ending, file, "")
    return _offer(run, path)


def export_contacts(run: Run) -> dict[str, Any]:
    group(run)
    ending = run.arguments["format"]
    rows = run.counting(select_rows(run.store, "contacts", Filters(), (), Filters()), "Writing")
    suffix = f"{ending}.json" if ending in {"stix", "misp"} else ending
    with (path := run.folder / f"contacts-{utc_now():%Y-%m-%d}.{suffix}").open("wb") as file:
        write_rows(run.store, rows, "contacts", ending, file, "")
    return _offer(run, path)


def import_file(run: Run) -> Summary:
    [path] = run.files()
    posts = read_posts(str(path), site=run.arguments["site"] or None, day_first=None, note=run.note)
    summary = import_posts(run.store, run.counting(posts, "Importing"))
    group(run)
    return summary


def check_works(run: Run) -> dict[str, Any]:
    """Look for newly registered works in the stored posts."""
    names = set(run.arguments["names"].splitlines())
    batches = works.scan_stored_posts(run.store, names, works.publish_works(run.store))
    posts = (None for size in batches for _ in range(size))
    for _ in run.counting(posts, "Checking stored posts", run.store.count(Post)):
        pass
    return {"works": [row for row in works.list_works(run.store) if row["name"] in names]}


def _offer(run: Run, path: Path) -> dict[str, Any]:
    run.keep(path)
    return {"download": path.name, "bytes": path.stat().st_size}


def _matches(store: Store, ids: list[str]) -> Iterator[Match]:
    for batch in batched(ids, BATCH, strict=False):
        findings = store.get_many(Finding, batch)
        posts = store.get_many(Post, {found.post for found in findings.values()})
        for found in filter(None, map(findings.get, batch)):
            if found.post in posts:
                yield found, posts[found.post]
