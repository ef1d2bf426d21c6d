"""Findings with what an analyst needs in order to judge them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sentinel.model.evidence import Evidence
from sentinel.model.findings import Finding
from sentinel.model.history import Event
from sentinel.model.posts import Post
from sentinel.model.works import CopyState
from sentinel.services.contacts.index import count_mentions, recorded_contacts
from sentinel.services.copies.report import aligned_passages, state_of
from sentinel.services.findings.history import is_edited_since, matched_text
from sentinel.services.review.notes import finding_thread
from sentinel.services.review.shown import Shown
from sentinel.store import Store


@dataclass(slots=True, kw_only=True)
class TopicMatch:
    finding: Finding
    post: Post
    # What the finding's offsets refer to, if that is still known.
    text: str | None


@dataclass(slots=True)
class Proof:
    sha256: str
    fetched_at: datetime


@dataclass(slots=True, kw_only=True)
class Dossier(TopicMatch):
    edited_since: bool
    # How many posts with findings give each of its contacts.
    contacts: dict[str, int]
    proof: Proof | None
    # For a copy: whether it is still up, and each passage in the work and in the post.
    copy_state: CopyState | None
    passages: list[tuple[str, str]]
    thread: list[Event]
    # What a verdict on it is sent with.
    seen: str


def with_texts(store: Store, findings: Sequence[Finding]) -> list[TopicMatch]:
    """A crawl stores a post just after its finding; until then, that finding is left out."""
    posts = store.get_many(Post, {finding.post for finding in findings})
    return [
        TopicMatch(finding=finding, post=post, text=matched_text(store, finding, post))
        for finding in findings
        if (post := posts.get(finding.post))
    ]


def dossier(store: Store, match: TopicMatch, thread: list[Event] | None = None) -> Dossier:
    finding, post = match.finding, match.post
    contacts = finding.contacts
    if contacts is None:
        contacts = recorded_contacts(store, [post.id])[post.id]
    proofs = store.values(Evidence, ["sha256", "fetched_at"], {"id": finding.evidence or ""})
    is_copy = finding.kind == "copy"
    return Dossier(
        finding=finding,
        post=post,
        text=match.text,
        edited_since=is_edited_since(finding, post),
        contacts={contact: count_mentions(store, contact) for contact in sorted(contacts)},
        proof=Proof(*proofs[0]) if proofs else None,
        copy_state=state_of(store, finding) if is_copy else None,
        passages=aligned_passages(store, finding, post) if is_copy else [],
        thread=finding_thread(store, finding) if thread is None else thread,
        seen=str(Shown(finding.state, {finding.key: finding.revision})),
    )


def dossier_by_key(store: Store, key: str) -> Dossier | None:
    matches = with_texts(store, store.find(Finding, {"key": key}, limit=1))
    return dossier(store, matches[0]) if matches else None
