"""A page's elements in a flat list, with what each holds: the ground that learning works on."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import HEADINGS, UNREAD_TAGS, Role, roles
from sentinel.text.width import text_size

# Elements nested deeper count as plain parts of their ancestor, which bounds every climb.
MAX_DEPTH = 120
TAG_ROLES = {
    "blockquote": Role.QUOTE,
    "time": Role.DATE,
    "nav": Role.BOILERPLATE,
    **dict.fromkeys(HEADINGS, Role.TITLE),
}
LEFT_OUT = UNREAD_TAGS | {"br", "hr", "img", "input", "link", "picture"}
MENU_TAGS = frozenset({"nav", "ul"})
# An empty element with only these attributes tells nothing.
LOOKS = frozenset({"class", "style", "role", "aria-hidden", "aria-label", "align", "width"})


class Block(Struct, eq=False, gc=False):
    """An element. Its descendants are the blocks from `index + 1` up to `end`.

    Blocks refer only to their parents, so that a page is freed without the garbage collector.
    """

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: Block | None
    index: int
    depth: int
    # Its place among its parent's elements, from 1.
    position: int
    # The address of the link that it is, or is in.
    href: str = ""
    role: int = 0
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

    def ancestors(self) -> Iterator[Block]:
        box = self.parent
        while box:
            yield box
            box = box.parent

    @property
    def is_link(self) -> bool:
        return self.tag == "a" and bool(self.href)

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

    def holds(self, other: Block) -> bool:
        return self.index <= other.index < self.end


def outline(body: LexborNode) -> list[Block]:
    """The blocks of a page's body, in document order, without icons, spacers and the like."""
    blocks = [Block(body, "body", {}, None, 0, 0, 1)]
    _fill(blocks[0], blocks)
    blocks[0].end = len(blocks)
    return blocks


def _fill(box: Block, blocks: list[Block]) -> None:
    """Add the blocks inside a box, and sum them up in it."""
    own: list[str] = []
    depth, children = box.depth + 1, 0
    for node in box.node.iter(include_text=True, skip_empty=True):
        tag = node.tag
        if tag == "-text":
            own.append(node.text_content or "")
            continue
        if not tag or tag == "-comment":
            continue
        children += 1
        if tag in LEFT_OUT:
            continue
        attributes = node.attributes
        href = (tag == "a" and attributes.get("href")) or box.href
        block = Block(node, tag, attributes, box, len(blocks), depth, children, href)
        blocks.append(block)
        if tag in MENU_TAGS and _is_menu(block):
            block.size = block.link_size = len(" ".join(node.text().split()))
        elif depth < MAX_DEPTH:
            _fill(block, blocks)
        else:
            _add_text(block, node.text())
        if block.size or block is not blocks[-1] or not LOOKS.issuperset(attributes):
            block.end = len(blocks)
            block.role = (roles(attributes, tag) if attributes else 0) | TAG_ROLES.get(tag, 0)
            box.size += block.size
            if href:
                block.link_size = block.size
            box.link_size += block.link_size
        else:
            blocks.pop()
    box.children = children
    if own:
        _add_text(box, " ".join(own))


def _add_text(block: Block, text: str) -> None:
    block.text = " ".join(text.split())
    block.size += text_size(block.text)


def _is_menu(block: Block) -> bool:
    """Menus are a third of many pages, and nothing in them is needed."""
    is_furniture = block.tag == "nav" or roles(block.attributes) & Role.BOILERPLATE
    return bool(is_furniture) and not block.node.css_first("h1, article, time, table")
