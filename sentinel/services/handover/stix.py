"""Contacts as a STIX 2.1 bundle. An object has the same ID in every export."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any, BinaryIO
from uuid import UUID, uuid4, uuid5

from sentinel.model.campaigns import Contact
from sentinel.services.handover.contacts import description, is_indicator
from sentinel.services.review.export import Row

# The standard's namespace for the IDs of observables.
OBSERVABLES = UUID("00abedb4-aa42-466c-9c01-fed23315a9b7")
IPV4 = re.compile(r"[0-9.]+")
Object = dict[str, Any]


def write_stix(rows: Iterable[Row], origin: str, file: BinaryIO) -> None:
    """`origin` tells this store's objects from those of another that has seen the same."""
    file.write(f'{{"type": "bundle", "id": "bundle--{uuid4()}"'.encode())
    lead = b', "objects": [\n'
    for stix in _objects(rows, origin):
        file.write(lead + json.dumps(stix, ensure_ascii=False).encode())
        lead = b",\n"
    file.write(b"\n]}\n" if lead == b",\n" else b"}\n")


def _objects(rows: Iterable[Row], origin: str) -> Iterator[Object]:
    campaigns: dict[str, list[datetime]] = {}
    written: set[str] = set()
    for row in rows:
        times = [row["found_at"], row["updated_at"]]
        contact = Contact.parse(row["contact"])
        observables = [
            _observable(contact),
            *(_with_id("url", value=one) for one in row["addresses"]),
        ]
        distinct = {one["id"]: one for one in observables}
        yield from (one for key, one in distinct.items() if key not in written)
        written.update(distinct)
        seen: Object = _object("observed-data", f"{origin}|{row['id']}", times) | {
            "first_observed": _time(row["first_seen"]),
            "last_observed": _time(row["last_seen"]),
            "number_observed": row["posts"],
            "object_refs": list(distinct),
        }
        yield seen
        if not is_indicator(row):
            continue
        indicator = _object("indicator", f"{origin}|{row['id']}", times) | {
            "name": row["contact"],
            "description": description(row),
            "indicator_types": ["malicious-activity" if row["confirmed"] else "anomalous-activity"],
            "pattern": _pattern(observables[0]),
            "pattern_type": "stix",
            "valid_from": _time(row["first_seen"]),
            "labels": row["topics"],
        }
        yield indicator
        yield _relationship(indicator, "based-on", seen["id"], times)
        for campaign in row["campaigns"]:
            campaigns[campaign] = [*campaigns.get(campaign, ()), *times]
            yield _relationship(indicator, "indicates", _id("campaign", origin + campaign), times)
    for campaign, times in campaigns.items():
        yield _object("campaign", origin + campaign, times) | {"name": campaign}


def _observable(contact: Contact) -> Object:
    match contact.kind:
        case "domain":
            kind = "ipv4-addr" if IPV4.fullmatch(contact.value) else "domain-name"
            return _with_id(kind, value=contact.value)
        case "link":
            return _with_id("url", value=f"https://{contact.value}")
        case "mail":
            return _with_id("email-addr", value=contact.value)
    return _with_id("user-account", account_type=contact.kind, user_id=contact.value)


def _with_id(kind: str, **properties: str) -> Object:
    canonical = json.dumps(properties, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    key = f"{kind}--{uuid5(OBSERVABLES, canonical)}"
    return {"type": kind, "spec_version": "2.1", "id": key, **properties}


def _pattern(observable: Object) -> str:
    names = [name for name in ("value", "account_type", "user_id") if name in observable]
    values = (observable[name].replace("\\", "\\\\").replace("'", "\\'") for name in names)
    tests = (
        f"{observable['type']}:{n} = '{value}'" for n, value in zip(names, values, strict=True)
    )
    return f"[{' AND '.join(tests)}]"


def _relationship(source: Object, name: str, target: str, times: list[datetime]) -> Object:
    ends = {"relationship_type": name, "source_ref": source["id"], "target_ref": target}
    return _object("relationship", source["id"] + target, times) | ends


def _object(kind: str, key: str, times: list[datetime]) -> Object:
    dates = {"created": _time(min(times)), "modified": _time(max(times))}
    return {"type": kind, "spec_version": "2.1", "id": _id(kind, key), **dates}


def _id(kind: str, key: str) -> str:
    return f"{kind}--{stable_uuid(kind + key)}"


def stable_uuid(key: str) -> str:
    """STIX and MISP both ask for version 4."""
    return str(UUID(bytes=sha256(key.encode()).digest()[:16], version=4))


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
