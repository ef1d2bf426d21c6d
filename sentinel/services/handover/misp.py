"""Contacts as a MISP event. Importing a later export updates the same event and attributes."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from sentinel.model.campaigns import Contact
from sentinel.model.record import utc_now
from sentinel.services.handover.contacts import description, is_indicator
from sentinel.services.handover.stix import IPV4, stable_uuid
from sentinel.services.review.export import Row

NETWORK, FRAUD = "Network activity", "Financial fraud"
# The distribution, the analysis and the threat level: this organisation only, initial, undefined.
EVENT = {"distribution": "0", "analysis": "0", "threat_level_id": "4", "published": False}


def write_misp(rows: Iterable[Row], origin: str, file: BinaryIO) -> None:
    now = utc_now()
    event = EVENT | {
        "uuid": stable_uuid(origin),
        "info": "Contacts found by Sentinel",
        "date": now.date().isoformat(),
        "timestamp": str(int(now.timestamp())),
        "Attribute": [attribute for row in rows for attribute in _attributes(row, origin)],
    }
    file.write(json.dumps({"Event": event}, ensure_ascii=False, indent=1).encode() + b"\n")


def _attributes(row: Row, origin: str) -> Iterator[dict[str, Any]]:
    own = _typed(Contact.parse(row["contact"]))
    addresses = {one: ("url", NETWORK, one) for one in row["addresses"] if one != own[2]}
    for key, (kind, category, value) in {"": own, **addresses}.items():
        yield {
            "uuid": stable_uuid(f"{origin}|{row['id']}|{key}"),
            "type": kind,
            "category": category,
            "value": value,
            "to_ids": is_indicator(row),
            "comment": description(row),
            "first_seen": row["first_seen"].isoformat(),
            "last_seen": row["last_seen"].isoformat(),
            "timestamp": str(int(row["updated_at"].timestamp())),
        }


def _typed(contact: Contact) -> tuple[str, str, str]:
    """MISP's type, category and value."""
    value = contact.value
    match contact.kind:
        case "domain":
            return "ip-dst" if IPV4.fullmatch(value) else "domain", NETWORK, value
        case "link":
            return "url", NETWORK, f"https://{value}"
        case "mail":
            return "email", NETWORK, value
        case "phone":
            return "phone-number", FRAUD, value
        case "iban":
            return "iban", FRAUD, value
        case "wallet" if value.startswith(("1", "3", "bc1")):
            return "btc", FRAUD, value
        case "wallet" if value.startswith(("4", "8")):
            return "xmr", FRAUD, value
        case "wallet" | "card" | "alipay":
            return "text", FRAUD, str(contact)
    return "text", "Social network", str(contact)
