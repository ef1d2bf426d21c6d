"""Where a text has what watchlists have."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sentinel.analysis.contacts import read_contacts
from sentinel.analysis.contacts_addresses import registered_domain
from sentinel.analysis.contacts_phones import identity
from sentinel.analysis.matching import Matcher
from sentinel.analysis.watching.domains import imitated, readable_host, stem
from sentinel.model.findings import TermHit
from sentinel.model.watchlists import Watchlist
from sentinel.text.normalise import Normalised

# Of any script but those of East Asia, whose texts have no space before an address.
LETTER = r"[^\W_\u2e80-\U0003ffff]"
# A suffix in lower case, or a full stop without its space would make a host of any two sentences.
HOST = re.compile(
    rf"(?<!{LETTER})(?<!{LETTER}[.-])(?:{LETTER}{{1,63}}+(?:\.|-{{1,3}})){{1,12}}"
    r"(?<=\.)(?:xn--[a-z0-9-]+|[a-z]{2,24}|COM|NET|ORG)(?![A-Za-z0-9-])"
)
HAS_HOST = re.compile(r"\.\w")
MOST_HOSTS = 200


@dataclass(slots=True)
class Sighting:
    how: Literal["name", "domain", "contact", "look-alike"]
    # Its `term` is the watchlist's entry.
    hit: TermHit
    # For a look-alike, the host.
    host: str | None = None


class Watcher:
    def __init__(self, watchlists: Sequence[Watchlist]) -> None:
        self._watchlists = watchlists
        self._by_name, self._by_contact = defaultdict(list), defaultdict(list)
        for watchlist in watchlists:
            for name in watchlist.names:
                self._by_name[name.lstrip("@")].append((watchlist.id, name))
            for contact in watchlist.contacts:
                self._by_contact[identity(contact)].append((watchlist.id, contact))
        self._matcher = Matcher(self._by_name)
        self._stems = {watchlist.id: _stems(watchlist) for watchlist in watchlists}

    def find(self, text: str) -> dict[str, list[Sighting]]:
        """By watchlist, in the order of the text."""
        found = defaultdict(list)
        readings = read_contacts(text)
        normalised = Normalised(text)
        for phrase, start, end in self._matcher.find(normalised.text):
            for watchlist, name in self._by_name[phrase]:
                found[watchlist].append(Sighting("name", _hit(name, *normalised.span(start, end))))
        for contact in dict.fromkeys(contact for contact, _ in readings):
            for watchlist, entry in self._by_contact.get(identity(str(contact)), ()):
                found[watchlist].append(Sighting("contact", _located(entry, contact.value, text)))
        undisguised = " ".join(address for _, address in readings if address)
        for host in _hosts(f"{text} {undisguised}"):
            for watchlist, sighting in self._judge_host(host, text):
                found[watchlist].append(sighting)
        return {name: sorted(some, key=lambda one: one.hit.start) for name, some in found.items()}

    def _judge_host(self, written: str, text: str) -> Iterator[tuple[str, Sighting]]:
        host = readable_host(written)
        for watchlist in self._watchlists:
            stems = self._stems[watchlist.id]
            own = [name for name in watchlist.domains if f".{host}".endswith(f".{name}")]
            if own:
                yield watchlist.id, Sighting("domain", _located(own[0], written, text))
            elif name := imitated(host, stems):
                hit = _located(stems[name], written, text)
                # Without the client's domains, one that is simply its name may well be its own.
                is_plain = not watchlist.domains and _is_just(stems[name], host)
                yield watchlist.id, Sighting("domain" if is_plain else "look-alike", hit, host)


def _stems(watchlist: Watchlist) -> dict[str, str]:
    """The entry behind each stem."""
    stems = {stem(name): name for name in watchlist.names}
    owned = {name: registered_domain(name) or name for name in watchlist.domains}
    return stems | {stem(own.partition(".")[0]): own for name, own in owned.items() if name == own}


def _is_just(name: str, host: str) -> bool:
    label = (registered_domain(host) or "").partition(".")[0]
    return label == "".join(filter(str.isalnum, name.lower()))


def _hosts(text: str) -> list[str]:
    written = HOST.findall(text) if HAS_HOST.search(text) else []
    return list({host.lower(): host for host in reversed(written)}.values())[-MOST_HOSTS:]


def _located(entry: str, written: str, text: str) -> TermHit:
    """What was disguised cannot be pointed at, so its hit is at the start."""
    found = re.search(re.escape(written), text, re.IGNORECASE)
    return _hit(entry, *(found.span() if found else (0, 1)))


def _hit(entry: str, start: int, end: int) -> TermHit:
    return TermHit(entry, start, end, 1.0)
