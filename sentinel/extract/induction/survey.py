"""What a sample of pages shows before any template is known: prose, dates and names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from sentinel.extract.html.conventions import (
    AUTHOR_LABELS,
    EDITED,
    HEADINGS,
    NOT_POSTING_DATE,
    POST_BODY,
    RULES,
    SIGNATURE_RULE,
    Role,
    is_profile_link,
    roles,
)
from sentinel.extract.html.document import Document
from sentinel.extract.html.fields import MAX_NAME, has_date_attribute
from sentinel.extract.html.outline import Block
from sentinel.extract.induction.weights import WEIGHTS
from sentinel.text.dates import WrittenDate, find_date
from sentinel.text.width import text_size

MAX_DATE_LINE = 100
MAX_AROUND_DATE = 40
MAX_LABEL = 30
MAX_SUBJECT = 120
SENTENCE = 24
INLINE_LABELS = frozenset({"b", "em", "label", "span", "strong"})
LABELLED = re.compile(r"[^\d:：]{1,14}[:：]")
# "Posted: 3 May 2026 10:00" can go on with a subject or a list of buttons.
BYLINE = re.compile(rf"{LABELLED.pattern}.{{6,30}}\d:\d\d")
LINE_TAGS = frozenset({"div", "li", "p", "td"})
# Without an address, "From:" more often says where a member lives.
NAME_LINE = re.compile(
    rf"\s*(?:(?:{'|'.join(sorted(AUTHOR_LABELS))}|posted by) ?[:：]\s*\w|from:.+(?:@| at ))",
    re.IGNORECASE,
)
IMPRINTS = ("©", "Copyright", "Powered by")
LABEL_TAGS = frozenset({"-text", "b", "dt", "label", "span", "strong", "td", "th"})
# A text up to this length may be a mere label.
LABEL_SIZE = 12
PROSE = WEIGHTS.prose.add
INHERITED = Role.QUOTE | Role.SIGNATURE | Role.ATTACHMENT


@dataclass(slots=True, eq=False)
class SamplePage:
    doc: Document
    # For each block: how much unique prose it holds, less its boilerplate.
    prose: list[float] = field(default_factory=list)
    # For each block: whether it is in a quote, a signature, an attachment or a known post.
    aside: list[int] = field(default_factory=list)
    # The indexes, in order, of the blocks that look like a post's date or its author.
    dates: list[int] = field(default_factory=list)
    authors: list[int] = field(default_factory=list)
    # Likewise, of the blocks that read like something a member wrote.
    sentences: list[int] = field(default_factory=list)
    # Dates and authors together, including those of the posts that are taken.
    bylines: set[int] = field(default_factory=set)
    # The index of the heading that the page's title repeats. Posts come after it.
    heading: int = 0
    by_node: dict[int, Block] = field(default_factory=dict)
    selected: dict[str, list[Block]] = field(default_factory=dict)

    # The blocks of the posts found so far.
    taken: list[range] = field(default_factory=list)

    def take(self, start: int, end: int) -> None:
        """Set a post aside, so that other kinds of post can be sought in the rest."""
        self.taken.append(range(start, end))
        self.aside[start:end] = [Role.POST] * (end - start)
        for marks in (self.dates, self.authors):
            del marks[bisect_left(marks, start) : bisect_left(marks, end)]

    def free_blocks(self) -> list[Block]:
        """The blocks that could be a body. One around known posts needs words of its own."""
        blocks = self.doc.blocks
        around = {box for post in self.taken for box in blocks[post.start].ancestors()}
        free, resume = [], 0
        for block, aside in zip(blocks, self.aside, strict=True):
            if aside or block.index < resume:
                continue
            if block in around:
                if len(block.text) > LABEL_SIZE:
                    free.append(block)
            elif around and block.role & (Role.BOILERPLATE | POST_BODY) == Role.BOILERPLATE:
                # Once posts are known, a sidebar that holds none of them is only a sidebar.
                resume = block.end
            else:
                free.append(block)
        return free

    def select(self, selector: str) -> list[Block]:
        if selector not in self.selected:
            found = (self.by_node.get(node.mem_id) for node in self.doc.tree.css(selector))
            self.selected[selector] = list(dict.fromkeys(filter(None, found)))
        return self.selected[selector]


def any_between(marks: Sequence[int], start: int, end: int) -> bool:
    at = bisect_left(marks, start)
    return at < len(marks) and marks[at] < end


def survey(docs: Sequence[Document], *, indented: bool = False) -> list[SamplePage]:
    """Weigh each page's text. What recurs, on one page or across them, is the theme's.

    With `indented`, an outermost <blockquote> is taken for a body, as old themes use it.
    """
    seen = Counter((block.tag, block.text) for doc in docs for block in doc.blocks if block.text)
    return [_survey(doc, seen, indented) for doc in docs]


def _survey(doc: Document, seen: Counter[tuple[str, str]], indented: bool) -> SamplePage:
    blocks, title = doc.blocks, doc.title or ""
    page = SamplePage(doc, [0.0] * len(blocks), [0] * len(blocks))
    page.by_node = {block.node.mem_id: block for block in blocks}
    page.heading = _heading(blocks, title)
    label = ""
    for block in blocks:
        aside = page.aside[block.parent.index] if block.parent else 0
        if block.role & INHERITED or block.text.startswith(RULES):
            aside |= _aside(block, blocks, indented)
        page.aside[block.index] = aside
        if not (block.text or block.role & Role.DATE):
            continue
        if not aside and _is_date(block):
            page.dates.append(block.index)
            page.prose[block.index] = PROSE["byline"]
        elif not aside and block.text and (_is_author(block, label) or _is_name_line(block)):
            page.authors.append(block.index)
            page.prose[block.index] = PROSE["byline"]
        elif block.tag != "p" and _is_subject(block, title):
            page.prose[block.index] = PROSE["heading_or_notice"]
        elif block.text:
            feature, amount = _prose_feature(block, aside, seen[block.tag, block.text] > 1)
            page.prose[block.index] = PROSE[feature] * amount
            if page.prose[block.index] > SENTENCE and not (aside or block.href):
                page.sentences.append(block.index)
        label = block.text if block.tag in INLINE_LABELS else ""
    page.bylines = {*page.dates, *page.authors}
    for block in reversed(blocks):
        if block.parent:
            page.prose[block.parent.index] += page.prose[block.index]
    return page


def _heading(blocks: list[Block], title: str) -> int:
    headings = [block for block in blocks if block.tag in ("h1", "h2") and block.size]
    sizes = {
        heading.index: len(part.text)
        for heading in headings
        for part in sorted(blocks[heading.index : heading.end], key=lambda part: len(part.text))
        if len(part.text) > 3 and part.text in title
    }
    return max(sizes, key=sizes.__getitem__, default=0)


def _is_subject(block: Block, title: str) -> bool:
    subject = block.text.removeprefix("Re: ")
    return subject in title and text_size(subject) > LABEL_SIZE and not block.role & Role.BODY


def _aside(block: Block, blocks: list[Block], indented: bool) -> int:
    # Some themes call a post's byline its signature, or name a post after its attachment.
    if block.role & (Role.SIGNATURE | Role.ATTACHMENT):
        inner = reduce(or_, (part.role for part in blocks[block.index + 1 : block.end]), 0)
        if inner & Role.AUTHOR and inner & Role.DATE:
            return 0
    is_indent = block.tag == "blockquote" and not roles(block.attributes) & Role.QUOTE
    if is_indent and (block.role & Role.BODY or (indented and not _is_in_blockquote(block))):
        return 0
    may_be_ruled = block.text.startswith(SIGNATURE_RULE if block.position == 1 else RULES)
    if may_be_ruled and block.node.text().lstrip().startswith(RULES):
        return Role.SIGNATURE
    return block.role & INHERITED


def _is_in_blockquote(block: Block) -> bool:
    return any(box.tag == "blockquote" for box in block.ancestors())


def _prose_feature(block: Block, aside: int, recurs: bool) -> tuple[str, int]:
    """What a block's own text is, and how much of it there is."""
    size = text_size(block.text)
    if aside & Role.SIGNATURE:
        return "signature", 1
    if aside & Role.ATTACHMENT:
        return "attachment", 1
    if block.href and recurs and not aside:
        return "recurring_link", 1
    if aside or block.href:
        return "quoted_or_linked_characters", size
    # Some themes call the first post the subject.
    is_title = block.role & Role.TITLE and not (block.role & Role.BODY and size > MAX_SUBJECT)
    is_heading = is_title or (block.parent and block.parent.tag in HEADINGS)
    if is_heading or block.role & Role.NOTICE or EDITED.match(block.text):
        return "heading_or_notice", 1
    if recurs or block.text.startswith(IMPRINTS):
        return ("recurring_characters", size) if size > MAX_LABEL else ("recurring_label", 1)
    # A line such as "Posts: 12".
    if size < MAX_LABEL and not block.role & Role.BODY and LABELLED.match(block.text):
        return "labelled_value", 1
    has_words = block.tag == "p" or any(map(str.isalpha, block.text))
    return ("own_characters", size) if has_words else ("figures", 1)


