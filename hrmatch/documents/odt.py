"""OpenDocument text: body, tables, frames, headers and footers."""

import re

from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.archives import open_package
from hrmatch.documents.flow import UNSURE, Element, Flow, Look, Role, collapse, hex_colour, local_name, parse_xml
from hrmatch.documents.margins import without_page_number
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
_AMOUNT = re.compile(r"(\d*\.?\d+)(pt|%)")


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
        if local_name(element) == "custom-shape":
            inherited = UNSURE
        elif local_name(element) == "frame":
            inherited = Look(background=inherited.background, unsure=inherited.unsure)
        elif local_name(element) == "section" and _attributes(element).get("display") == "none":
            inherited = replace(inherited, concealed=True)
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
    size, width = (_AMOUNT.fullmatch(settings.get(name, "")) for name in ("font-size", "text-scale"))
    fill = settings.get("fill-color") if settings.get("fill") == "solid" else None
    if background := hex_colour(fill or settings.get("background-color")):
        look = look.on(background)
    if settings.get("fill") in ("gradient", "bitmap"):
        look = look.on(None)
    if size:
        look = replace(look, points=float(size[1]) * (look.points / 100 if size[2] == "%" else 1))
    if width:
        look = replace(look, narrow=float(width[1]) < limits.NARROWEST_PERCENT)
    is_automatic = settings.get("use-window-font-color") == "true"
    return replace(
        look,
        colour=None if is_automatic else hex_colour(settings.get("color")) or look.colour,
        concealed=look.concealed or settings.get("display") == "none",
    )


def _page_look(styles: Element, content: Element) -> Look:
    shapes = (shape for root in (styles, content) for shape in root.iter("{*}custom-shape", "{*}rect"))
    is_behind = (_attributes(own).get("run-through") == "background" for own in content.iter("{*}graphic-properties"))
    if next(shapes, None) is not None or any(is_behind):
        return UNSURE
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
    text = "\n".join([*dict.fromkeys(map(without_page_number, margins.lines)), *body.lines])
    warnings = hidden_text_warnings(margins.hidden + body.hidden, margins.doubtful + body.doubtful)
    return Part({"text": text}, data, warnings=warnings)
