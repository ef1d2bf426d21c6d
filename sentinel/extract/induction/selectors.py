"""The CSS selectors that could name an element and its like on other pages."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sentinel.extract.html.conventions import MAX_NAMES, PROFILE_LINK, Role, roles_of_name
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.weights import WEIGHTS

PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,60}")
STEM = re.compile(r"[A-Za-z_-]+(?=\d)")
# Classes that tell one post from its neighbour, not posts from other things.
STATE = re.compile(
    r"odd$|even$|^(?:alt|first|last|new|unread|online|offline)$|^(?:has|is|no)-", re.IGNORECASE
)
MEANINGFUL = Role.BODY | Role.POST | Role.AUTHOR | Role.DATE | Role.SIGNATURE
MAX_CLASSES = 3
MAX_PATH = 3


def selectors(block: Block) -> Sequence[str]:
    """Selectors that match the block, those likeliest to hold on other pages first."""
    if not block.selectors:
        names, tag = _names(block), _tag(block)
        found = list(names)
        if tag == "a" and (word := PROFILE_LINK.search(block.attributes.get("href") or "")):
            found.append(f'a[href*="{word[0]}"]')
        if parent := block.parent:
            path = _path(parent, MAX_PATH)
            found += [f"{path} > {name}" for name in names[:1]]
            place = f"{tag}:nth-child({block.position})"
            found += [f"{path} > {tag}", f"{path} > {place}"]
            # For rows whose classes alternate.
            if parent.parent:
                found.append(f"{_path(parent.parent, 1)} > {_tag(parent)} > {place}")
        block.selectors = list(dict.fromkeys(found)) or [tag]
    return block.selectors


def row_selectors(cell: Block) -> list[str]:
    """For a row without a name, which its place cannot tell from the rows of nested tables."""
    row = cell.parent
    if row is None or row.tag != "tr" or _names(row):
        return []
    return [f"tr:has(> {name})" for name in _names(cell)[:1]]


@lru_cache(maxsize=4096)
def steadiness(selector: str) -> float:
    """Near 1; highest for a selector that names the element, lowest for one that counts to it."""
    last = selector.rpartition(" ")[2]
    features = {
        "counts_position": selector.endswith(")"),
        "names_parent": last != selector,
        "ends_in_bare_tag": last != selector and last.isalnum(),
    }
    return WEIGHTS.selector.score(features)


def _path(block: Block, steps: int) -> str:
    if names := _names(block):
        return names[0]
    if steps and block.parent:
        return f"{_path(block.parent, steps - 1)} > {_tag(block)}"
    return _tag(block)


def _tag(block: Block) -> str:
    return block.tag if block.tag.isalnum() or PLAIN_NAME.fullmatch(block.tag) else "*"


def _names(block: Block) -> tuple[str, ...]:
    if block.names is None:
        block.names = _read_names(block)
    return block.names


def _read_names(block: Block) -> tuple[str, ...]:
    get = block.attributes.get
    stem = STEM.match(element_id := get("id") or "")
    return _name_selectors(
        _tag(block),
        (get("class") or "")[:MAX_NAMES],
        f"{stem[0]}0" if stem else element_id[:MAX_NAMES],
        (get("itemprop") or "")[:MAX_NAMES],
    )


@lru_cache(maxsize=8192)
def _name_selectors(tag: str, classes: str, element_id: str, itemprop: str) -> tuple[str, ...]:
    found = [f'{tag}[itemprop="{itemprop}"]'] if PLAIN_NAME.fullmatch(itemprop) else []
    names = [
        name for name in classes.split() if PLAIN_NAME.fullmatch(name) and not STATE.search(name)
    ]
    names.sort(key=lambda name: (name[-1].isdigit(), not roles_of_name(name) & MEANINGFUL))
    for name in names[:MAX_CLASSES]:
        # "row1" and "row2" alternate, and "post-123" names one post.
        if name[-1].isdigit() and (stem := STEM.match(name)) and len(stem[0]) > 2:
            found.append(f'{tag}[class*="{stem[0]}"]')
        found.append(f"{tag}.{name}")
    if stem := STEM.match(element_id):
        found.append(f'{tag}[id^="{stem[0]}"]')
    elif PLAIN_NAME.fullmatch(element_id):
        found.append(f"{tag}#{element_id}")
    if tag in ("article", "time") or "-" in tag:
        found.append(tag)
    return tuple(found)
