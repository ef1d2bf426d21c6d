"""A page's elements in a flat list, with what each holds: the ground that learning works on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from sentinel.extract.conventions import HEADINGS, UNREAD_TAGS, Role, roles

# Elements nested deeper count as plain parts of their ancestor, which bounds every climb.
MAX_DEPTH = 120
TAG_ROLES = {
    "blockquote": Role.QUOTE,
    "time": Role.DATE,
    "nav": Role.FURNITURE,
    **dict.fromkeys(HEADINGS, Role.TITLE),
}
LEFT_OUT = UNREAD_TAGS | {"br", "hr", "img", "input", "link", "picture"}
MENU_TAGS = frozenset({"nav", "ul"})
# An empty element with only these attributes tells nothing.
LOOKS = frozenset({"class", "style", "role", "aria-hidden", "aria-label", "align", "width"})
CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


@dataclass(slots=True, eq=False)
class Block:
    """An element. Its descendants are the blocks from `index + 1` up to `end`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Block | None"
    index: int
    depth: int
    # Its place among its parent's elements, from 1.
    position: int
    role: int = 0
    # The link that it is, or is in.
    link: "Block | None" = None
    end: int = 0
    children: int = 0
    # The text directly in it.
    text: str = ""
    # The length of all the text in it, and of the part that is in links.
    size: int = 0
    link_size: int = 0
    # Filled in when first needed.
    names: tuple[str, ...] | None = None
    selectors: Sequence[str] = ()

    def ancestors(self) -> Iterator["Block"]:
        box = self.parent
        while box:
            yield box
            box = box.parent

    @property
    def is_numbered(self) -> bool:
        """Whether it has an ID of the kind that a post has."""
        ids = (value for name, value in self.attributes.items() if name.endswith(("id", "name")))
        return any(value and value[-1].isdigit() for value in ids)

    @property
    def own_role(self) -> int:
        """Its role, with those of the boxes that only wrap it."""
        role, box = self.role, self.parent
        while box and box.size == self.size:
            role, box = role | box.role, box.parent
        return role

    def holds(self, other: "Block") -> bool:
        return self.index <= other.index < self.end


def text_size(text: str) -> int:
    """A length that is fair across scripts: a Chinese character says as much as two letters."""
    return len(text) if text.isascii() or not CJK.search(text) else 2 * len(text)


def outline(body: LexborNode) -> list[Block]:
    """The blocks of a page's body, in document order, without icons, spacers and the like."""
    block = Block(body, "body", {}, None, 0, 0, 1)
    blocks = [block]
    stack = [body.iter(include_text=True, skip_empty=True)]
    pieces: list[list[str]] = [[]]
    while True:
        for node in stack[-1]:
            tag = node.tag
            if tag == "-text":
                pieces[-1].append(node.text_content or "")
            elif tag and tag != "-comment":
                block.children += 1
                if tag in LEFT_OUT:
                    continue
                parent, attributes = block, node.attributes
                block = Block(
                    node, tag, attributes, parent, len(blocks), len(stack), parent.children
                )
                block.link = block if tag == "a" and "href" in attributes else parent.link
                blocks.append(block)
                pieces.append([])
                if tag in MENU_TAGS and _is_menu(block):
                    block.size = block.link_size = len(" ".join(node.text().split()))
                    stack.append(iter(()))
                elif block.depth < MAX_DEPTH:
                    stack.append(node.iter(include_text=True, skip_empty=True))
                else:
                    pieces[-1].append(node.text())
                    stack.append(iter(()))
                break
        else:
            stack.pop()
            block.end = len(blocks)
            if own := pieces.pop():
                block.text = " ".join(" ".join(own).split())
                block.size += text_size(block.text)
            if block.parent is None:
                return blocks
            if block.size or block is not blocks[-1] or not LOOKS.issuperset(block.attributes):
                block.role = roles(block.attributes) | TAG_ROLES.get(block.tag, 0)
                block.parent.size += block.size
                if block.link:
                    block.link_size = block.size
                block.parent.link_size += block.link_size
            else:
                blocks.pop()
            block = block.parent


def _is_menu(block: Block) -> bool:
    """Menus are a third of many pages, and nothing in them is needed."""
    is_furniture = block.tag == "nav" or roles(block.attributes) & Role.FURNITURE
    return bool(is_furniture) and not block.node.css_first("h1, article, time, table")
