"""Registering protected works, and looking for them in what is already stored."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import uuid4

from sentinel.analysis.reuse.alignment import SHORTEST_WORK_LETTERS
from sentinel.analysis.reuse.index import sketch
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.errors import InputError
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.works import Copy, Edition, Work
from sentinel.services.copies.check import keep_copies, match_id, to_finding
from sentinel.services.copies.matching import match_posts
from sentinel.services.findings.backfill import record_for_stored
from sentinel.services.findings.recording import findings_of, remove_findings
from sentinel.services.history.log import record
from sentinel.store import Store

LONGEST_NAME = 200
SCAN_BATCH = 1000


def add_work(store: Store, name: str, text: str, *, replace: bool = False) -> Work:
    """Register a text. Crawls see it after `publish_works`."""
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise InputError(f"{name!r} cannot name a work: use 1 to {LONGEST_NAME} visible characters")
    tokens = Tokens(text)
    if tokens.letters < SHORTEST_WORK_LETTERS:
        raise InputError(f"{name} is too short to tell a copy from chance: give a full sentence")
    existing = store.get(Work, name)
    if existing and existing.text == text:
        return existing
    if existing and not replace:
        raise InputError(f"Another text is registered as {name}. Rename it, or pass --replace.")
    work = Work(id=name, added_at=utc_now(), characters=len(text), sketch=sketch(tokens), text=text)
    store.put([work])
    record(store, "work", name, "replaced" if existing else "registered")
    return work


def publish_works(store: Store) -> Edition:
    edition = Edition(token=uuid4().hex)
    store.put([edition])
    return edition


def scan_stored_posts(store: Store, names: Collection[str], edition: Edition) -> Iterator[int]:
    """Check the stored posts against these works. Yields the size of each finished batch."""
    for posts in store.scan(Post, {"deleted_at": None}, size=SCAN_BATCH):
        matches = [match for match in match_posts(store, posts, edition) if match.work in names]
        current = set(map(match_id, matches))
        known = store.find(Copy, {"post": {"$in": [post.id for post in posts]}})
        # They copied only a text that has been replaced.
        lapsed = [
            copy.id
            for copy in known
            if copy.work in names and copy.id not in current and copy.state != "removed"
        ]
        findings = list(map(to_finding, matches))
        read = [*posts, *(match.post for match in matches)]
        with store.batch():
            keep_copies(store, matches)
            record_for_stored(store, read, findings, kind="copy", topics=names)
            store.delete(Copy, {"id": {"$in": lapsed}})
        yield len(posts)


def list_works(store: Store) -> list[dict[str, Any]]:
    # With a condition, MongoDB counts in the index.
    copies = store.count_by(Copy, "work", {"work": {"$gt": ""}})
    fields = ["id", "characters", "added_at", "searched_at"]
    return [
        {"name": name, "copies": copies.get(name, 0)} | dict(zip(fields[1:], rest, strict=True))
        for name, *rest in store.values(Work, fields, order=["id"])
    ]


def work_names(store: Store, wanted: str | None = None) -> list[str]:
    """The named work or all works, those that have waited longest for a search first."""
    where = None if wanted is None else {"id": wanted}
    names = [name for (name,) in store.values(Work, ["id"], where, order=["searched_at", "id"])]
    if not names:
        raise InputError(
            "No work is registered. Add one with `sentinel work add`."
            if wanted is None
            else f"No work is called {wanted!r}. `sentinel work list` shows their names."
        )
    return names


def remove_works(store: Store, names: Sequence[str]) -> None:
    """Forget works and their copies. Findings that an analyst has judged or noted stay."""
    for name in names:
        work_names(store, name)
    with store.batch():
        for copies in store.scan(Copy, {"work": {"$in": list(names)}}):
            found = findings_of(store, {copy.post for copy in copies})
            findings = [one for one in found if one.kind == "copy" and one.topic in names]
            remove_findings(store, [one for one in findings if not (one.verdict or one.note)])
        store.delete(Copy, {"work": {"$in": list(names)}})
        store.delete(Work, {"id": {"$in": list(names)}})
        for name in names:
            record(store, "work", name, "removed")
        if store.values(Work, ["id"], limit=1):
            publish_works(store)
        else:
            store.delete(Edition, {"id": "works"})
