"""Finding the next page of a thread or listing among a page's links."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from sentinel.model.layout import Paging
from sentinel.model.visit import Anchor
from sentinel.strategy.urls import is_action, is_alias, local_part, names_id, split_url
from sentinel.text.vocabulary import any_phrase

MARKERS = frozenset(
    """index offset page paged pageno pagenum pagina pg pn seite st start""".split()
)
NEXT = re.compile(rf"\W*{any_phrase('navigation.next')}\W*|[>›»→]", re.IGNORECASE)
OLDER = re.compile(rf"\W*{any_phrase('navigation.previous')}\W*", re.IGNORECASE)
END = re.compile(rf"\W*(?:{any_phrase('navigation.end')}|\d+)\W*", re.IGNORECASE)
MARKED_NUMBER = re.compile(r"([a-z]{0,12})([^a-z\d]?)(\d{1,18})")
LONGEST_PAGE = 500
MARKER_REACH = 20

Number = tuple[str, int]


@dataclass(slots=True, frozen=True)
class NextPage:
    url: str
    # None when the address does not count pages, as with a cursor.
    paging: Paging | None


def next_page(
    url: str,
    number: int,
    anchors: Iterable[Anchor],
    *,
    thread_id: str | None = None,
    learnt: Paging | None = None,
) -> NextPage | None:
    """The link from page `number`, which is at `url`, to the page after it."""
    own, is_plausible = _numbers(url), may_lead_on(number, learnt)
    best: tuple[int, NextPage] | None = None
    for anchor in anchors:
        plausible = "next" in anchor.rel or is_plausible(anchor.url, anchor.text)
        if not plausible or anchor.url == url or not is_kin(url, anchor.url, thread_id):
            continue
        added = _numbers(anchor.url) - own
        if learnt and any(_is_behind(value, number, learnt) for value in added):
            continue
        paging = _paging(added, number, learnt)
        if (evidence := _evidence(url, anchor, number, paging, learnt)) > (best[0] if best else 0):
            best = evidence, NextPage(anchor.url, paging)
    return best[1] if best else None


@lru_cache(maxsize=256)
def may_lead_on(number: int, learnt: Paging | None) -> Callable[[str, str], bool]:
    """A quick test of a link's address and text, which passes all that `next_page` could take."""
    label = str(number + 1)
    values = f"{label}|{learnt.value_after(number)}" if learnt else label
    markers = MARKERS | ({"/", learnt.marker} if learnt else {"/"})
    ending = re.compile(rf"(?:^|{'|'.join(map(re.escape, markers))})[^a-z\d]?0*$", re.IGNORECASE)
    counted = re.compile(rf"(?:{values})(?!\d)")

    def is_counted(href: str) -> bool:
        starts = (found.start() for found in counted.finditer(href))
        return any(ending.search(href, max(0, at - MARKER_REACH), at) for at in starts)

    return lambda href, text: bool(
        text.strip("[] ") == label or NEXT.fullmatch(text) or is_counted(href)
    )


def last_page(
    url: str, anchors: Iterable[Anchor], thread_id: str, paging: Paging
) -> tuple[int, str] | None:
    """The number and address of the furthest page that a thread's pager names."""
    own = _numbers(url)
    pages = (
        (value // paging.step + paging.from_zero, anchor.url)
        for anchor in anchors
        if not anchor.has_fragment and is_kin(url, anchor.url, thread_id)
        for marker, value in _numbers(anchor.url) - own
        if marker == paging.marker and value % paging.step == 0
    )
    return max(pages, key=lambda page: (page[0], -len(page[1])), default=None)


def older_page(url: str, anchors: Iterable[Anchor]) -> NextPage | None:
    """The link onward in a listing that opens on its last page and counts down."""
    for anchor in anchors:
        if OLDER.fullmatch(anchor.text) and anchor.url != url and is_kin(url, anchor.url):
            return NextPage(anchor.url, None)
    return None


def paging_between(url: str, number: int, following: str) -> Paging | None:
    """How the address of the page after page `number` counts, if it does."""
    added = _numbers(following) - _numbers(url)
    # Two more numbers may be a year and a month.
    return _paging(added, number, None) if added.total() == 1 else None


def is_pager_link(anchor: Anchor) -> bool:
    text = anchor.text
    return "next" in anchor.rel.split() or bool(
        NEXT.fullmatch(text) or OLDER.fullmatch(text) or END.fullmatch(text)
    )


def _evidence(
    url: str, anchor: Anchor, number: int, paging: Paging | None, learnt: Paging | None
) -> int:
    labelled = "next" in anchor.rel.split() or bool(NEXT.fullmatch(anchor.text))
    if paging is None:
        # "Next" alone could also lead to the next thread, by a parameter that says so.
        return int(labelled and "next" not in anchor.url.lower())
    if not labelled and OLDER.fullmatch(anchor.text):
        return 0  # On the last of three pages, "previous" leads to page 2 too.
    numbered = anchor.text.strip("[] ") == str(number + 1)
    added = split_url(anchor.url)[1].keys() - split_url(url)[1].keys() - {paging.marker}
    usual = paging.marker in MARKERS and not paging.from_zero
    known = (paging == learnt or usual) and not added
    if not (labelled or known) and (anchor.has_fragment or learnt not in {None, paging}):
        return 0  # A link to the second post may also be labelled "2".
    signs = labelled + numbered + known
    return 2 * signs + (signs > 0 and paging.step == 1)


def _is_behind(added: Number, number: int, learnt: Paging) -> bool:
    """In a thread, "older" may lead back."""
    return added[0] == learnt.marker and added[1] < learnt.value_after(number)


def _paging(added: Counter[Number], number: int, learnt: Paging | None) -> Paging | None:
    """The number that an address has gained, if it could stand for page `number` + 1."""
    fits = [
        Paging(marker, 1)
        if value == number + 1
        else Paging(marker, value // number, from_zero=True)
        for marker, value in added
        if value in {number, number + 1}
        or (value % number == 0 and 1 < value // number <= LONGEST_PAGE)
    ]
    return max(fits[::-1], key=lambda p: (p == learnt, p.marker in MARKERS), default=None)


def _numbers(url: str) -> Counter[Number]:
    return Counter(
        (word or separator, int(digits))
        for word, separator, digits in MARKED_NUMBER.findall(local_part(url).lower())
    )


def is_kin(url: str, other: str, thread_id: str | None = None) -> bool:
    """Whether `other` can be another page of the same thread or listing."""
    if thread_id and not names_id(other, thread_id):
        return False
    if not _path_words(url) <= _path_words(other) | MARKERS | {"html", "php"}:
        return False
    if not thread_id and (_numbers(url) - _numbers(other)).total() > 1:
        return False
    return not (is_action(other) and not is_action(url)) and not is_alias(other)


def _path_words(url: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", split_url(url)[0].lower()))
