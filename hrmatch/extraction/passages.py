"""Cutting a text into lines, sections and passages."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hrmatch.encoding.words import stems
from hrmatch.extraction.dates import opens_with_period
from hrmatch.extraction.patterns import pattern, patterns

_MOST_WORDS = 40
_LONGEST_LINE = 2000


class Line(NamedTuple):
    text: str
    heading: str  # the kind of the heading that it stands under, or ""


def heading_kind(line: str, table: str) -> str | None:
    words = re.sub(r"[&/,]", " and ", line.replace("’", "'")).strip(" \t:#*_-–=.?!¿¡…").split()
    if not 0 < len(words) <= 6:
        return None
    return next((kind for kind, heading in patterns(table).items() if heading.fullmatch(" ".join(words))), None)


def unwrapped(text: str) -> list[str]:
    """The text's lines, with those that a page's width broke joined again."""
    lines: list[str] = []
    open_ended = False
    for line in map(str.strip, text.splitlines()):
        runs_on = open_ended and pattern("layout", "runs_on").search(lines[-1][-12:])
        continues = (open_ended and line[:1].islower()) or (runs_on and line and not heading_kind(line, "cv_headings"))
        if continues and not pattern("layout", "bullet").match(line) and (runs_on or not opens_with_period(line)):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        open_ended = len(line.split()) >= 6 and not line.endswith((".", ":"))
    return lines


def sectioned(text: str, kind_of: Callable[[str], str | None]) -> Iterator[Line]:
    """Lines and inline bullets under their headings. "Skills: Java" is a heading for its own line alone."""
    heading = ""
    for line in unwrapped(text):
        parts = (part.strip() for item in _numbered(line) for part in pattern("layout", "inline_break").split(item))
        for part in (piece for whole in parts if whole for piece in _bounded(whole)):
            bare = pattern("layout", "bullet").sub("", part)
            is_bullet = bare != part or (not line.startswith(part) and not part.endswith(":"))
            label, colon, rest = bare.partition(":")
            if not is_bullet and (kind := kind_of(bare)) is not None and not rest.strip():
                heading = kind
            elif colon and rest.strip() and (kind := kind_of(f"{label.strip()}:")):
                yield Line(rest.strip(), kind)
            elif bare:
                yield Line(bare, heading)


def _bounded(line: str) -> list[str]:
    """A very long line as its sentences, and those in pieces, so that no later step's work grows with its square."""
    if len(line) <= _LONGEST_LINE:
        return [line]
    return [piece for sentence in sentences(line) for piece in textwrap.wrap(sentence, _LONGEST_LINE)]


def _numbered(line: str) -> list[str]:
    """A line cut before "1.", "2." and so on, where the numbers count up."""
    marks = list(pattern("layout", "numbering").finditer(line))
    numbers = {int(mark["number"]) for mark in marks}
    cuts = [mark for mark in marks if numbers & {int(mark["number"]) - 1, int(mark["number"]) + 1}]
    return [line[start:end] for start, end in _between(cuts, len(line))]


def _between(gaps: Iterable[re.Match[str]], length: int) -> list[tuple[int, int]]:
    edges = [0, *(edge for gap in gaps for edge in gap.span()), length]
    return list(zip(edges[::2], edges[1::2], strict=True))


def segments(text: str) -> list[tuple[int, int]]:
    """The spans between commas and words such as "but"."""
    return _between(pattern("cues", "clause_break").finditer(text), len(text))


def sentences(line: str) -> list[str]:
    ends = (
        end
        for end in pattern("layout", "sentence_end").finditer(line)
        if end[0] == "\t" or not pattern("layout", "abbreviation").search(line, max(end.start() - 8, 0), end.start())
    )
    return [sentence for start, end in _between(ends, len(line)) if (sentence := line[start:end].strip())]


def clauses(sentence: str) -> Iterator[str]:
    """A sentence cut at semicolons, and then at commas or spaces into pieces that an encoder reads whole."""
    for clause in sentence.split(";"):
        words = clause.split()
        while len(words) > _MOST_WORDS:
            commas = [place + 1 for place in range(15, _MOST_WORDS - 8) if words[place].endswith((",", ":"))]
            cut = commas[-1] if commas else _MOST_WORDS - 10
            yield " ".join(words[:cut])
            words = words[cut:]
        if not all(word.isdigit() for word in stems(" ".join(words))):
            yield " ".join(words)


def elements(text: str) -> list[tuple[int, int]]:
    """The spans of a list's members."""
    spans = _between(pattern("layout", "list_break").finditer(text), len(text))
    return [(start, end) for start, end in spans if text[start:end].strip(" .")]


def is_list(text: str) -> bool:
    """Whether a passage is a row of keywords, in which no word gives another its meaning."""
    commas = text.count(",")
    return commas >= 3 and len(text.split()) <= 2.5 * (commas + 1)
