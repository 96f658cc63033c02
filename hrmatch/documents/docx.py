"""Word documents: body, tables, text boxes, headers, footers and notes, each once."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.archives import open_package
from hrmatch.documents.flow import Element, Flow, Look, Role, hex_colour, local_name, parse_xml
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.errors import InputError

_ROLES: dict[str, Role] = {
    "tr": "row",
    "txbxContent": "aside",
    "br": "break",
    "cr": "break",
    "tab": "tab",
    "ptab": "tab",
    "sym": "space",
    "noBreakHyphen": "hyphen",
    **dict.fromkeys(("Fallback", "del", "moveFrom", "pPr", "rPr", "tblPr", "tcPr", "sdtPr"), "skip"),
}
_STYLE_REFERENCES = {"p": "pStyle", "r": "rStyle", "tbl": "tblStyle", "tc": "cnfStyle"}
_PART_ORDER = ("header", "document", "footnotes", "endnotes", "footer")
_PART = re.compile(rf"word/({'|'.join(_PART_ORDER)})\d*\.xml")
_OFF = ("0", "false", "off")


def _attribute(element: Element | None, name: str = "val") -> str | None:
    return None if element is None else element.get(element.tag.removesuffix(local_name(element)) + name)


class _Word:
    def __init__(self, styles: Element | None) -> None:
        found = () if styles is None else styles.iterfind("{*}style")
        self._styles = {_attribute(style, "styleId"): style for style in found}

    def role(self, element: Element) -> Role:
        name = local_name(element)
        if name != "p":
            return _ROLES.get(name, "inline")
        lists = [holder.find("{*}pPr/{*}numPr/{*}numId") for holder in self._holders(element)]
        numbers = [_attribute(number) for number in lists if number is not None]
        heading = any(holder.find("{*}pPr/{*}outlineLvl") is not None for holder in self._holders(element))
        return "item" if numbers and numbers[-1] != "0" and not heading else "block"

    def text(self, element: Element, raw: str) -> str:
        return raw if local_name(element) == "t" else ""

    def look(self, element: Element, inherited: Look) -> Look:
        name = local_name(element)
        if name == "txbxContent":
            return Look(background=None)
        if name not in _STYLE_REFERENCES:
            return inherited
        for holder in self._holders(element):
            if holder.find("{*}tblStylePr//{*}shd") is not None:
                inherited = replace(inherited, background=None)
            for properties in holder.iterchildren("{*}rPr", "{*}pPr", "{*}tcPr", "{*}tblPr"):
                for setting in properties:
                    inherited = _apply(setting, inherited)
        return inherited

    def _holders(self, element: Element) -> Iterator[Element]:
        """The element's styles, from the most general, and then the element."""
        name = local_name(element)
        style = self._styles.get(_attribute(element.find(f"{{*}}{name}Pr/{{*}}{_STYLE_REFERENCES[name]}")))
        chain = [element]
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(_attribute(style.find("{*}basedOn")))
        return reversed(chain)


def _apply(setting: Element, look: Look) -> Look:
    match local_name(setting):
        case "color":
            return replace(look, colour=hex_colour(_attribute(setting)))
        case "sz" if (half_points := _attribute(setting) or "").isdecimal():
            return replace(look, points=int(half_points) / 2)
        case "vanish":
            return replace(look, concealed=_attribute(setting) not in _OFF)
        case "highlight" if _attribute(setting) not in ("none", "white"):
            return replace(look, background=None)
        case "shd" if _attribute(setting) not in ("clear", "nil", None):
            return replace(look, background=None)
        case "shd" if fill := hex_colour(_attribute(setting, "fill")):
            return replace(look, background=fill)
    return look


def _page_look(parts: list[Element]) -> Look:
    """The page is white unless it has a colour, or a floating shape that text may lie on."""
    for part in parts:
        for shape in part.iter("{*}anchor", "{*}rect", "{*}background"):
            if local_name(shape) == "background":
                if (colour := hex_colour(_attribute(shape, "color"))) != Look().background:
                    return Look(background=colour)
            elif shape.get("behindDoc") == "1" or "z-index:-" in shape.get("style", ""):
                return Look(background=None)
    return Look()


def read_docx(data: bytes) -> Part:
    package = open_package(data, limits.DOCUMENT_BYTES)
    names = package.namelist()
    found = sorted((_PART_ORDER.index(match[1]), name) for name in names if (match := _PART.fullmatch(name)))
    if not any(_PART_ORDER[position] == "document" for position, _ in found):
        raise InputError("not a Word document inside; save it again as DOCX or PDF")
    dialect = _Word(parse_xml(package.read("word/styles.xml")) if "word/styles.xml" in names else None)
    parts = [parse_xml(package.read(name)) for _, name in found]
    page = _page_look(parts)
    lines: list[str] = []
    hidden: list[str] = []
    for part in parts:
        flow = Flow(dialect)
        flow.add(part, page)
        repeated = set() if local_name(part) == "document" else set(lines)
        lines += [line for line in flow.lines if line not in repeated]
        hidden += flow.hidden
    return Part({"text": "\n".join(lines)}, data, warnings=hidden_text_warnings(hidden))
