"""Reads a file of any kind, known by its bytes and not by its name. For the decoder's process."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

import pypdfium2
from lxml import etree
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from sentinel.errors import InputError
from sentinel.input_files import decode
from sentinel.model.media import Reading
from sentinel.services.media import limits
from sentinel.services.media.hashing import picture_hash
from sentinel.services.media.recognition import read_codes, read_lines

# Pillow knows many more, and hands some to other programs.
PICTURE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
FRAMES = 3
LONGEST_SIDE = 2000
# A picture this many times as tall as it is wide is read a screenful at a time.
TALL = 2.5
SCREENFUL = 1200
OVERLAP = 100
# A page with pictures and less text than this may be a scan.
FEW_CHARACTERS = 200
PAGE_SIDE = 1600
LONGEST_CODE = 4000

OFFICE_TEXT = re.compile(
    r"word/(?:document|header\d*|footer\d*|footnotes|comments)\.xml|xl/sharedStrings\.xml"
    r"|xl/worksheets/sheet\d+\.xml|ppt/slides/slide\d+\.xml|content\.xml"
)
OFFICE_PICTURE = re.compile(
    r"(?:\w+/media|Pictures)/.+\.(?:jpe?g|png|gif|bmp|webp|tiff?)", re.IGNORECASE
)
LINE_TAGS = frozenset({"p", "h", "si", "row", "br", "line-break"})
SPACE_TAGS = frozenset({"c", "tab", "s"})
UNREAD = {
    b"\xd0\xcf\x11\xe0": "it is an encrypted office file, or one from before 2007",
    b"{\\rtf": "it is an RTF file",
}
MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff)[^\0-\x08]{0,4000}[\0-\x08]")

Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS
warnings.simplefilter("error", Image.DecompressionBombWarning)


def read_file(body: bytes) -> Reading:
    """What was read before a limit or a fault is kept, and the reading says why it ends."""
    reader = _FileReader()
    try:
        reader.read(body)
    except InputError as error:
        reader.problem = str(error)
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        reader.problem = f"it has more than {limits.MAX_PIXELS:,} pixels"
    except MemoryError:
        reader.problem = f"reading it takes more than {limits.MAX_MEMORY >> 30} GB of memory"
    except Exception as error:  # noqa: BLE001
        reader.problem = f"it is damaged: {str(error) or type(error).__name__}"[:300]
    return Reading(
        text=_storable("\n".join(reader.lines)[: limits.MAX_CHARACTERS]),
        codes=[_storable(code[:LONGEST_CODE]) for code in reader.codes][: limits.MAX_CODES],
        picture_hash=reader.picture_hash,
        problem=reader.problem and _storable(reader.problem),
    )


class _FileReader:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.codes: dict[str, None] = {}
        self.picture_hash: str | None = None
        self.problem: str | None = None
        self._characters = 0
        self._views = 0

    def read(self, body: bytes) -> None:
        if b"%PDF-" in body[:1024]:
            self._read_pdf(body)
        elif body.startswith(b"PK\x03\x04"):
            self._read_office(ZipFile(BytesIO(body)))
        elif picture := _opened(body):
            self._read_picture(picture)
        elif reason := next((why for mark, why in UNREAD.items() if body.startswith(mark)), None):
            raise InputError(reason)
        elif MARKUP.match(body):
            raise InputError("it is a web page or a drawing in SVG")
        elif not body or BINARY.match(body):
            raise InputError("it is no picture, PDF, office file or text")
        else:
            self._add(decode(body, "it"))

    def _read_picture(self, picture: Image.Image) -> None:
        picture.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        last = getattr(picture, "n_frames", 1) - 1
        for number in sorted({last * step // (FRAMES - 1) for step in range(FRAMES)}):
            picture.seek(number)
            frame = _opaque(ImageOps.exif_transpose(picture))
            self.picture_hash = self.picture_hash or picture_hash(frame)
            self._look_at(frame)

    def _read_pdf(self, body: bytes) -> None:
        with pypdfium2.PdfDocument(body) as document:
            for number in range(min(len(document), limits.MAX_PAGES)):
                page = document[number]
                text = page.get_textpage().get_text_range()
                self._add(text)
                pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                is_scan = not text.strip() or (len(text) < FEW_CHARACTERS and next(pictures, None))
                if is_scan or number < limits.MAX_VIEWS:
                    view = page.render(PAGE_SIDE / max(page.get_size())).to_pil()
                    self._look_at(view.convert("RGB"), for_text=bool(is_scan))
                page.close()
            if len(document) > limits.MAX_PAGES:
                raise InputError(f"only its first {limits.MAX_PAGES} pages were read")

    def _read_office(self, archive: ZipFile) -> None:
        """Word, Excel and PowerPoint since 2007, and OpenDocument."""
        names = sorted(archive.namelist(), key=lambda name: (len(name), name))
        texts, pictures = (list(filter(x.fullmatch, names)) for x in (OFFICE_TEXT, OFFICE_PICTURE))
        if not texts:
            raise InputError("it is an archive")
        size = sum(archive.getinfo(name).file_size for name in texts + pictures)
        if size > limits.MAX_UNPACKED_BYTES:
            raise InputError(f"it unpacks to more than {limits.MAX_UNPACKED_BYTES >> 20} MB")
        for name in texts:
            self._add("".join(_xml_text(archive.read(name))))
        for name in pictures:
            if picture := _opened(archive.read(name)):
                self._look_at(_opaque(picture))

    def _look_at(self, picture: Image.Image, *, for_text: bool = True) -> None:
        self.codes |= dict.fromkeys(read_codes(picture))
        for view in _screenfuls(picture) if for_text else ():
            self._views += 1
            if self._views > limits.MAX_VIEWS:
                self.problem = f"only its first {limits.MAX_VIEWS} pictures or screenfuls were read"
                return
            known = set(self.lines)
            self._add("\n".join(line for line in read_lines(view) if line not in known))

    def _add(self, text: str) -> None:
        for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
            self.lines.append(line)
            self._characters += len(line) + 1
            if self._characters > limits.MAX_CHARACTERS:
                raise InputError(f"only its first {limits.MAX_CHARACTERS:,} characters were read")


def _opened(body: bytes) -> Image.Image | None:
    try:
        return Image.open(BytesIO(body), formats=PICTURE_FORMATS)
    except UnidentifiedImageError:
        return None


def _opaque(picture: Image.Image) -> Image.Image:
    """On a ground against which its writing shows."""
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    visible = picture.getchannel("A")
    is_light = visible.getbbox() and ImageStat.Stat(picture.convert("L"), visible).mean[0] > 160
    ground = Image.new("RGB", picture.size, "black" if is_light else "white")
    ground.paste(picture, mask=visible)
    return ground


def _screenfuls(picture: Image.Image) -> Iterator[Image.Image]:
    width, height = picture.size
    step = max(SCREENFUL, width) if height > TALL * width else height
    for top in range(0, max(1, height - OVERLAP), step):
        view = picture.crop((0, top, width, min(height, top + step + OVERLAP)))
        view.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        yield view


def _xml_text(source: bytes) -> Iterator[str]:
    root = etree.fromstring(source, etree.XMLParser(resolve_entities=False))
    for event, node in etree.iterwalk(root, ("start", "end"), tag=etree.Element):
        tag = node.tag.rpartition("}")[2]
        if event == "end":
            yield "\n" if tag in LINE_TAGS else " " if tag in SPACE_TAGS else ""
            yield node.tail or ""
        # A cell of this type holds only the number of a shared string.
        elif not (tag == "v" and node.getparent().get("t") == "s"):
            yield node.text or ""


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()
