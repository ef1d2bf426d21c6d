"""A case folder: findings and their evidence, in forms that others can check without Sentinel."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from hashlib import file_digest, sha256
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from w3lib.url import safe_url_string
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from sentinel import __version__
from sentinel.errors import InputError, StoreError
from sentinel.model.evidence import Evidence, Exhibit
from sentinel.model.findings import Finding
from sentinel.model.posts import Post, Revision
from sentinel.model.record import utc_now
from sentinel.services.findings.evidence import (
    RENDERED_TYPE,
    exhibits_of,
    is_rendered,
    response_body,
)
from sentinel.services.handover.redaction import NOTES, load_secrets, redact
from sentinel.services.handover.report import templates
from sentinel.services.review.export import Row, drafted, mask_row, write_jsonl
from sentinel.store import Store

ARCHIVE, FINDINGS, REPORT = "evidence.warc.gz", "findings.jsonl", "report.html"
MANIFEST = "SHA256SUMS"
# The fields of a finding that are Sentinel's own, and hold nothing of an account.
STRUCTURAL = {
    "id",
    "key",
    "campaign",
    "state",
    "kind",
    "topic",
    "site",
    "post",
    "part",
    "responses",
}
# A header keeps these, so that it cannot break its line.
PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))


def write_case(store: Store, findings: Iterable[Row], folder: Path, *, whole: bool = False) -> Case:
    """Write exported findings to a new folder, which appears complete or not at all.

    With `whole`, pages that were fetched under a login keep what they show of the account.
    """
    if folder.exists():
        raise InputError(f"{folder} exists already. Name a new folder")
    with drafted(folder) as draft:
        draft.mkdir()
        case = _write_files(store, findings, draft, whole)
        if not case.findings:
            raise InputError("No finding matches, so no case folder was written")
    return case


class Case:
    """Archives each finding's responses as the report reaches it, so that nothing piles up."""

    def __init__(self, store: Store, archive: BinaryIO, listing: BinaryIO, whole: bool) -> None:
        self.findings = 0
        self.without_response = 0
        self.responses: dict[str, Row] = {}
        self._store = store
        self._whole = whole
        self._secrets = cache(partial(load_secrets, store))
        self._listing = listing
        self._warc = WARCWriter(archive, gzip=True, warc_version="1.1")
        about = {"software": f"Sentinel {__version__}", "format": "WARC File Format 1.1"}
        self._warc.write_record(self._warc.create_warcinfo_record(ARCHIVE, about))

    def add(self, finding: Row) -> Row:
        exhibits = exhibits_of(self._store, [finding["post"]])
        captures = [
            {"revision": revision, **self._archived(key)}
            for revision, key in dict.fromkeys((one.revision, one.evidence) for one in exhibits)
        ]
        changes = self._store.find(Revision, {"post": finding["post"]}, order=["at"])
        edits = [
            {"revision": change.revision, "until": change.at, "text": change.text}
            for change in changes
            if change.change == "edited"
        ]
        latest = self._store.values(Post, ["text"], {"id": finding["post"]})
        row = finding | {
            "responses": captures,
            "earlier_texts": edits,
            "latest_text": latest[0][0] if latest else None,
        }
        row = mask_row(row)
        if not self._whole and (secrets := self._secrets(finding["site"])).has_login:
            row |= secrets.scrub({name: row[name] for name in row.keys() - STRUCTURAL})
        write_jsonl([row], self._listing)
        self.findings += 1
        self.without_response += not captures
        return row

    def _archived(self, key: str) -> Row:
        if key not in self.responses:
            evidence = self._store.get(Evidence, key)
            body = response_body(evidence) if evidence else b""
            if evidence is None or sha256(body).hexdigest() != evidence.sha256:
                raise StoreError(f"The stored response {key} is missing or has been altered")
            record_id = f"<{uuid5(NAMESPACE_URL, key).urn}>"
            rendered = is_rendered(self._store, evidence)
            secrets = self._secrets(evidence.site)
            cut = None if self._whole else redact(evidence, body, secrets, self._shown(key))
            if cut:
                evidence.url = secrets.scrub(evidence.url)
            kind = "conversion" if cut else "response" if rendered is False else "resource"
            self._warc.write_record(self._record(evidence, cut or body, record_id, kind))
            self.responses[key] = {
                "url": evidence.url,
                "status": evidence.status,
                "fetched_at": evidence.fetched_at,
                "sha256": evidence.sha256,
                "warc_record": record_id,
                "rendered": rendered,
                "redacted_sha256": cut and sha256(cut).hexdigest(),
                "removed": list(NOTES) if cut else [],
            }
        return self.responses[key]

    def _shown(self, evidence: str) -> Iterator[str]:
        """What the response must go on showing: its findings' texts, posts and authors."""
        keys = [key for (key,) in self._store.values(Exhibit, ["post"], {"evidence": evidence})]
        rows = self._store.values(Post, ["text", "author"], {"id": {"$in": keys}})
        rows += self._store.values(Finding, ["text"], {"post": {"$in": keys}})
        rows += self._store.values(Revision, ["text"], {"post": {"$in": keys}})
        yield from (text for row in rows for text in row if text)

    def _record(self, evidence: Evidence, body: bytes, record_id: str, kind: str) -> Any:
        """A `response` holds what the site sent. What a browser made of that is a `resource`, and
        what is left without the account a `conversion`.
        """
        sent = kind == "response"
        headers = [
            (name, quote(value, PRINTABLE, errors="replace")) for name, value in evidence.headers
        ]
        status = f"{evidence.status} {responses.get(evidence.status, 'Unknown')}"
        return self._warc.create_warc_record(
            safe_url_string(evidence.url),
            kind,
            payload=BytesIO(body),
            length=len(body),
            warc_content_type="" if sent else RENDERED_TYPE,
            http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1") if sent else None,
            warc_headers_dict={
                "WARC-Record-ID": record_id,
                "WARC-Date": f"{evidence.fetched_at:%Y-%m-%dT%H:%M:%S.%f}Z",
            },
        )


def _write_files(store: Store, findings: Iterable[Row], folder: Path, whole: bool) -> Case:
    template = templates().get_template("case.html")
    with (folder / ARCHIVE).open("wb") as archive, (folder / FINDINGS).open("wb") as listing:
        case = Case(store, archive, listing, whole)
        report = template.stream(
            findings=map(case.add, findings), now=utc_now(), version=__version__
        )
        report.dump(str(folder / REPORT), "utf-8")
    with (folder / MANIFEST).open("w", newline="\n") as manifest:
        for name in (ARCHIVE, FINDINGS, REPORT):
            with (folder / name).open("rb") as file:
                manifest.write(f"{file_digest(file, 'sha256').hexdigest()}  {name}\n")
    return case
