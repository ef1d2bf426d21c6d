"""The features by which an element of a post is taken for its author's name or its date."""

import re
from itertools import islice
from math import log2

from sentinel.extract.html.conventions import AUTHOR_LABELS, Role, is_profile_link
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.records import PostRegion
from sentinel.extract.induction.survey import LABEL_SIZE, any_between, label_before
from sentinel.extract.induction.weights import WEIGHTS, Features
from sentinel.text.dates import WrittenDate

# An avatar's initial, a sentence, a subject, a counter, or a remark in brackets.
NO_NAME = re.compile(
    r"^.$| .* .* |[#:：]|^\(|^\[.*\]$|^\d[\d,.]*(?: \W?\w+|[^!-~]{1,2})$| by$|[Pp]rofil"
)
LABEL = re.compile(r"[^\W\d] ?[:：]$")


def author_features(
    record: PostRegion, block: Block, name: str, *, texts_before: int, in_every_post: bool
) -> Features:
    page = record.page
    label = label_before(block).lower()
    is_introduced = label.rstrip(" :：").rpartition(" ")[2] in AUTHOR_LABELS
    is_detail = not is_introduced and _is_detail(block, label)
    is_marked = is_introduced or any_between(page.authors, block.index, block.end)
    around = list(islice(block.ancestors(), 2))
    return {
        "marked_as_name": is_marked,
        "links_to_profile": is_profile_link(block.href),
        "in_author_microdata": any(box.attributes.get("itemprop") == "author" for box in around),
        "called_author": sum(bool(box.role & Role.AUTHOR) for box in (block, *around[:1])),
        "is_bold": block.tag in ("b", "strong"),
        "before_date": any_between(page.dates, block.end, block.end + 3),
        "is_profile_detail": is_detail or block.holds(record.body),
        "is_unlike_a_name": _is_unlike_a_name(block, name),
        "is_subject": not (is_marked or is_profile_link(block.href)) and _is_subject(record, block),
        "only_wraps_name": not (block.text or block.href),
        "same_in_every_post": in_every_post,
        "doublings_of_parts": log2(max(1, _count_parts(record, block))),
        "texts_before": min(texts_before, WEIGHTS.author.limits["most_texts_before"]),
    }


def date_features(record: PostRegion, block: Block, written: WrittenDate) -> Features:
    return {
        "has_time_of_day": written.clock is not None,
        "called_date": bool(block.role & Role.DATE),
        "characters": block.size,
        "overlaps_body": record.body.holds(block) or block.holds(record.body),
    }


def _is_detail(block: Block, label: str) -> bool:
    is_called_so = block.role & Role.DATE or block.own_role & Role.PROFILE_DETAIL
    is_name_link = block.href and block.own_role & Role.AUTHOR
    return bool(LABEL.search(label) or (is_called_so and not is_name_link))


def _is_subject(record: PostRegion, block: Block) -> bool:
    subject = block.text.removeprefix("Re: ")
    is_in_title = len(subject) > LABEL_SIZE and subject in (record.page.doc.title or "")
    return is_in_title or subject != block.text


def _is_unlike_a_name(block: Block, name: str) -> bool:
    is_label = block.tag == "th" or LABEL.search(block.text)
    return bool("#" in block.href[:-1] or is_label or NO_NAME.search(name))


def _count_parts(record: PostRegion, block: Block) -> int:
    """The pieces of text in a block, apart from dates."""
    page = record.page
    return sum(
        bool(part.text) and (part is block or not any_between(page.dates, part.index, part.end))
        for part in page.doc.blocks[block.index : block.end]
    )
