"""Page numbers and running headers, which differ between two formats of one document."""

import re

from hrmatch.documents.fields import word_meaning

_LABELLED = re.compile(r"(?:[|•–-] )?\b([^\W\d]+)\.? ?(\d\d?)(?: ?(?:/|[^\W\d]+) ?\d\d?)?(?=\t|$)")
_BARE = re.compile(r"(?:^|\t)[-–]? ?(\d\d?)(?: ?(?:/|of) ?\d\d?)? ?[-–]?$")


def without_page_number(line: str, number: int | None = None) -> str:
    """A line of a margin without this page number, or without any.

    >>> without_page_number("Ada Holt | Page 2 of 3", 2), without_page_number("Level 2", 2)
    ('Ada Holt', 'Level 2')
    """

    def is_it(found: str) -> bool:
        return number in (None, int(found))

    line = _LABELLED.sub(lambda own: "" if word_meaning("page", own[1]) and is_it(own[2]) else own[0], line)
    return _BARE.sub(lambda own: "" if is_it(own[1]) else own[0], line).strip()


def without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Without page numbers, and with a first or last line that every page has given once."""
    pages = [list(lines) for lines in pages]
    for edge in (0, -1):
        for number, lines in enumerate(pages, 1):
            if lines:
                lines[edge] = without_page_number(lines[edge], number)
                if not lines[edge]:
                    del lines[edge]
        if len(pages) > 1 and all(len(lines) > 1 for lines in pages) and len({lines[edge] for lines in pages}) == 1:
            for lines in pages[:-1] if edge else pages[1:]:
                del lines[edge]
    return pages
