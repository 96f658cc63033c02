"""Which words of a PDF page a reader cannot see."""

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from hrmatch.documents import limits

Boxes = NDArray[np.float32]  # left, top, right, bottom
Flags = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

_PALE = 100  # a colour channel above this
_RENDER_SIDE = 1000
_NARROWEST_LETTER = 0.5  # points


def hidden_words(
    page: pdfium.PdfPage, words: list[str], boxes: Boxes, upright: Boxes, colours: NDArray, unpainted: Flags
) -> Flags:
    """Words that are tiny, off the page, or leave no mark where they stand."""
    left, bottom, right, top = page.get_bbox()
    hidden = upright[:, 1] - upright[:, 3] < limits.SMALLEST_POINTS
    hidden |= (boxes[:, 2] < left) | (boxes[:, 0] > right) | (boxes[:, 1] < bottom) | (boxes[:, 3] > top)
    letters = np.array([len(word) * word.rstrip(",.;").isalpha() for word in words])
    hidden |= (letters > 2) & (np.ptp(upright[:, ::2], axis=1) < _NARROWEST_LETTER * letters)
    # Other scripts may leave no mark only because this machine lacks their font.
    latin = np.array([word.isascii() and any(map(str.isalnum, word)) for word in words])
    doubtful = latin | unpainted | (colours[:, :3].max(axis=1) > _PALE) | (colours[:, 3] < _PALE)
    page.set_rotation(0)
    scale = _RENDER_SIDE / max(right - left, top - bottom)
    frames = ((boxes - (left, top, left, top)) * (scale, -scale, scale, -scale)).clip(0, _RENDER_SIDE)
    pixels = _rendered(page, scale)
    for index in np.flatnonzero(doubtful & ~hidden & ~_is_crossed_by_ink(pixels, frames)):
        hidden[index] = _is_blank(pixels, *frames[index])
    if (pictured := doubtful & ~hidden & _is_on_a_picture(page, boxes)).any():
        for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFTextObj_SetTextRenderMode(item, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        ink = np.abs(pixels.astype(np.int16) - _rendered(page, scale)).astype(np.uint8)
        for index in np.flatnonzero(pictured):
            hidden[index] = _is_blank(ink, *frames[index])
    return hidden


def _rendered(page: pdfium.PdfPage, scale: float) -> Pixels:
    return page.render(scale=scale, may_draw_forms=False).to_numpy()


def _is_crossed_by_ink(pixels: Pixels, frames: Boxes) -> Flags:
    """A quick look along the middle line of each box, which clears nearly every word."""
    rows = ((frames[:, 1] + frames[:, 3]) / 2).astype(int).clip(max=pixels.shape[0] - 1)
    columns = np.linspace(frames[:, 0], frames[:, 2], 32, axis=1).astype(int).clip(max=pixels.shape[1] - 1)
    return np.ptp(pixels[rows[:, None], columns, 1], axis=1) >= limits.LEAST_CONTRAST


def _is_blank(pixels: Pixels, left: float, top: float, right: float, bottom: float) -> bool:
    """Whether the middle of a word's box is of one colour. Neighbouring lines reach into its edges."""
    margin = (bottom - top) / 5
    patch = pixels[int(top + margin) : int(bottom - margin) + 1, int(left) : int(right) + 1]
    return bool(patch.size) and int(np.ptp(patch, axis=(0, 1)).max()) < limits.LEAST_CONTRAST


def pictures(page: pdfium.PdfPage) -> tuple[list[tuple[float, float, float, float]], bool]:
    """The bounds of the page's images, and whether they fill most of it, as a scan does."""
    images = [item.get_bounds() for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return images, area > page.get_width() * page.get_height() / 2


def _is_on_a_picture(page: pdfium.PdfPage, boxes: Boxes) -> Flags:
    """Under or over one. A scan does not count, since its own words lie unseen beneath it."""
    images, is_scan = pictures(page)
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    within = np.zeros(len(boxes), bool)
    for left, bottom, right, top in () if is_scan else images:
        within |= (left < x) & (x < right) & (bottom < y) & (y < top)
    return within
