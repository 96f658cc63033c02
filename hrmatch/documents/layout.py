"""Put a page's positioned text into reading order: columns in turn, tables row by row."""

import re
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

_DATE = re.compile(r"\b(?:19|20)\d\d\b")
_WORD = re.compile(r"[^\W\d_]{2,}")
_BULLET = re.compile(r"[•●○◦▪■‣–*-]")
_FEWEST_LINES = 2
_MOST_GUTTERS = 20
_MOST_SPLITS = 6


class Span(Struct, frozen=True):
    """A stretch of one printed line. `top` is less than `bottom`; `order` is its turn in drawing."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    order: int

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def reading_order(spans: list[Span]) -> list[str]:
    return [_line(row) for block in _blocks(spans, _MOST_SPLITS) for row in _with_dates_raised(list(_rows(block)))]


def _blocks(spans: list[Span], splits: int) -> Iterator[list[Span]]:
    """Cut at the gutter with the most text beside it, and again within each of the four pieces."""
    spans = sorted(spans, key=lambda span: span.middle)
    for gutter, start, stop in _gutters(spans) if splits else ():
        left = [span for span in spans[start:stop] if span.left < gutter]
        right = [span for span in spans[start:stop] if span.left >= gutter]
        if _are_columns(left, right, share=(stop - start) / len(spans)):
            end = len(left) - len(_drawn_below(left, right))
            for piece in (spans[:start], left[:end], right, left[end:] + spans[stop:]):
                yield from _blocks(piece, splits - 1)
            return
    yield spans


def _gutters(spans: list[Span]) -> list[tuple[float, int, int]]:
    """Each x at which several lines start, with each run of spans that does not cross it; longest first.

    A run may also start where drawing goes back up the page, to begin another column.
    """
    tolerance = median(span.height for span in spans) / 2 if spans else 0
    first_end = min((span.right for span in spans), default=0)
    lefts = sorted(span.left for span in spans if span.left > first_end)
    support = {left: bisect(lefts, left + tolerance) - bisect_left(lefts, left) for left in lefts}
    drawn = sorted(spans, key=lambda span: span.order)
    returns = [b for a, b in pairwise(drawn) if b.bottom < a.middle and b.left > a.right]
    middles = [span.middle for span in spans]
    found = set()
    for edge in sorted(support, key=lambda left: -support[left])[:_MOST_GUTTERS]:
        gutter = edge - tolerance / 2
        crossing = [index for index, span in enumerate(spans) if span.left < gutter < span.right]
        tops = [bisect(middles, span.top) for span in returns if abs(span.left - edge) <= tolerance]
        for before, stop in pairwise([-1, *crossing, len(spans)]):
            starts = [before + 1, *(top for top in tops if top > before)]
            found |= {(gutter, start, stop) for start in starts if stop - start >= 2 * _FEWEST_LINES}
    return sorted(found, key=lambda run: (run[1] - run[2], run[0]))


def _are_columns(left: list[Span], right: list[Span], share: float) -> bool:
    """Whether two sides are separate texts, rather than the dates, labels or levels of each other's rows."""
    if min(len(left), len(right)) < _FEWEST_LINES or any(map(_are_dates_or_grades, (left, right))):
        return False
    if min(left[-1].bottom, right[-1].bottom) <= max(left[0].top, right[0].top):
        return False
    if _switches(left[: len(left) - len(_drawn_below(left, right))], right) <= 1 + min(len(left), len(right)) // 5:
        return True
    return share > 0.6 and not _annotates(left, right) and not _annotates(right, left)


def _switches(left: list[Span], right: list[Span]) -> int:
    """How often drawing goes from one side to the other."""
    drawn = sorted([(span.order, 0) for span in left] + [(span.order, 1) for span in right])
    return sum(a[1] != b[1] for a, b in pairwise(drawn))


def _drawn_below(left: list[Span], right: list[Span]) -> list[Span]:
    """What follows a grid of cells, and only seems to continue its left column."""
    last, bottom = max(span.order for span in right), max(span.bottom for span in right)
    below = [span for span in left if span.order > last]
    return below if _switches(left, right) == 2 and all(span.middle > bottom for span in below) else []


def _are_dates_or_grades(side: list[Span]) -> bool:
    dates = sum(bool(_DATE.search(span.text)) and _is_mostly_date(span.text) for span in side)
    return dates >= 0.3 * len(side) or median(len(span.text) for span in side) <= 3


def _is_mostly_date(text: str) -> bool:
    """A month may precede each year and a word may follow the last: "Baker 2018-2022" is more than that."""
    words, years = len(_WORD.findall(text)), len(_DATE.findall(text))
    return words <= 3 and not (words == 1 and years == 2 and text[0].isalpha())


def _annotates(side: list[Span], other: list[Span]) -> bool:
    """Whether a side drawn row by row is flush right, sparse, or made of labels."""
    height = median(span.height for span in side)
    lefts, rights = (Counter(round(3 * getattr(span, edge) / height) for span in side) for edge in ("left", "right"))
    if max(rights.values()) > max(*lefts.values(), len(side) / 2):
        return True
    beside = sum(side[0].top <= span.middle <= side[-1].bottom for span in other)
    labels = sum(span.text.endswith(":") for span in side)
    return len(side) < beside / 2 or labels >= len(side) / 2


def _rows(spans: list[Span]) -> Iterator[list[Span]]:
    row: list[Span] = []
    for span in spans:
        if row and span.middle - row[0].middle > min(span.height, row[0].height) / 2:
            yield row
            row = []
        row.append(span)
    if row:
        yield row


def _with_dates_raised(rows: list[list[Span]]) -> list[list[Span]]:
    """A period in the margin beside a first bullet belongs to the line above, as does the note beneath it."""
    rows = [sorted(row, key=lambda span: span.left) for row in rows]
    for above, row, below in zip(rows, rows[1:], [*rows[2:], []], strict=False):
        date = row[-1]
        is_first_bullet = _BULLET.match(row[0].text) and not _BULLET.match(above[0].text)
        is_dated = len(row) > 1 and _DATE.search(date.text) and _is_mostly_date(date.text)
        if is_first_bullet and is_dated and not any(_DATE.search(span.text) for span in above):
            has_note = len(below) > 1 and abs(below[-1].right - date.right) < date.height / 3
            for span in (row.pop(), below.pop()) if has_note else (row.pop(),):
                above.append(
                    replace(span, left=above[-1].right + 2 * span.height, right=above[-1].right + 3 * span.height)
                )
    return rows


def _line(row: list[Span]) -> str:
    pieces = [row[0].text]
    for before, span in pairwise(row):
        if span.text != before.text or span.left >= before.right:
            pieces += ["\t" if span.left - before.right > span.height else " ", span.text]
    return "".join(pieces)