def _is_date(block: Block) -> bool:
    if block.size > 2 * MAX_DATE_LINE:
        return False
    text = block.text
    is_byline = len(text) > MAX_AROUND_DATE and not block.role & Role.BODY and BYLINE.match(text)
    written = find_date(text) if is_byline or 1 < len(text) < MAX_DATE_LINE else None
    if written and len(text) - (written.end - written.start) > MAX_AROUND_DATE and not is_byline:
        return False
    if not (written or block.tag == "time" or has_date_attribute(block.attributes)):
        return False
    return not _is_other_date(block, written)


def _is_other_date(block: Block, written: WrittenDate | None) -> bool:
    """Whether a date is labelled as that of an edit, or of a member's joining or last visit."""
    label = block.text[: written.start] if written else ""
    if written and block.children and block.size - len(block.text) < MAX_LABEL:
        label = block.node.text().partition(block.text[written.start :][:4])[0][-MAX_LABEL:]
    if not any(map(str.isalpha, label)):
        label = label_before(block)
    return bool(block.role & Role.NOTICE or NOT_POSTING_DATE.search(label) or EDITED.match(label))


def label_before(block: Block) -> str:
    """The few words, if any, that stand just before an element."""
    before = (block.parent if block.parent and block.parent.size == block.size else block).node.prev
    while before is not None and before.is_empty_text_node:
        before = before.prev
    label = before.text().strip() if before is not None and before.tag in LABEL_TAGS else ""
    return label if len(label) < MAX_LABEL and not find_date(label) else ""


