"""Turns markup into text, with quotes, signatures, notices and hidden text kept apart."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import (
    BLOCK_TAGS,
    BOX_LABEL,
    EDITED,
    IN_REPLY_TO,
    MAX_LABEL,
    RULES,
    SIGNATURE_RULE,
    UNREAD_TAGS,
    Role,
    hides,
    is_attribution,
    roles,
)
from sentinel.extract.html.styles import is_ruled_out
from sentinel.extract.html.typed_quotes import split_typed_quotes
from sentinel.text.dates import find_date

# With a post's other fields, and at four bytes a character, this stays far below MongoDB's 16 MB.
MAX_TEXT = 500_000
MAX_ASIDE = 100_000
MAX_LINKS = 500
MAX_SMALL = 60
# Deeper quotes are read as plain text of the quote around them.
MAX_QUOTE_DEPTH = 8
# What a quote button types above a Markdown quote: a name, a verb, and perhaps the post's number.
QUOTE_BUTTON_LINE = re.compile(r"\S+(?: [A-Z]\S*)? (?:a )?\w+(?: \w+ #\S+)? ?[:：]")
IMAGE_SIZE = re.compile(r"\d ?[×x] ?\d{1,5}(?: [\d.,]{1,7} ?\w{1,5})?\)?$|\d ?[KM]i?B\)?$")
LEFT_OUT = Role.NOTICE | Role.CONTROL


@dataclass(slots=True)
class Prose:
    lines: list[str] = field(default_factory=list)
    quotes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    hrefs: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)[:MAX_TEXT]


def one_line(node: LexborNode, separator: str = "") -> str:
    return " ".join(node.text(separator=separator).split())


def plain_text(root: LexborNode, skip: Container[int] = ()) -> str:
    """All the text of an element, a line for each block. `skip` holds `mem_id`s to leave out."""
    return _Reader(skip, depth=MAX_QUOTE_DEPTH).read(root).text


def read_post_body(
    root: LexborNode,
    skip: Container[int],
    last: LexborNode | None = None,
    hidden_names: frozenset[str] = frozenset(),
) -> Prose:
    """What an author wrote, apart from what the forum or other people did.

    With `last`, the body goes on from `root` up to that sibling. `hidden_names` are the selectors
    that the page's style rules hide.
    """
    prose = _Reader(skip, 0, hidden_names).read(root, last)
    lines = prose.lines = [line for line in prose.lines if not _is_edit_notice(line)]
    for index in range(max(1, len(lines) - 8), len(lines) - 1):
        rest = lines[index + 1 :]
        # Authors use two dashes as a divider too, so only a few words below them are a signature.
        if (lines[index].startswith(SIGNATURE_RULE) and not lines[index].strip("_")) or (
            lines[index] == "--" and sum(map(len, rest)) < MAX_LABEL
        ):
            prose.signatures.append("\n".join(rest))
            del lines[index:]
            break
    prose.lines, typed = split_typed_quotes(lines, root)
    prose.quotes += filter(None, map(_quote_text, typed))
    return prose


def signature_after(body: LexborNode) -> str | None:
    """The text of a box without a name that follows the body and opens with a rule."""
    for node in islice(_run(body), 1, 8):
        if node.is_element_node and node.text(deep=False, strip=True).startswith(RULES):
            return plain_text(node).lstrip("_-\n")
    return None


def _run(first: LexborNode, last: LexborNode | None = None) -> Iterator[LexborNode]:
    """A node and the siblings after it."""
    node: LexborNode | None = first
    while node is not None:
        yield node
        node = None if last and node.mem_id == last.mem_id else node.next


def _is_edit_notice(line: str) -> bool:
    return len(line) < MAX_LABEL and bool(EDITED.match(line) and find_date(line))


def _is_notice(node: LexborNode, tag: str, role: int) -> bool:
    if role & LEFT_OUT:
        return _short_text(node) is not None
    if role & Role.BOILERPLATE and tag in BLOCK_TAGS:
        return _is_row_of_links(node)
    if tag in BLOCK_TAGS and _is_box_label(node):
        return True
    if "status" in (node.attrs.get("class") or ""):
        return find_date(_short_text(node) or "") is not None
    # An edit notice in bold, with its reason on the next line.
    first = next(node.iter(include_text=True, skip_empty=True), None) if tag == "span" else None
    return bool(first and first.tag == "strong" and _is_edit_notice(_short_text(first) or ""))


def _is_box_label(node: LexborNode) -> bool:
    """Whether it is the "Code:" or "Spoiler:" that the theme puts on such a box."""
    is_on_box = _has_role(node, Role.CODE | Role.SPOILER)
    return is_on_box and bool(BOX_LABEL.fullmatch(_short_text(node) or ""))


def _is_row_of_links(node: LexborNode) -> bool:
    text = _short_text(node)
    links = "".join(link.text() for link in node.css("a")) if text else ""
    return bool(links) and "".join(links.split()) == "".join((text or "").split())


def _points_to_parent(node: LexborNode) -> bool:
    """Whether it is the theme's "In reply to Ann", which is a link or has a class and a link."""
    is_themes = node.tag == "a" or "class" in node.attrs
    return bool(is_themes and IN_REPLY_TO.fullmatch(_short_text(node) or "") and _first_link(node))


