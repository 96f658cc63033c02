"""OpenDocument text: body, tables, frames, headers and footers."""

import re

from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.archives import open_package
from hrmatch.documents.flow import Element, Flow, Look, Role, collapse, hex_colour, local_name, parse_xml
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.errors import InputError

_ROLES: dict[str, Role] = {
    "p": "block",
    "h": "block",
    "list-item": "item",
    "table-row": "row",
    "line-break": "break",
    "tab": "tab",
    "s": "space",
    **dict.fromkeys(("text-box", "custom-shape", "note-body"), "aside"),
    **dict.fromkeys(("annotation", "tracked-changes", "note-citation", "title", "desc", "binary-data"), "skip"),
}
_POINTS = re.compile(r"(\d*\.?\d+)pt")


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class _OpenDocument:
    def __init__(self, *roots: Element) -> None:
        styles = (style for root in roots for style in root.iter("{*}style"))
        self._styles = {_attributes(style).get("name", ""): style for style in styles}

    def role(self, element: Element) -> Role:
        return _ROLES.get(local_name(element), "inline")

    def text(self, element: Element, raw: str) -> str:
        return collapse(raw)

    def look(self, element: Element, inherited: Look) -> Look:
        if self.role(element) == "aside":
            return Look(background=None)
        chain: list[Element] = []
        name = _attributes(element).get("style-name")
        while name in self._styles and self._styles[name] not in chain:
            chain.append(self._styles[name])
            name = _attributes(chain[-1]).get("parent-style-name")
        for style in reversed(chain):
            for properties in style:
                inherited = _apply(_attributes(properties), inherited)
        return inherited


def _apply(settings: dict[str, str], look: Look) -> Look:
    size = _POINTS.fullmatch(settings.get("font-size", ""))
    fill = settings.get("fill-color") if settings.get("fill") == "solid" else None
    return replace(
        look,
        colour=hex_colour(settings.get("color")) or look.colour,
        background=hex_colour(fill or settings.get("background-color")) or look.background,
        points=float(size[1]) if size else look.points,
        concealed=look.concealed or settings.get("display") == "none",
    )


def _page_look(styles: Element, content: Element) -> Look:
    if next(content.iter("{*}custom-shape", "{*}rect"), None) is not None:
        return Look(background=None)
    look = Look()
    for properties in styles.iter("{*}page-layout-properties", "{*}drawing-page-properties"):
        look = _apply(_attributes(properties), look)
    return look


def read_odt(data: bytes) -> Part:
    package = open_package(data, limits.DOCUMENT_BYTES)
    if "content.xml" not in package.namelist():
        raise InputError("not an OpenDocument text inside; save it again as ODT or PDF")
    content = parse_xml(package.read("content.xml"))
    styles = parse_xml(package.read("styles.xml")) if "styles.xml" in package.namelist() else content
    page = _page_look(styles, content)
    margins, body = Flow(_OpenDocument(styles)), Flow(_OpenDocument(styles, content))
    for element in styles.iter("{*}master-page"):
        margins.add(element, page)
    for element in content.iterchildren("{*}body"):
        body.add(element, page)
    text = "\n".join([*dict.fromkeys(margins.lines), *body.lines])
    return Part({"text": text}, data, warnings=hidden_text_warnings(margins.hidden + body.hidden))
