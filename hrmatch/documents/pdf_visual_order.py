"""The glyphs of a page with right-to-left text, each line from left to right.

PDFium reverses some of such a page's words and not others, misplaces its spaces, and gives some glyphs only their
ink for a box.
"""

import ctypes
import math
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct

# In font sizes.
_ASCENT, _DESCENT = 0.9, 0.25
_OFF_THE_LINE = 0.5
_WORD_GAP = 0.14


class Glyph(Struct):
    index: int
    character: str
    origin: float
    baseline: float
    size: float
    left: float
    right: float
    after_space: bool = False

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.origin, self.baseline + _ASCENT * self.size, self.right, self.baseline - _DESCENT * self.size


def visual_glyphs(text_page: pdfium.PdfTextPage, text: str) -> list[Glyph]:
    """The inked glyphs but vowel marks. `text` has a character for each of the page's glyphs."""
    lines: list[list[list[Glyph]]] = []
    last = None
    for glyph in _glyphs(text_page, text):
        if last is None or abs(glyph.baseline - last.baseline) > _OFF_THE_LINE * glyph.size:
            lines.append([[glyph]])
        elif glyph.origin == last.origin:
            lines[-1][-1].append(glyph)
        else:
            lines[-1].append([glyph])
        last = glyph
    return [glyph for line in lines for glyph in _line(line) if not "\u064b" <= glyph.character <= "\u0652"]


def _glyphs(text_page: pdfium.PdfTextPage, text: str) -> Iterator[Glyph]:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for index, character in enumerate(text):
        if character > " " and not character.isspace():
            raw.FPDFText_GetMatrix(text_page, index, matrix)
            raw.FPDFText_GetCharOrigin(text_page, index, x, y)
            size = raw.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.c, matrix.d)
            left, _, right, _ = text_page.get_charbox(index, loose=True)
            yield Glyph(index, character, x.value, y.value, size, left, right)


def _line(ligatures: list[list[Glyph]]) -> Iterator[Glyph]:
    ligatures = sorted(map(_from_the_left, ligatures), key=lambda ligature: ligature[0].origin)
    for before, after in pairwise(ligatures):
        gap = (after[0].origin - before[-1].right) / max(after[0].size, 0.01)
        after[0].after_space = gap > _WORD_GAP
        for glyph in () if after[0].after_space else before:
            glyph.right = after[0].origin
    return (glyph for ligature in ligatures for glyph in ligature)


def _from_the_left(ligature: list[Glyph]) -> list[Glyph]:
    """The letters of one glyph come in either order, unless each has its own part of the box."""
    if len(ligature) > 1 and all(abs(a.left - b.left) < a.size / 10 for a, b in pairwise(ligature)):
        is_logical = "".join(glyph.character for glyph in ligature) in _ligatures()
        ligature = ligature[::-1] if is_logical else ligature
    else:
        ligature = sorted(ligature, key=lambda glyph: glyph.left)
    right = max(glyph.right for glyph in ligature)
    for glyph in ligature:
        glyph.right = right
    return ligature


@cache
def _ligatures() -> set[str]:
    """The letters of Unicode's Arabic ligatures, in reading order."""
    return {unicodedata.normalize("NFKC", chr(code)) for code in (*range(0xFC00, 0xFDFC), *range(0xFEF5, 0xFEFD))}
