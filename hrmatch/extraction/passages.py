"""Cutting a text into lines, sections and passages."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hrmatch.extraction.patterns import pattern, patterns

_MOST_WORDS = 40


class Line(NamedTuple):
    text: str
    heading: str  # the kind of the heading that it stands under, or ""


def heading_kind(line: str, table: str) -> str | None:
    words = re.sub(r"[&/,]", " and ", line.replace("’", "'")).strip(" \t:#*_-–=.?").split()
    if not 0 < len(words) <= 6:
        return None
    return next((kind for kind, heading in patterns(table).items() if heading.fullmatch(" ".join(words))), None)


def unwrapped(text: str) -> list[str]:
    """The text's lines, with those that a page's width broke joined again."""
    lines: list[str] = []
    open_ended = False
    for line in map(str.strip, text.splitlines()):
        if open_ended and line and not pattern("layout", "bullet").match(line):
            if line[0].islower() or pattern("layout", "runs_on").search(lines[-1][-12:]):
                lines[-1] += f" {line}"
                open_ended = len(line.split()) >= 6 and not line.endswith((".", ":"))
                continue
        if line:
            lines.append(line)
        open_ended = len(line.split()) >= 6 and not line.endswith((".", ":"))
    return lines


def sectioned(text: str, kind_of: Callable[[str], str | None]) -> Iterator[Line]:
    """Lines and inline bullets under their headings. "Skills: Java" is a heading for its own line alone."""
    heading = ""
    for line in unwrapped(text):
        for part in filter(None, map(str.strip, pattern("layout", "inline_break").split(line))):
            bare = pattern("layout", "bullet").sub("", part)
            is_bullet = bare != part or (not line.startswith(part) and not part.endswith(":"))
            label, colon, rest = bare.partition(":")
            if not is_bullet and (kind := kind_of(bare)) is not None and not rest.strip():
                heading = kind
            elif colon and rest.strip() and (kind := kind_of(f"{label}:")):
                yield Line(rest.strip(), kind)
            elif bare:
                yield Line(bare, heading)


def sentences(line: str) -> list[str]:
    return [sentence.strip() for sentence in pattern("layout", "sentence_end").split(line) if sentence.strip()]


def clauses(sentence: str) -> Iterator[str]:
    """A sentence cut at semicolons, and then at commas or spaces into pieces that an encoder reads whole."""
    for clause in sentence.split(";"):
        words = clause.split()
        while len(words) > _MOST_WORDS:
            commas = [place + 1 for place in range(15, _MOST_WORDS - 8) if words[place].endswith((",", ":"))]
            cut = commas[-1] if commas else _MOST_WORDS - 10
            yield " ".join(words[:cut])
            words = words[cut:]
        if any(character.isalpha() for word in words for character in word):
            yield " ".join(words)


def elements(text: str) -> list[tuple[int, int]]:
    """The spans of a list's members."""
    edges = [
        0,
        *(edge for gap in pattern("layout", "list_break").finditer(text) for edge in gap.span()),
        len(text),
    ]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip(" .")]
