"""A PDF page's visible text as positioned spans, with word gaps rebuilt from the glyphs' boxes.

PDFium drops a space that is drawn on its own and then guesses it back too rarely, gluing words.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from hrmatch.documents import limits
from hrmatch.documents.directions import RIGHT_TO_LEFT, read_from_the_right
from hrmatch.documents.layout import Span
from hrmatch.documents.pdf_visibility import Boxes, Flags, hidden_words
from hrmatch.documents.pdf_visual_order import visual_glyphs
from hrmatch.errors import InputError

# Distances are in line heights.
_WORD_GAP = 0.085
_SPAN_GAP = 1.2
_BACK_STEP = 1.5
_LINE_END_HYPHEN = 0xFFFE  # or 0x02, depending on the call; a soft one has only its ink for a box
_SOFT_HYPHEN = 0xAD
_OVERHANGING = (ord("f"), ord("j"))
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)

Indices = NDArray[np.intp]


def _untyped(function: Any, result: type, arguments: int) -> Callable[..., Any]:
    """The same C function taking plain addresses, which is several times cheaper to call."""
    prototype = ctypes.CFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * arguments)
    return prototype(ctypes.cast(function, ctypes.c_void_p).value or 0)


_UNICODE = _untyped(raw.FPDFText_GetUnicode, ctypes.c_uint, 0)
_BOX = _untyped(raw.FPDFText_GetLooseCharBox, ctypes.c_int, 1)
_FILL = _untyped(raw.FPDFText_GetFillColor, ctypes.c_int, 4)


def _fill(function: Callable[..., Any], handle: int, glyphs: Iterable[int], out: NDArray, fields: int) -> None:
    """Call the function for each glyph, with pointers into that glyph's row of `out`."""
    start, stop = out.ctypes.data, out.ctypes.data + out.nbytes
    pointers = [range(start + field * out.itemsize, stop, out.strides[0]) for field in range(fields)]
    deque(map(function, repeat(handle), glyphs, *pointers), maxlen=0)