def _first_link(node: LexborNode) -> str | None:
    """The address of a link near an element's start."""
    links = (part for part in islice(node.traverse(), MAX_SMALL) if part.tag == "a")
    return next(filter(None, (link.attrs.get("href") for link in links)), None)


def _is_image_caption(link: LexborNode) -> bool:
    """Whether a link around an image says only the file's name and size."""
    return bool(IMAGE_SIZE.search(_short_text(link) or "") and link.css_first("img"))


class _Reader:
    def __init__(
        self, skip: Container[int], depth: int, hidden_names: frozenset[str] = frozenset()
    ) -> None:
        self.skip = skip
        self.hidden_names = hidden_names
        self.depth = depth
        self.prose = Prose()
        self.pieces: list[str] = []

    def read(self, root: LexborNode, last: LexborNode | None = None) -> Prose:
        # Each entry: the children still to read, and whether their parent ends a line.
        stack = [(_run(root, last) if last else root.iter(include_text=True), True)]
        preformatted_at = 1 if root.tag == "pre" else 0
        while stack:
            for node in stack[-1][0]:
                tag = node.tag
                if tag == "-text":
                    self._add_text(node.text_content or "", bool(preformatted_at))
                    continue
                if tag is None or tag in UNREAD_TAGS or node.mem_id in self.skip:
                    continue
                is_block = tag in BLOCK_TAGS
                if is_block:
                    self._end_line()
                if node.first_child is None or self._set_aside(node, tag):
                    continue
                stack.append((node.iter(include_text=True), is_block))
                if tag == "pre" and not preformatted_at:
                    preformatted_at = len(stack)
                break
            else:
                if preformatted_at == len(stack):
                    preformatted_at = 0
                if stack.pop()[1]:
                    self._end_line()
        return self.prose

    def _add_text(self, text: str, preformatted: bool) -> None:
        if preformatted:
            *whole_lines, text = text.split("\n")
            for line in whole_lines:
                self.pieces.append(line)
                self._end_line()
        self.pieces.append(text)

    def _end_line(self) -> None:
        if self.pieces:
            if line := " ".join("".join(self.pieces).split()):
                self.prose.lines.append(line)
            self.pieces.clear()

    def _set_aside(self, node: LexborNode, tag: str) -> bool:
        """File an element that is not the author's running text, and say whether it was one."""
        if self.depth >= MAX_QUOTE_DEPTH:
            return False
        attributes = node.attributes
        role = roles(attributes)
        if tag == "blockquote" or (role & Role.QUOTE and tag in BLOCK_TAGS):
            self._add_quote(node)
        elif role & Role.PREVIEW and tag in BLOCK_TAGS and (link := _first_link(node)):
            self._add_preview(node, link)
        elif role & Role.ATTACHMENT or _is_notice(node, tag, role) or self._is_reply_label(node):
            pass
        elif role & Role.SIGNATURE:
            self.prose.signatures.append(plain_text(node))
        elif self._is_hidden(tag, attributes) and not _has_role(node, Role.SPOILER):
            self.prose.hidden.append(plain_text(node))
        elif not self.depth and tag in ("div", "table", "fieldset") and _is_labelled_quote(node):
            self._add_quote(node)
        else:
            if tag == "a" and (href := attributes.get("href")):
                self.prose.hrefs.append(href)
                return _is_image_caption(node)
            if tag == "cite" and self.depth:
                self._add_attribution(node)
                return True
            return False
        return True

    def _is_reply_label(self, node: LexborNode) -> bool:
        return not (self.depth or self.prose.lines) and _points_to_parent(node)

    def _is_hidden(self, tag: str, attributes: dict[str, str | None]) -> bool:
        """A block that a rule hides is mostly a fold, which a click opens."""
        if hides(attributes.get("style")):
            return True
        names, get = self.hidden_names, attributes.get
        return (
            bool(names)
            and tag not in BLOCK_TAGS
            and is_ruled_out(names, tag, get("class"), get("id"))
        )

    def _add_attribution(self, node: LexborNode) -> None:
        self._end_line()
        self.pieces.append(node.text())
        self._end_line()

    def _add_preview(self, node: LexborNode, link: str) -> None:
        """The author typed an address, and the words shown for it are the other site's."""
        self._end_line()
        self.prose.hrefs.append(link)
        if words := plain_text(node):
            (self.prose.lines if self.depth else self.prose.quotes).append(words)

    def _add_quote(self, node: LexborNode) -> None:
        self._end_line()
        lines = self.prose.lines
        inner = _Reader(self.skip, self.depth + 1, self.hidden_names).read(node)
        if self.depth:
            lines += inner.lines
            return
        # Some themes put "X wrote:" before the quote. An author's own "he said:" follows no rule.
        before = node.prev
        while before is not None and before.is_empty_text_node:
            before = before.prev
        is_label = before is not None and before.tag not in ("-text", "br")
        if before is not None and before.tag == "p":
            is_marked = "class" in before.attrs or before.css_first("a, b, strong") is not None
            is_label = is_marked or bool(lines and QUOTE_BUTTON_LINE.fullmatch(lines[-1]))
        introduces = bool(lines) and is_attribution(lines[-1])
        label = [lines.pop()] if introduces and (is_label or _is_mail_heading(lines[-1])) else []
        if quote := _quote_text(label + inner.lines):
            self.prose.quotes.append(quote)


