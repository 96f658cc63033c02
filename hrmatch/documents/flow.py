"""Turn a tree of paragraphs, lists and tables into lines. HTML, DOCX and ODT differ only in dialect."""

import re
from typing import Literal, Protocol, TypeAlias

from lxml import etree
from msgspec import Struct
from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.errors import InputError

Element: TypeAlias = etree._Element
Role = Literal["inline", "block", "item", "row", "aside", "break", "tab", "space", "hyphen", "skip"]
Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
_CHARACTERS: dict[Role, str] = {"tab": "\t", "space": " ", "hyphen": "-"}
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")
_HEX_COLOUR = re.compile(r"#?([0-9a-f]{6})", re.IGNORECASE)


class Look(Struct, frozen=True):
    """How text is printed. A colour of None is unknown, and then hides nothing."""

    colour: Colour | None = None
    background: Colour | None = WHITE
    points: float = 11.0
    concealed: bool = False
    transparent: bool = False
    narrow: bool = False
    unsure: bool = False  # the page may have a colour here, from a shape or an external style sheet

    def on(self, background: Colour | None) -> "Look":
        return replace(self, background=background, unsure=False)

    @property
    def hidden(self) -> bool:
        if self.concealed or self.transparent or self.narrow or self.points < limits.SMALLEST_POINTS:
            return True
        return _are_alike(self.colour, self.background)

    @property
    def doubtful(self) -> bool:
        return self.unsure and _are_alike(self.colour, WHITE)


UNSURE = Look(background=None, unsure=True)


def _are_alike(one: Colour | None, other: Colour | None) -> bool:
    if one is None or other is None:
        return False
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) < limits.LEAST_CONTRAST


class Dialect(Protocol):
    def role(self, element: Element) -> Role: ...

    def look(self, element: Element, inherited: Look) -> Look: ...

    def text(self, element: Element, raw: str) -> str:
        """What the characters directly inside the element print as."""


def hex_colour(value: str | None) -> Colour | None:
    match = _HEX_COLOUR.fullmatch(value or "")
    if match is None:
        return None
    red, green, blue = bytes.fromhex(match[1])
    return red, green, blue


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def collapse(raw: str) -> str:
    return _SOURCE_SPACE.sub(" ", raw)


def parse_xml(data: bytes) -> Element:
    """Parse XML that may declare no entities. lxml itself refuses nesting deeper than 256."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"the XML is damaged or beyond the limits ({error.msg}); export it again") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError("the XML declares entities, which are not allowed; export it without a DOCTYPE")
    return root


class Flow:
    """Collects the visible lines, and apart from them the hidden text."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.lines: list[str] = []
        self.hidden: list[str] = []
        self.doubtful: list[str] = []
        self._open: list[str] = []
        self._asides: list[str] = []
        self._bullet = ""

    def add(self, element: Element, inherited: Look) -> None:
        role = self.dialect.role(element)
        if role == "skip":
            return
        look = self.dialect.look(element, inherited)
        if role in _CHARACTERS:
            self._open.append(_CHARACTERS[role])
        elif role == "inline":
            self._add_content(element, look)
        elif role == "aside":
            self._asides += self.lines_of(element, look)
        elif role == "row":
            self.end_line()
            self._add_row([self.lines_of(cell, self.dialect.look(cell, look)) for cell in element])
        else:
            self.end_line()
            self._bullet = "- " if role == "item" else self._bullet
            self._add_content(element, look)
            self.end_line()
            self._bullet = "" if role == "item" else self._bullet

    def _add_content(self, element: Element, look: Look) -> None:
        self._add_text(element, element.text, look)
        for child in element:
            self.add(child, look)
            self._add_text(element, child.tail, look)

    def _add_text(self, element: Element, raw: str | None, look: Look) -> None:
        if raw and (text := self.dialect.text(element, raw)):
            if look.hidden and not text.isspace():
                self.hidden.append(text)
                text = " "
            elif self.hidden:
                self.hidden.append(" ")
            if look.doubtful:
                self.doubtful.append(f"{text} ")
            self._open.append(text)

    def lines_of(self, element: Element, look: Look) -> list[str]:
        inner = Flow(self.dialect)
        inner._add_content(element, look)
        inner.end_line()
        self.hidden += inner.hidden
        self.doubtful += inner.doubtful
        return inner.lines

    def _add_row(self, cells: list[list[str]]) -> None:
        """A row of one-line cells is one line; cells of several lines are columns, read in turn."""
        lines = [line for cell in cells for line in cell]
        if lines and all(len(cell) <= 1 for cell in cells):
            lines = ["\t".join(lines)]
        self.lines += lines

    def end_line(self) -> None:
        if line := "".join(self._open).strip():
            self.lines.append(self._bullet + line)
            self._bullet = ""
        if self.hidden:
            self.hidden.append(" ")
        self.lines += self._asides
        self._open, self._asides = [], []
