"""Lists the images and attachments that an author put into a post or a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import Role, roles
from sentinel.extract.html.document import Document
from sentinel.extract.html.unwrap import is_same_site, wrapped_address
from sentinel.model.media import Media, MediaKind
from sentinel.model.record import digest

MAX_MEDIA = 100
MAX_NAME = 300
MAX_BOXES = 1000
# A file that lies deeper than this within a post is not looked for.
MAX_DEPTH = 40
# Pixels. Nothing legible fits into a picture that the page shows no larger.
ICON_SIDE = 32

IMAGE_ENDINGS = "jpg jpeg png gif webp bmp tif tiff avif".split()
FILE_ENDINGS = (
    "pdf doc docx xls xlsx ppt pptx odt ods odp rtf txt csv zip rar 7z apk exe torrent".split()
)
IMAGE_NAME = re.compile(rf"\.(?:{'|'.join(IMAGE_ENDINGS)})$", re.IGNORECASE)
FILE_NAME = re.compile(rf"\.(?:{'|'.join(IMAGE_ENDINGS + FILE_ENDINGS)})$", re.IGNORECASE)
DOWNLOAD = re.compile(
    r"[/=?;](?:dl)?attach(?:ment)?s?(?:\.\w+\?|[/;&=]|-download)|/download/file\.", re.IGNORECASE
)
# These ask for another view of the same attachment.
VIEW = re.compile(r"[;&](?:image|mode=view|thumb(?:nail)?(?:=[a-z1]+)?)(?![^;&])")
# Quick to rule out; `_from_link` decides which of these links lead to a file.
FILE_HINT = re.compile(rf"attach|download|\.(?:{'|'.join(IMAGE_ENDINGS + FILE_ENDINGS)})")
ATTACHMENT_BOX = '[class*="ttach"], img[file]'
# A page that loads pictures late has a blank one in `src`.
SOURCES = "zoomfile file data-url data-original data-src data-lazy-src data-pagespeed-lazy-src src"

ORNAMENT = re.compile(r"smil|emoji|emoticon|avatar|(?<![a-z])(?:icon|badge|rank)", re.IGNORECASE)
SMILIES = r"(?:smil(?:ie|ey)s?|emojis?|emojione|emoticons?)"
ICON_ADDRESS = re.compile(rf"\b{SMILIES}/|//[\w-]*{SMILIES}\.|favicon|touch-icon", re.IGNORECASE)
THEME_FOLDER = re.compile(
    r"/(?:\w*avatars?|badges?|buttons|icons?|ranks?|skins?|styles?|templates?|themes?"
    r"|filetypes?|static/image|images/misc)/",
    re.IGNORECASE,
)
SMILIE_CODE = re.compile(r":[\w+-]+:|[:;=8][-o^]?[^\s\d]")
NO_NAME = re.compile(
    r"\W*(?:(?:attached |posted |user )?(?:image|img|photo|picture|thumbnail|attachment|bild)"
    r"|图片|圖片|画像|附件)?\W*",
    re.IGNORECASE,
)
SIGNING = re.compile(
    r"(?<=[?&;])(?:\w*sid|\w*sess\w*|expires?|sig\w*|token|auth_key|policy|x-[\w-]+|ex|is|hm)="
    r"[^&;]*[&;]?",
    re.IGNORECASE,
)
TOKEN = re.compile(r"(?<==)[\w%+/=-]{20,}")
FOREIGN = Role.QUOTE | Role.SIGNATURE


class MediaFinder:
    """Of one page. It lists up to one more than `MAX_MEDIA`, so that a cut can be told."""

    def __init__(self, doc: Document) -> None:
        self.doc = doc

    def in_post(
        self, rows: Sequence[LexborNode], body: LexborNode, skip: Container[int]
    ) -> list[Media]:
        """Beside the body, where avatars and badges are, only what looks attached counts.

        `skip` holds the `mem_id`s of the elements that are not the author's.
        """
        nodes = body.css("img")
        if self._attached:
            nodes += [node for row in rows for node in self._attached.get(row.mem_id, ())]
        if not nodes:
            return []
        nodes = list({node.mem_id: node for node in nodes}.values())
        roots = {body.mem_id, *(row.mem_id for row in rows)}
        return self._listed(node for node in nodes if _is_own(node, roots, skip, FOREIGN))

    def in_page(
        self, content: LexborNode, left_out: Container[int], furniture: Container[int]
    ) -> list[Media]:
        """The pictures of the main content, and the files that anything but furniture links to."""
        images = (node for node in content.css("img") if _is_own(node, {content.mem_id}, left_out))
        links = (node for node in self._likely_files() if _is_own(node, (), furniture))
        return self._listed([*links, *images])

    @cached_property
    def _attached(self) -> dict[int, list[LexborNode]]:
        """The page's likely attachments, under each element that holds them."""
        within = defaultdict(list)
        has_boxes = "ttach" in self.doc.html or " file=" in self.doc.html
        boxes = self.doc.tree.css(ATTACHMENT_BOX)[:MAX_BOXES] if has_boxes else []
        boxed = (node for box in boxes for node in box.css("a, img")[:MAX_MEDIA])
        for node in (*self._likely_files(), *boxed):
            for box in _ancestors(node):
                within[box.mem_id].append(node)
        return within

    def _likely_files(self) -> list[LexborNode]:
        links = self.doc.tree.tags("a")
        return [link for link in links if FILE_HINT.search((link.attrs.get("href") or "").lower())]

    def _listed(self, nodes: Iterable[LexborNode]) -> list[Media]:
        found: dict[str, Media] = {}
        for node in nodes:
            if media := self._from_image(node) if node.tag == "img" else self._from_link(node):
                known = found.setdefault(media.url, media)
                if media.has_file_name and known.name in {"", file_name(known.url)}:
                    known.name = media.name
                if len(found) > MAX_MEDIA:
                    break
        uses: Counter[str] = Counter()
        for media in found.values():
            # A named attachment is known by its name, as its address may be all token.
            address = SIGNING.sub("", media.url).rstrip("?&;")
            if DOWNLOAD.search(address) and TOKEN.search(address):
                address = TOKEN.sub("", address) + media.name
            uses[address] += 1
            media.key = digest(address, str(uses[address]))
        return list(found.values())

    def _from_image(self, node: LexborNode) -> Media | None:
        attributes = node.attributes
        sources = [attributes.get(name) for name in SOURCES.split()]
        sources += (attributes.get("srcset") or "").split()[:1]
        url = next(filter(None, map(self.doc.resolve, filter(None, sources))), None)
        if url is None or self._is_ornament(url, attributes):
            return None
        url = self._unproxied(url)
        # A thumbnail stands for the picture that it opens.
        link = node.parent
        whole = self._from_link(link) if link is not None and link.tag == "a" else None
        # On another host, a link that ends like a picture may lead to a page about it.
        if (
            whole
            and whole.kind == "image"
            and any(is_same_site(whole.url, near) for near in (url, self.doc.url))
        ):
            url = whole.url
        labels = (attributes.get("alt"), attributes.get("title"), file_name(url))
        return _media(url, "image", labels)

    def _from_link(self, node: LexborNode) -> Media | None:
        attributes = node.attributes
        url = self.doc.resolve(attributes.get("href") or "") if attributes.get("href") else None
        if url is None:
            return None
        url = self._unproxied(url)
        is_own = is_same_site(url, self.doc.url)
        image = node.css_first("img")
        shown = image.attributes if image else {}
        text = node.text().strip()
        labels = [attributes.get("download"), text, attributes.get("title"), shown.get("alt")]
        # A link's text may be its own address, with the middle left out.
        named = [one for one in labels if one and FILE_NAME.search(one) and "/" not in one]
        is_download = is_own and bool(DOWNLOAD.search(url))
        if not (is_download or FILE_NAME.search(file_name(url)) or (is_own and named)):
            return None
        is_icon = image is not None and self._is_ornament(shown.get("src") or "", shown)
        if is_icon and not text and not is_download and IMAGE_NAME.search(file_name(url)):
            return None
        name = [*named, file_name(url)][0]
        is_thumbnail = image is not None and not is_icon and not FILE_NAME.search(name)
        kind: MediaKind = "image" if is_thumbnail or IMAGE_NAME.search(name) else "attachment"
        return _media(url, kind, [name] if FILE_NAME.search(name) else [*labels, name])

    def _unproxied(self, url: str) -> str:
        return (is_same_site(url, self.doc.url) and wrapped_address(url)) or url

    def _is_ornament(self, source: str, attributes: dict[str, str | None]) -> bool:
        """The forum writes a picture's markup, but anyone can choose a folder on his own host."""
        if ORNAMENT.search(f"{attributes.get('class')} {' '.join(attributes)}"):
            return True
        sides = [(attributes.get(name) or "")[:5] for name in ("width", "height")]
        if longest := [int(side) for side in sides if side.isdecimal()]:
            if max(longest) <= ICON_SIDE:
                return True
            if min(longest) > 4 * ICON_SIDE and not is_same_site(source, self.doc.url):
                return False
        if SMILIE_CODE.fullmatch(attributes.get("alt") or "") or ICON_ADDRESS.search(source):
            return True
        url = self.doc.resolve(source) if THEME_FOLDER.search(f"/{source}") else None
        return url is not None and is_same_site(url, self.doc.url)


def _media(url: str, kind: MediaKind, labels: Iterable[str | None]) -> Media:
    names = (" ".join(label[: 2 * MAX_NAME].split()) for label in labels if label)
    name = next((name for name in names if not NO_NAME.fullmatch(name)), "")
    url = VIEW.sub("", url) if DOWNLOAD.search(url) else url
    return Media(key="", url=url, kind=kind, name=name[:MAX_NAME])


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])


def _is_own(
    node: LexborNode, roots: Container[int], skip: Container[int], foreign: int = 0
) -> bool:
    """Whether no quote, signature or skipped element lies between it and the nearest root."""
    return not any(
        box.mem_id in skip
        or (foreign and (box.tag == "blockquote" or roles(box.attributes) & foreign))
        for box in takewhile(lambda box: box.mem_id not in roots, _ancestors(node))
    )


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    def climb(box: LexborNode | None) -> Iterator[LexborNode]:
        while box is not None and box.is_element_node:
            yield box
            box = box.parent

    return islice(climb(node.parent), MAX_DEPTH)
