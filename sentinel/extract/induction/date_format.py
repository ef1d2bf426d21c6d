"""Reads from a forum's pages in which order it writes day, month and year."""

from collections import Counter
from collections.abc import Sequence

from sentinel.extract.induction.survey import SamplePage
from sentinel.text.dates import WrittenDate, find_date
from sentinel.text.width import CJK

MAX_LABEL = 50


def day_comes_first(dates: Sequence[WrittenDate], pages: Sequence[SamplePage]) -> bool | None:
    """The order that the posts' dates prove; else other dates, such as of joining; else custom."""
    if all(written.day_first is None for written in dates):
        return None
    labels = (b.text for page in pages for b in page.doc.blocks if 5 < len(b.text) < MAX_LABEL)
    for evidence in (dates, filter(None, map(find_date, labels))):
        proven = Counter(written.day_first for written in evidence if not written.ambiguous)
        if proven[True] != proven[False]:
            return proven[True] > proven[False]
    root = pages[0].doc.tree.root
    language = ((root.attrs.get("lang") if root else None) or "").lower()
    has_no_custom = language in ("", "en", "en-us") or language.startswith(("zh", "ja", "ko"))
    return None if has_no_custom else True


def year_comes_first(dates: Sequence[WrittenDate], pages: Sequence[SamplePage]) -> bool:
    """Whether years of two figures stand first, as they do in Chinese, Japanese and Korean."""
    is_east_asian = 2 * sum(bool(CJK.search(page.doc.title or "")) for page in pages) > len(pages)
    return is_east_asian and any(written.short_year for written in dates)
