"""Word documents: body, tables, text boxes, headers, footers and notes, each once."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from hrmatch.documents import limits
from hrmatch.documents.archives import open_package
from hrmatch.documents.flow import UNSURE, WHITE, Colour, Element, Flow, Look, Role, hex_colour, local_name, parse_xml
from hrmatch.documents.margins import without_page_number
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
_HIGHLIGHTS: dict[str | None, Colour] = {"white": WHITE, "black": (0, 0, 0), "yellow": (255, 255, 0)}
_THINNEST_GROUND = 6 * 12700  # six points
_OFF = ("0", "false", "off")


def _attribute(element: Element | None, name: str = "val") -> str | None:
    return None if element is None else element.get(element.tag.removesuffix(local_name(element)) + name)


class _Word:
    def __init__(self, styles: Element | None, parts: list[Element]) -> None:
        page, self._boxes_are_unsure = _page_look(parts, False), _page_look(parts, True).unsure
        found = [] if styles is None else styles.findall("{*}style")
        self._styles = {_attribute(style, "styleId"): style for style in found}
        defaults = (
            own for own in found if _attribute(own, "default") == "1" and _attribute(own, "type") == "paragraph"
        )
        self._normal = next(defaults, None)
        for setting in () if styles is None else styles.iterfind("{*}docDefaults/{*}rPrDefault/{*}rPr/*"):
            page = _apply(setting, page)
        self.page = page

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
            shape = next(element.iterancestors("{*}wsp", "{*}shape", "{*}rect", "{*}roundrect"), None)
            if shape is not None and _is_filled(shape):
                return self.page.on(_fill(shape))
            if shape is None or self._boxes_are_unsure:
                return replace(self.page, background=None, unsure=True)
            return replace(self.page, background=inherited.background, unsure=inherited.unsure)
        if name not in _STYLE_REFERENCES:
            return inherited
        for holder in self._holders(element):
            if holder.find("{*}tblStylePr//{*}shd") is not None:
                inherited = inherited.on(None)
            for properties in holder.iterchildren("{*}rPr", "{*}pPr", "{*}tcPr", "{*}tblPr"):
                for setting in properties:
                    inherited = _apply(setting, inherited)
        return inherited

    def _holders(self, element: Element) -> Iterator[Element]:
        """The element's styles, from the most general, and then the element."""
        name = local_name(element)
        style = self._styles.get(_attribute(element.find(f"{{*}}{name}Pr/{{*}}{_STYLE_REFERENCES[name]}")))
        if style is None and name == "p":
            style = self._normal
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
        case "w" if (percent := (_attribute(setting) or "").rstrip("%")).isdecimal():
            return replace(look, narrow=0 < int(percent) < limits.NARROWEST_PERCENT)
        case "textFill":
            alpha = _attribute(setting.find(".//{*}alpha")) or ""  # here, the share that shows through
            return replace(look, transparent=setting.find("{*}noFill") is not None or alpha == "100000")
        case "highlight" if _attribute(setting) != "none":
            return look.on(_HIGHLIGHTS.get(_attribute(setting)))
        case "shd" if _attribute(setting) not in ("clear", "nil", None):
            return look.on(hex_colour(_attribute(setting, "color")) if _attribute(setting) == "solid" else None)
        case "shd" if fill := hex_colour(_attribute(setting, "fill")):
            return look.on(fill)
    return look


def _is_filled(shape: Element) -> bool:
    if local_name(shape) != "wsp":
        return shape.get("filled") not in ("f", "false")
    if shape.find("{*}spPr/{*}noFill") is not None:
        return False
    own = any(local_name(setting).endswith("Fill") for setting in shape.iterfind("{*}spPr/*"))
    return own or shape.find("{*}style/{*}fillRef[@idx='0']") is None


def _fill(shape: Element) -> Colour | None:
    """A filled shape's colour, if it is a plain one that does not depend on the theme."""
    if local_name(shape) != "wsp":
        named = shape.get("fillcolor", "white").partition(" ")[0]
        return None if shape.find("{*}fill") is not None else _HIGHLIGHTS.get(named) or hex_colour(named)
    colour = shape.find("{*}spPr/{*}solidFill/*")
    if colour is None or len(colour):
        return None
    return WHITE if colour.get("val") in ("lt1", "bg1", "white") else hex_colour(colour.get("val"))


def _may_be_ground(shape: Element, in_front_too: bool) -> bool:
    """Whether other text may show against a floating shape or picture."""
    if local_name(shape) != "anchor":
        return (in_front_too or "z-index:-" in shape.get("style", "")) and _is_filled(shape) and _fill(shape) != WHITE
    sides = [int(side) for extent in shape.iterfind("{*}extent") for side in extent.values() if side.isdecimal()]
    if (shape.get("behindDoc") != "1" and not in_front_too) or min(sides, default=_THINNEST_GROUND) < _THINNEST_GROUND:
        return False
    drawn = list(shape.iter("{*}wsp"))
    is_picture = not drawn or shape.find(".//{*}pic") is not None
    return is_picture or any(_is_filled(own) and _fill(own) != WHITE for own in drawn)


def _page_look(parts: list[Element], for_boxes: bool) -> Look:
    """The page is white unless it has a colour, or a floating shape that text may lie on; a box may lie on any."""
    if any(_may_be_ground(shape, for_boxes) for part in parts for shape in part.iter("{*}anchor", "{*}rect")):
        return UNSURE
    grounds = (ground for part in parts for ground in part.iterchildren("{*}background"))
    return next((Look(background=hex_colour(_attribute(ground, "color"))) for ground in grounds), Look())


def read_docx(data: bytes) -> Part:
    package = open_package(data, limits.DOCUMENT_BYTES)
    names = package.namelist()
    found = sorted((_PART_ORDER.index(match[1]), name) for name in names if (match := _PART.fullmatch(name)))
    if not any(_PART_ORDER[position] == "document" for position, _ in found):
        raise InputError("not a Word document inside; save it again as DOCX or PDF")
    parts = [parse_xml(package.read(name)) for _, name in found]
    dialect = _Word(parse_xml(package.read("word/styles.xml")) if "word/styles.xml" in names else None, parts)
    lines: list[str] = []
    hidden: list[str] = []
    doubtful: list[str] = []
    for part in parts:
        flow = Flow(dialect)
        flow.add(part, dialect.page)
        own = map(without_page_number, flow.lines) if local_name(part) in ("hdr", "ftr") else flow.lines
        repeated = set() if local_name(part) == "document" else {"", *lines}
        lines += [line for line in own if line not in repeated]
        hidden += flow.hidden
        doubtful += flow.doubtful
    return Part({"text": "\n".join(lines)}, data, warnings=hidden_text_warnings(hidden, doubtful))