def _is_author(block: Block, label: str) -> bool:
    if block.size > MAX_NAME or block.text.startswith("@") or block.text.isdigit():
        return False
    if block.href and is_profile_link(block.href):
        return True
    if label.rstrip(" :：").lower() in AUTHOR_LABELS:
        return True
    first_word, _, name = block.text.partition(" ")
    if block.tag == "span" and first_word in AUTHOR_LABELS and name and name.count(" ") < 2:
        return True
    if block.tag in HEADINGS and _heads_a_post(block):
        return True
    role = block.own_role
    around = block.parent.role if block.parent and block.parent.size <= MAX_NAME else 0
    return bool((role | around) & Role.AUTHOR) and not role & (
        Role.PROFILE_DETAIL | Role.BOILERPLATE
    )


def _is_name_line(block: Block) -> bool:
    """Whether it is a line of a message's head, such as "Author: Ann"."""
    if block.size > MAX_NAME or block.children > 2 or block.tag not in LINE_TAGS:
        return False
    return bool(NAME_LINE.match(block.node.text() if block.children else block.text))


def _heads_a_post(heading: Block) -> bool:
    """Whether a word or two stand alone above what is called the body of a post."""
    box = heading.parent
    if not box or box.children != 2 or heading.href or heading.text.count(" ") > 2:
        return False
    *_, body = (node for node in box.node.iter() if node.is_element_node)
    return roles(body.attributes) & POST_BODY == POST_BODY
