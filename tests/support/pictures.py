"""Pictures and documents with known words in them."""

import re
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.support.needs import needs


@dataclass(frozen=True)
class Style:
    latin: str = "DejaVuSans.ttf"
    cjk: str = "NotoSansCJK-Regular.ttc"
    size: int = 28
    ink: str = "black"
    # A colour, or None for something like a photograph.
    ground: str | None = "white"
    outline: str | None = None
    tilt: float = 0
    noise: float = 0
    blur: float = 0
    # Of the JPEG; None makes a PNG.
    quality: int | None = None


PLAIN = Style()
SANS_BOLD, SERIF, SERIF_BOLD = (
    f"Noto{face}.ttc" for face in ("SansCJK-Bold", "SerifCJK-Regular", "SerifCJK-Bold")
)
STYLES = [
    PLAIN,
    Style("DejaVuSans-Bold.ttf", SANS_BOLD, 34, "yellow", "firebrick", quality=70),
    Style("DejaVuSerif.ttf", SERIF, 24, "navy", "ivory", tilt=4, noise=8, quality=50),
    Style("DejaVuSansMono.ttf", size=20, ink="lime", ground="black", noise=5, quality=60),
    Style("DejaVuSans-Bold.ttf", SANS_BOLD, 32, "white", None, "black", -7, quality=65),
    Style("DejaVuSans-Oblique.ttf", size=26, ink="gray", tilt=-3, blur=0.8, quality=35),
    Style("DejaVuSansCondensed.ttf", size=18, ground="pink", tilt=10, noise=14, quality=45),
    Style("DejaVuSerif.ttf", SERIF, 30, "white", "teal", tilt=-12, noise=10, quality=80),
]
# Nothing was adjusted to these.
HELD_BACK_STYLES = [
    Style("DejaVuSerif-BoldItalic.ttf", SERIF_BOLD, 28, "gold", None, "maroon", 6, 8, quality=40),
    Style(
        "DejaVuSansMono-Bold.ttf", SERIF_BOLD, 22, "purple", "skyblue", None, -16, 12, quality=30
    ),
    Style("DejaVuSerifCondensed.ttf", SERIF, 19, "orange", "indigo", None, 2, 6, 0.6, 55),
    Style("DejaVuSans-ExtraLight.ttf", size=36, ink="red", ground="wheat", tilt=14, quality=25),
]
WIDTH = 640
MARGIN = 30
WORD = re.compile(r"[!-~]+ ?|.")


def picture(text="", style=PLAIN, code=None, seed=0):
    """The file of a picture that shows the text, and a QR code below it."""
    random = Random(seed)
    font = _font(style.latin if text.isascii() else style.cjk, style.size)
    lines = "\n".join(_wrapped(text, font))
    stroke = {"stroke_width": 2, "stroke_fill": style.outline} if style.outline else {}
    bottom = MARGIN + round(1.5 * style.size) * (lines.count("\n") + 1)
    symbol = _symbol(code, random.randint(3, 5)) if code else None
    layer = Image.new("RGBA", (WIDTH, max(240, bottom + MARGIN + (symbol.height if code else 0))))
    for row, line in enumerate(lines.split("\n")):
        place = MARGIN, MARGIN + round(1.5 * style.size) * row
        ImageDraw.Draw(layer).text(place, line, style.ink, font, **stroke)
    if symbol:
        layer.paste(symbol, (random.randint(MARGIN, WIDTH - MARGIN - symbol.width), bottom))
    layer = layer.rotate(style.tilt, Image.Resampling.BICUBIC, expand=True)
    image = Image.new("RGB", layer.size, style.ground) if style.ground else scene(layer.size, seed)
    image.paste(layer, mask=layer)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(style.blur)), dtype=float)
    pixels += np.random.default_rng(seed).normal(0, style.noise, pixels.shape)
    return saved(Image.fromarray(pixels.clip(0, 255).astype("uint8")), style.quality)


def scene(size, seed):
    """Patches of colour with a few shapes on them."""
    random, (width, height) = Random(seed), size
    image = Image.frombytes("RGB", (6, 5), random.randbytes(90)).resize(size)
    draw = ImageDraw.Draw(image)
    for _ in range(12):
        x, y, side = random.randrange(width), random.randrange(height), random.randint(20, 150)
        shape = random.choice([draw.ellipse, draw.rectangle, draw.line])
        shape((x, y, x + side, y + random.randint(20, 150)), tuple(random.randbytes(3)))
    return image


def saved(image, quality=None, **options):
    file = BytesIO()
    image.save(file, **{"format": "JPEG" if quality else "PNG", "quality": quality} | options)
    return file.getvalue()


def pdf(*pages):
    """A page for each line of ASCII text. A reader rebuilds the table of offsets."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        stream = f"BT /F 9 Tf 20 100 Td ({text}) Tj ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            f"<<{page}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _symbol(code, scale):
    barcode = zxingcpp.create_barcode(code, zxingcpp.BarcodeFormat.QRCode)
    return Image.fromarray(np.asarray(barcode.to_image(scale=scale)))


def _wrapped(text, font):
    for paragraph in text.split("\n"):
        line = ""
        for word in WORD.findall(paragraph):
            if line and font.getlength(line + word) > WIDTH - 2 * MARGIN:
                yield line
                line = ""
            line += word
        yield line


@cache
def _font(name, size):
    found = next(Path("/usr/share/fonts").rglob(name), None)
    return ImageFont.truetype(needs(found, f"the font {name} is not installed"), size)
