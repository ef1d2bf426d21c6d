"""Host names that pass for a brand's."""

import re
from collections.abc import Collection
from contextlib import suppress

from rapidfuzz.distance import DamerauLevenshtein

from sentinel.analysis.contacts_addresses import registered_domain
from sentinel.text.look_alikes import plain_letter

# A shorter name must be a whole word of the host: "visa" is in "advisable".
SHORTEST_WITHIN = 6
# And a shorter one is a letter away from too many honest names.
SHORTEST_MISSPELT = 7
CONFUSED = {"rn": "m", "vv": "w", "0": "o", "1": "l", "i": "l", "3": "e", "5": "s"}
CONFUSION = re.compile("|".join(CONFUSED))
SEPARATORS = re.compile(r"[\W_]+")


def readable_host(host: str) -> str:
    """In lower case, with punycode undone."""
    with suppress(UnicodeError):
        return host.lower().encode("ascii").decode("idna")
    return host.lower()


def stem(name: str) -> str:
    """What is left of a name once the letters that pass for each other are made one."""
    plain = "".join(map(plain_letter, SEPARATORS.sub("", name.lower())))
    return CONFUSION.sub(lambda confused: CONFUSED[confused[0]], plain)


def imitated(host: str, stems: Collection[str]) -> str | None:
    """The stem that the host has in it, or has with one letter wrong."""
    if not (domain := registered_domain(host)):
        return None
    labels = host.removesuffix(domain) + domain.partition(".")[0]
    whole = stem(labels)
    words = {*map(stem, SEPARATORS.split(labels)), *map(stem, labels.split("."))}
    for name in stems:
        if name in words or (len(name) >= SHORTEST_WITHIN and name in whole):
            return name
        if len(name) >= SHORTEST_MISSPELT and any(_is_near(name, word) for word in words):
            return name
    return None


def _is_near(name: str, word: str) -> bool:
    return DamerauLevenshtein.distance(name, word, score_cutoff=1) <= 1
