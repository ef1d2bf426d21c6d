"""What becomes of a post's findings when it is scored again.

A finding stands for one offer, and keeps the text that matched. An edit that leaves the offer in
place continues the finding. Any other leaves it as it is, verdict and all, and may start another.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sentinel.analysis.rewording import Edit, Wording
from sentinel.model.findings import UNDONE, Finding, FindingKind, finding_id, short_id
from sentinel.model.media import media_texts, picture_hashes
from sentinel.model.posts import Post, Revision
from sentinel.model.record import digest
from sentinel.services.contacts.index import post_contacts
from sentinel.services.findings.campaigns import merged_contacts, new_contacts
from sentinel.store import Store

Kind = FindingKind

# An author can change these without the post's revision rising.
UNREVISED = ("signature", "hidden_text")


@dataclass(slots=True)
class Step:
    """A match that is to be stored, and the stored finding that it replaces."""

    finding: Finding
    before: Finding | None = None
    # Those that the author has added since.
    new_contacts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Plan:
    steps: list[Step] = field(default_factory=list)
    # The topic, or the way that the page is read, has changed so that they no longer match.
    lapsed: list[Finding] = field(default_factory=list)


def findings_of(store: Store, post_ids: Collection[str]) -> list[Finding]:
    return store.find(Finding, {"post": {"$in": list(post_ids)}})


def is_edited_since(finding: Finding, post: Post) -> bool:
    if finding.part == "media" and finding.text not in media_texts(post.media):
        return True
    if finding.part in UNREVISED and finding.text not in {None, getattr(post, finding.part)}:
        return True
    return finding.revision != post.revision


def matched_text(store: Store, finding: Finding, post: Post) -> str | None:
    """The text that the finding's offsets refer to. Findings of format 1 do not carry it."""
    if finding.text is not None:
        return finding.text
    if finding.revision == post.revision:
        text: str | None = getattr(post, finding.part)
        return text
    earlier = store.find(Revision, {"post": post.id, "revision": finding.revision}, limit=1)
    return earlier[0].text if earlier and finding.part == "text" else None


def plan_findings(
    store: Store,
    posts: Mapping[str, Post],
    matches: Sequence[Finding],
    earlier: Sequence[Finding],
    stored: Mapping[str, Post],
) -> Plan:
    """Set the posts' `matches` against their `earlier` findings of the same kind and topics.

    `stored` has the posts as they were. The matches are completed; nothing is written.
    """
    history = defaultdict(list)
    for old in sorted(earlier, key=lambda old: (old.revision, old.found_at), reverse=True):
        history[old.post, old.topic].append(old)
    plan = Plan()
    for match in matches:
        post = posts[match.post]
        match.text = getattr(post, match.part) if match.text is None else match.text
        match.revision, match.fence = post.revision, post.fence
        match.contacts = post_contacts(post, match.text if match.part == "quotes" else None)
        match.pictures = picture_hashes(post.media)
        past = history.pop((match.post, match.topic), [])
        step = _next_step(store, match, past, post, stored.get(post.id, post))
        match.key = short_id("f", match.id)
        plan.steps += [step] if step else []
        plan.lapsed += [old for old in past if old.revision == UNDONE and old.id != match.id]
    for past in history.values():
        plan.lapsed += [old for old in past if _could_match(old, posts[old.post])]
    plan.lapsed = [old for old in plan.lapsed if not (old.verdict or old.note)]
    return plan


def _could_match(old: Finding, post: Post) -> bool:
    """An author must not be able to erase a finding by editing the post."""
    return old.revision == UNDONE or not is_edited_since(old, post)


def _next_step(
    store: Store, match: Finding, past: Sequence[Finding], post: Post, stored: Post
) -> Step | None:
    """None if the stored findings already say all that there is to say."""
    if not past:
        return Step(match)
    same = [old for old in past if (old.part, old.text) == (match.part, match.text)]
    past = same + [old for old in past if old not in same]
    if _unrevised(post) == _unrevised(stored):
        # Where the author has changed nothing, it is the topic or the extraction that differs.
        for old in past:
            if not is_edited_since(old, post):
                return _continue(match, old, corrects=old.text != match.text and old.revision == 1)
    for old in past:
        added = new_contacts(store, match, old) if match.kind == "topic" else []
        if not old.verdict and (old.revision == UNDONE or not old.flagged):
            return _continue(match, old, corrects=old.revision == UNDONE)
        if not match.flagged:
            continue
        edit = Edit(_wording(old), _wording(match))
        if not old.verdict and not edit.withdraws_offer:
            return _continue(match, old, added=added)
        if old.verdict and old.flagged and edit.is_slight and not added:
            # It keeps the judged text, or many slight edits would add up to a large one.
            match.id = old.id
            return None
    if not match.flagged:
        return None
    offer = digest(match.text or "", *match.contacts or ())
    match.id = f"{finding_id(match.post, match.kind, match.topic)}|{offer}"
    return Step(match)


def _unrevised(post: Post) -> list[object]:
    return [*(getattr(post, part) for part in UNREVISED), media_texts(post.media).keys()]


def _continue(
    match: Finding, old: Finding, *, corrects: bool = False, added: Sequence[str] = ()
) -> Step:
    match.id, match.found_at = old.id, old.found_at
    match.verdict, match.note, match.reviewed_at = old.verdict, old.note, old.reviewed_at
    if not corrects:
        match.contacts = merged_contacts(old.contacts or [], match.contacts or [])
    return Step(match, old, list(added))


def _wording(finding: Finding) -> Wording:
    if finding.text is None:
        return Wording(finding.excerpt, [])
    spans = [(hit.start, hit.end) for hit in finding.terms if hit.weight > 0]
    return Wording(finding.text, spans + [(one.start, one.end) for one in finding.passages])
