"""Text that runs from right to left, alone or mixed with text that does not."""

import re

from markupsafe import Markup, escape

_RIGHT = "\u05d0-\u05ea\u0620-\u06ff\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc"
_FIRST_LETTER = re.compile(rf"([{_RIGHT}])|[^\W\d_]")
_LEFT_RUN = re.compile(r"(\.?[A-Za-zÀ-ž](?:[A-Za-zÀ-ž0-9+#./&' -]*[A-Za-zÀ-ž0-9+#])?)")
_RIGHT_RUN = re.compile(rf"([{_RIGHT}](?:[{_RIGHT}0-9 /-]*[{_RIGHT}])?)")


def direction_of(text: str) -> str:
    """That of the first letter: "rtl" or "ltr"."""
    first = _FIRST_LETTER.search(text)
    return "rtl" if first and first[1] else "ltr"


def main_direction(text: str) -> str:
    """That of most letters."""
    letters = _FIRST_LETTER.findall(text)
    return "rtl" if 2 * sum(map(bool, letters)) > len(letters) else "ltr"


def isolated(text: str) -> Markup:
    """The text as HTML, with each run in the other direction kept to itself, so that "C++" never shows as "++C"."""
    parts = (_LEFT_RUN if direction_of(text) == "rtl" else _RIGHT_RUN).split(text)
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(part) if n % 2 else escape(part) for n, part in enumerate(parts)
    )