def page_spans(page: pdfium.PdfPage) -> tuple[list[Span], list[str]]:
    """The visible spans in drawing order, and the hidden words."""
    with closing(page.get_textpage()) as text_page:
        handle = ctypes.cast(text_page.raw, ctypes.c_void_p).value or 0
        codes = _codes(text_page, handle)
        inked = np.flatnonzero((codes > 0x20) & (codes != 0xA0))
        if not len(inked):
            return [], []
        angle = raw.FPDFText_GetCharAngle(text_page, int(inked[len(inked) // 2]))
        if RIGHT_TO_LEFT.search(text := _decoded(codes)):
            glyphs = visual_glyphs(text_page, text.replace(chr(_LINE_END_HYPHEN), "-"))
            codes[codes == _LINE_END_HYPHEN] = ord("-")
            inked, spaced = np.array([own.index for own in glyphs]), np.array([own.after_space for own in glyphs])[1:]
            boxes = upright = np.array([own.box for own in glyphs], np.float32)
        else:
            boxes, spaced = _boxes(text_page, handle, codes, inked), np.diff(inked) > 1
            upright = _upright(boxes, angle)
        word_starts, span_starts = _breaks(upright, spaced)
        starts = np.flatnonzero(word_starts)
        colours = np.zeros((len(starts), 4), np.uint32)
        _fill(_FILL, handle, inked[starts].tolist(), colours, 4)
        unpainted = _unpainted(text_page, inked[starts], span_starts[starts])
    words = _decoded(np.insert(codes[inked], starts[1:], ord(" "))).split(" ")
    hidden = hidden_words(page, words, _enclose(boxes, starts), _enclose(upright, starts), colours, unpainted)
    spans = _spans(words, _enclose(upright, starts), np.cumsum(span_starts[starts]), np.flatnonzero(~hidden))
    return read_from_the_right(spans), [f"{words[index]} " for index in np.flatnonzero(hidden)]


def _codes(text_page: pdfium.PdfTextPage, handle: int) -> NDArray[np.uint32]:
    count = text_page.count_chars()
    if count > limits.TEXT_CHARACTERS:
        raise InputError(f"a page has more than the limit of {limits.TEXT_CHARACTERS:,} characters")
    units = np.zeros(2 * count + 1, np.uint16)
    written = raw.FPDFText_GetText(text_page, 0, count, units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    if written == count + 1:
        codes = units[:count].astype(np.uint32)
    else:
        codes = np.fromiter(map(_UNICODE, repeat(handle), range(count)), np.uint32, count)
    codes[codes == 0x02] = _LINE_END_HYPHEN
    return codes


def _boxes(text_page: pdfium.PdfTextPage, handle: int, codes: NDArray[np.uint32], inked: Indices) -> Boxes:
    """The box of each inked glyph. Hyphens that end a line are resolved in `codes` on the way."""
    boxes = np.zeros((len(inked), 4), np.float32)
    _fill(_BOX, handle, inked.tolist(), boxes, 1)
    shared = (boxes[1:] == boxes[:-1]).all(axis=1)
    in_ligature = np.append(shared, False) | np.append(False, shared)
    for index in np.flatnonzero(np.isin(codes[inked], _OVERHANGING) & ~in_ligature).tolist():
        _trim_overhang(text_page, int(inked[index]), int(codes[inked[index]]), boxes[index])
    for index in np.flatnonzero(codes[inked] == _LINE_END_HYPHEN).tolist():
        soft = boxes[index, _TOP] - boxes[index, _BOTTOM] < limits.SMALLEST_POINTS
        codes[inked[index]], boxes[index] = _SOFT_HYPHEN if soft else ord("-"), boxes[max(index - 1, 0)]
    return boxes


def _trim_overhang(text_page: pdfium.PdfTextPage, glyph: int, code: int, box: Boxes) -> None:
    """Narrow a box to the glyph's advance, since ink that reaches over a space would hide it."""
    matrix, width, x, y = raw.FS_MATRIX(), ctypes.c_float(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text_page.raw, glyph, matrix)
    raw.FPDFText_GetCharOrigin(text_page.raw, glyph, x, y)
    font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text_page.raw, glyph))
    raw.FPDFFont_GetGlyphWidth(font, code, raw.FPDFText_GetFontSize(text_page.raw, glyph), width)
    advance = width.value * matrix.a
    if not matrix.b and box[_LEFT] - 0.01 <= x.value < x.value + advance <= box[_RIGHT] + 0.01:
        box[_LEFT], box[_RIGHT] = x.value, x.value + advance


def _upright(boxes: Boxes, angle: float) -> Boxes:
    """The boxes turned by quarters until the text runs from left to right."""
    for _ in range(round(max(angle, 0) / (np.pi / 2)) % 4):
        left, top, right, bottom = boxes.T
        boxes = np.column_stack((-top, right, -bottom, left))
    return boxes


def _breaks(boxes: Boxes, spaced: Flags) -> tuple[Flags, Flags]:
    """Which glyphs start a word, and which start a span: a stretch of one line without a wide gap."""
    left, top, right, bottom = boxes.T
    heights = top - bottom
    height = np.maximum(np.maximum(heights[1:], heights[:-1]), 0.01)
    smaller = np.minimum(heights[1:], heights[:-1])
    gap = (left[1:] - right[:-1]) / height
    apart = np.maximum(gap, (left[:-1] - right[1:]) / height)
    overlap = np.minimum(top[1:], top[:-1]) - np.maximum(bottom[1:], bottom[:-1])
    new_span = (overlap < smaller / 2) | (gap > _SPAN_GAP) | (apart > _BACK_STEP)
    tracking = _tracking(gap, np.cumsum(new_span))
    spaced = spaced & ((tracking < _WORD_GAP / 2) | (gap > 1.5 * tracking))
    new_word = new_span | spaced | (gap > _WORD_GAP + tracking) | (smaller < height / 4)
    return np.append(True, new_word), np.append(True, new_span)


def _tracking(gap: Boxes, span: Indices) -> Boxes:
    """The letter spacing of each gap's span: its median gap, if the span is long enough to tell."""
    counts = np.bincount(span, minlength=1)
    if not len(gap):
        return gap
    medians = gap[np.lexsort((gap, span))][np.minimum(np.cumsum(counts) - (counts + 1) // 2, len(gap) - 1)]
    return np.where((counts >= 5) & (medians > 0), medians, 0)[span]


def _enclose(boxes: Boxes, starts: Indices) -> Boxes:
    low, high = np.minimum.reduceat(boxes, starts), np.maximum.reduceat(boxes, starts)
    return np.column_stack((low[:, _LEFT], high[:, _TOP], high[:, _RIGHT], low[:, _BOTTOM]))


def _decoded(codes: NDArray[np.uint32]) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _unpainted(text_page: pdfium.PdfTextPage, first_glyphs: Indices, starts_span: Flags) -> Flags:
    """Which words are in a span drawn in the invisible mode, as the text layer of a scan is."""
    modes = [
        raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, glyph))
        for glyph in first_glyphs[starts_span].tolist()
    ]
    return (np.array(modes) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)[np.cumsum(starts_span) - 1]


def _spans(words: list[str], boxes: Boxes, span_of_word: Indices, kept: Indices) -> list[Span]:
    if not len(kept):
        return []
    starts = np.flatnonzero(np.diff(span_of_word[kept], prepend=-1))
    shown = [words[index] for index in kept.tolist()]
    bounds = zip(starts.tolist(), [*starts[1:].tolist(), len(shown)], strict=True)
    frames = _enclose(boxes[kept], starts).tolist()
    return [
        Span(" ".join(shown[start:stop]), left, -top, right, -bottom, order)
        for order, ((start, stop), (left, top, right, bottom)) in enumerate(zip(bounds, frames, strict=True))
    ]
