"""What can be seen in pixels: text and QR codes. For the decoder's process."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from math import atan2, cos, dist, sin
from typing import Any, NamedTuple

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from rapidocr import RapidOCR

MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
QR_CODES = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
DETECTION_SIDE = 960
# Below this, what is recognised is mostly texture.
LEAST_CONFIDENCE = 0.6
# If most of a picture's text is less sure, it is tried upside down.
HIGH_CONFIDENCE = 0.9


class Box(NamedTuple):
    """A run of text, placed as if the picture were straight."""

    y: float
    x: float
    height: float
    text: str
    confidence: float


def warm_up() -> None:
    """Load the models, so that a broken installation is not blamed on a file."""
    picture = Image.new("RGB", (200, 60), "white")
    ImageDraw.Draw(picture).text((10, 10), "Sentinel", "black", font_size=32)
    if not read_lines(picture):
        raise RuntimeError("a test picture was not read")


def read_lines(picture: Image.Image) -> list[str]:
    """From the top. Words that stand side by side, as a label and its handle do, are one line."""
    boxes = _boxes(picture)
    if 2 * _legible(boxes) < sum(len(box.text) for box in boxes):
        boxes = max(boxes, _boxes(picture.rotate(180)), key=_legible)
    rows: list[list[Box]] = []
    for box in sorted(box for box in boxes if box.confidence >= LEAST_CONFIDENCE):
        if rows and box.y - rows[-1][0].y < min(box.height, rows[-1][0].height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [" ".join(box.text for box in sorted(row, key=lambda box: box.x)) for row in rows]


def read_codes(picture: Image.Image) -> list[str]:
    for rendition in _renditions(picture.convert("L")):
        if codes := zxingcpp.read_barcodes(rendition, QR_CODES):
            return [code.text for code in codes]
    return []


@cache
def _engine() -> Any:
    # Given the models' paths, the library looks for nothing on the web.
    paths = {
        f"{step}.model_path": str(files("rapidocr") / "models" / MODELS[step]) for step in MODELS
    }
    return RapidOCR(
        params={
            **paths,
            "Global.log_level": "critical",
            "Global.text_score": 0.0,
            # It turns some upright lines on their heads, handles above all.
            "Global.use_cls": False,
            "Det.limit_type": "max",
            "Det.limit_side_len": DETECTION_SIDE,
            # Each line of a batch is padded to the longest.
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def _boxes(picture: Image.Image) -> list[Box]:
    result = _engine()(picture)
    if not getattr(result, "txts", None):
        return []
    # Each box's corners run clockwise from its top left.
    run, rise = (result.boxes[:, 1] - result.boxes[:, 0]).sum(axis=0)
    tilt = atan2(rise, run)
    straighten = np.array([[cos(tilt), -sin(tilt)], [sin(tilt), cos(tilt)]])
    boxes = []
    for corners, text, confidence in zip(result.boxes, result.txts, result.scores, strict=True):
        x, y = corners.mean(axis=0) @ straighten
        boxes.append(Box(y, x, dist(corners[0], corners[3]), text.strip(), confidence))
    return boxes


def _legible(boxes: list[Box]) -> int:
    return sum(len(box.text) for box in boxes if box.confidence >= HIGH_CONFIDENCE)


def _renditions(grey: Image.Image) -> Iterator[Image.Image]:
    """A code may be small, faint or speckled."""
    yield grey
    stretched = ImageOps.autocontrast(grey, cutoff=1)
    if max(grey.size) <= 2 * DETECTION_SIDE:
        stretched = ImageOps.scale(stretched, 2)
        yield stretched
    yield stretched.filter(ImageFilter.GaussianBlur(1.5))
