"""The alerts that a finding raises."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import to_builtins

from sentinel.model.alerts import Alert, AlertKind
from sentinel.model.findings import Finding, FindingKind, finding_id
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.services.findings.history import Step
from sentinel.text.cards import mask_cards
from sentinel.text.inert import inert_line, unlinked

LONGEST_EXCERPT = 300
KINDS: dict[FindingKind, AlertKind] = {"topic": "finding", "copy": "copy", "watchlist": "watchlist"}
SUBJECTS: dict[FindingKind, str] = {"topic": "{}", "copy": "copy of {}", "watchlist": "{} is named"}


def alerts_for(step: Step, post: Post) -> Iterator[Alert]:
    finding = step.finding
    if finding.state != "open":
        return
    yield (alert := _to_alert(finding, post))
    if added := step.new_contacts:
        yield replace(
            alert,
            key=f"{alert.key}|contacts|{digest(*added)}",
            title=f"{alert.title}, with a new contact",
            body=f"New: {_quoted(', '.join(added))}\n{alert.body}",
            kind="contact",
            group=digest(alert.group or "", *added),
            details=alert.details | {"new_contacts": added},
        )


def _to_alert(finding: Finding, post: Post) -> Alert:
    excerpt = mask_cards(finding.excerpt)
    lines = {"Reason": finding.reason, "Excerpt": excerpt, "File": finding.file}
    body = "".join(f"{label}: {_quoted(text)}\n" for label, text in lines.items() if text)
    # An offer that takes another's place, or a graver mention, is news within its campaign.
    is_first = finding.id == finding_id(finding.post, finding.kind, finding.topic)
    # An advert that fits three topics is still one piece of news.
    about = finding.topic if finding.kind != "topic" else ""
    return Alert(
        key=f"finding|{finding.id}",
        title=f"Sentinel: {SUBJECTS[finding.kind].format(finding.topic)} on {finding.site}",
        body=f"{body}Finding {finding.key}, score {finding.score:.2f}",
        severity=finding.score,
        url=finding.url,
        kind=KINDS[finding.kind],
        site=finding.site,
        subject=finding.topic,
        group=f"{finding.campaign}|{finding.kind}|{about}|{is_first}|{finding.is_offer}",
        details={
            "finding": finding.key,
            "post": finding.post,
            "campaign": finding.campaign,
            "topic": finding.topic,
            "score": finding.score,
            "reason": finding.reason,
            "excerpt": excerpt,
            "contacts": finding.contacts or [],
            "author": post.author,
            "file": finding.file,
            "posted_at": to_builtins(finding.posted_at),
            "found_at": to_builtins(finding.found_at),
        },
    )


def _quoted(text: str) -> str:
    return unlinked(inert_line(text[:LONGEST_EXCERPT]))
