"""Right-to-left text, from the order in which it stands on a page to the order in which it is read."""

import re

from msgspec.structs import replace

from hrmatch.documents.layout import Span

_RIGHT = "\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
_LEFT = "A-Za-zÀ-ÖØ-öø-\u052f"
_LETTER = re.compile(f"([{_RIGHT}])|[{_LEFT}]")
_LEFT_RUN = rf"\d*+[{_LEFT}](?:[^{_RIGHT}]*[{_LEFT}\d])?[+#]*|\d+(?:[-.,:/٫٬]\d+)*"
_PIECE = re.compile(f"{_LEFT_RUN}|.", re.DOTALL)
_RIGHT_RUN = re.compile(f"[{_RIGHT}](?:[^{_LEFT}]*[{_RIGHT}])?")
_BRACKETED = re.compile(r"[()] ?([^()]*?) ?[()]")
_LONE_BRACKET = re.compile(r"(?<!\S)([()])(?=\w)|[()]")
_DATE = r"((?:\d\d?[/.]){0,2}(\d{4}))"
_PERIOD = re.compile(rf"(?<![\d/.]){_DATE}( ?[-–] ?){_DATE}(?!\d)")

RIGHT_TO_LEFT = re.compile(f"[{_RIGHT}]")


def read_from_the_right(spans: list[Span]) -> list[Span]:
    """The spans' text in reading order. A page that is mostly right-to-left is mirrored, so that it starts there."""
    if not any(RIGHT_TO_LEFT.search(span.text) for span in spans):
        return spans
    page = _directions("".join(span.text for span in spans))
    is_mirrored = 2 * sum(page) > len(page)
    spans = [replace(span, text=logical(span.text, is_mirrored)) for span in spans]
    return [replace(span, left=-span.right, right=-span.left) for span in spans] if is_mirrored else spans


def _directions(text: str) -> list[bool]:
    return [bool(letter) for letter in _LETTER.findall(text)]


def logical(visual: str, page_from_right: bool) -> str:
    """Undo the Unicode bidirectional algorithm, as far as it can be undone: it shows several texts alike.

    >>> logical("Excel 2016 يف ريبخ", True)
    'خبير في Excel 2016'
    """
    own = _directions(visual)
    if 2 * sum(own) > len(own) or (page_from_right and (not own or own[-1] or own[0])):
        return _reversed(visual)
    return _RIGHT_RUN.sub(lambda run: _reversed(run[0]), visual)


def _reversed(visual: str) -> str:
    """Files disagree on whether a bracket is mirrored and on which way a period runs, so sense settles both."""
    text = "".join(reversed(_PIECE.findall(visual)))
    if (text.count("(") + text.count(")")) % 2:
        text = _LONE_BRACKET.sub(lambda bracket: "(" if bracket[1] else ")", text)
    else:
        text = _BRACKETED.sub(r"(\1)", text)
    return _PERIOD.sub(lambda own: own[4] + own[3] + own[1] if int(own[2]) > int(own[5]) else own[0], text)
