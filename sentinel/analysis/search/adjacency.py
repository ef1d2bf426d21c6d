"""Whether a text has a translated phrase, whose words another language may order differently."""

import re

from sentinel.analysis.search.query import Term
from sentinel.text.searchable import UNSPACED

# What grammar puts between two words: "of the", 的 or の.
BETWEEN = re.compile(rf"(?:(?:of|for|to|in|on|the|an?|s) ?){{1,2}}|[{UNSPACED}]")
LONGEST_BETWEEN = len(" for the ")


def side_by_side(terms: list[Term], folded: str) -> bool:
    places = sorted(
        (found.start(), -len(needle), index)
        for index, term in enumerate(terms)
        for needle in term.needles
        for found in re.finditer(f"(?={re.escape(needle)})", folded)
    )
    for first, (end, _, _) in enumerate(places):
        missing = set(range(len(terms)))
        for position in range(first, len(places)):
            start, negated_length, index = places[position]
            if start > end + LONGEST_BETWEEN:
                break
            # Two words' needles share the space between them.
            is_next = start + (folded[start] == " ") >= end
            gap = folded[end:start].strip()
            if index in missing and is_next and (not gap or BETWEEN.fullmatch(gap)):
                missing.remove(index)
                end = start - negated_length
                if not missing:
                    return True
    return False
