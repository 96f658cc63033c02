"""Scans and photographs, through the `ocr` extra. Its models come with the package."""

import io
import os
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hrmatch.documents import allowance, limits
from hrmatch.documents.layout import Span, reading_order
from hrmatch.documents.results import Part
from hrmatch.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

REMEDY = "install OCR with `pip install 'hrmatch[ocr]'`, or ask for a copy that has text"
WARNING = "read by OCR, which makes mistakes; check the text"


def available() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    allowance.make_room_for_model(limits.OCR_BYTES)
    from rapidocr import RapidOCR

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": 1}
    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, **threads})


def recognise(image: "Image") -> list[str]:
    """The image's lines in reading order."""
    allowance.allow(limits.OCR_SECONDS)
    result = _engine()(image.convert("RGB"))
    allowance.allow(limits.PARSE_SECONDS)
    spans = []
    for order, text in enumerate(result.txts or ()):
        (left, top), (right, bottom) = result.boxes[order].min(axis=0), result.boxes[order].max(axis=0)
        spans.append(Span(text, float(left), float(top), float(right), float(bottom), order))
    return reading_order(spans)


def read_image(data: bytes) -> Part:
    if not available():
        raise InputError(f"an image can only be read by OCR; {REMEDY}")
    from PIL import Image, ImageOps, ImageSequence

    lines: list[str] = []
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "BMP", "WEBP")) as image:
            if getattr(image, "n_frames", 1) > limits.OCR_PAGES:
                raise InputError(f"OCR reads at most {limits.OCR_PAGES} pages; split the file")
            for frame in ImageSequence.Iterator(image):
                if frame.width * frame.height > limits.IMAGE_PIXELS:
                    raise InputError(f"the image is over the limit of {limits.IMAGE_PIXELS:,} pixels; shrink it")
                lines += recognise(ImageOps.exif_transpose(frame))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError("the image is damaged or too large for OCR; save it again as PNG or JPEG") from error
    if not lines:
        raise InputError("OCR found no text in the image; scan it upright at 200 dpi or more")
    return Part({"text": "\n".join(lines)}, data, warnings=(WARNING,))