def _is_mail_heading(line: str) -> bool:
    """A mail program's "On 3 May at 9:00, Ann wrote:" has a time of day."""
    written = find_date(line)
    return bool(written and written.clock and line.endswith(":"))


def _quote_text(lines: list[str]) -> str:
    return "\n".join(filter(None, map(_without_date, lines)))


def _without_date(line: str) -> str:
    """An attribution with a date would change as "yesterday" turns into a day."""
    if not (is_attribution(line) and find_date(line)):
        return line
    named = line.partition(":")[0] + ":"
    return named if " " in named and is_attribution(named) and not find_date(named) else ""


def _is_labelled_quote(node: LexborNode) -> bool:
    """Older themes mark a quote only by a box that opens with a label such as "Quote:"."""
    label: LexborNode | None = node
    for _ in range(3):
        children = label.iter(include_text=True, skip_empty=True) if label else iter(())
        label, following = next(children, None), next(children, None)
        if label is not None and following is not None:
            if label.tag in ("b", "strong") and following.tag == "br":
                return "class" in node.attrs and is_attribution(_short_text(label) or "")
            is_box = label.tag in ("div", "tr", "legend") and following.tag in BLOCK_TAGS
            return is_box and _is_short_label(label)
    return False


def _short_text(node: LexborNode) -> str | None:
    """The text of a small element. A large one gives None without being read to its end."""
    parts = list(islice(node.traverse(include_text=True), MAX_SMALL))
    text = " ".join("".join(part.text_content or "" for part in parts).split())
    return text if len(parts) < MAX_SMALL and len(text) < 2 * MAX_LABEL else None


def _is_short_label(node: LexborNode) -> bool:
    text = _short_text(node) or ""
    return is_attribution(text) and (text.endswith((":", "：")) or " " not in text)


def _has_role(node: LexborNode, role: int) -> bool:
    """Whether an element or its parent has one of these roles."""
    return any(roles(part.attributes) & role for part in (node, node.parent) if part)
