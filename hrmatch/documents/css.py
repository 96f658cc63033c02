"""How a page's own style sheets and attributes make an element look."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2
from msgspec.structs import replace
from tinycss2.color3 import parse_color

from hrmatch.documents import limits
from hrmatch.documents.flow import Colour, Element, Look

Style = dict[str, str]

_LENGTH = re.compile(r"(-?\d*\.?\d+)(pt|px|em|rem|%|mm|cm|in|vw|vh)?(?![\w.])")
_POINTS = {"pt": 1, "px": 0.75, "rem": 12, "mm": 2.8, "cm": 28, "in": 72, "vw": 8, "vh": 8, None: 0.75}
_FAR_OFF = -500  # points
_FAINTEST = 0.1
_FRAGMENT_RULES = 50
_PLAIN = re.compile(r"[\w.#-]{1,80}(?:, ?[\w.#-]{1,80}){0,4}")
_COLLAPSED = re.compile(r"scale[xy]?\(\s*0(?:\.0\d*)?\s*[,)]|rect\((?:[\s,]*[01](?:px)?){4}\s*\)|inset\((?:50|100)%\)")
_SCREEN = re.compile(r"\s*(?:only\s+)?(?:screen|all)\s*(?:,\s*print\s*)?")
_SPACED_COLOUR = re.compile(r"(rgb|hsl)a?\(\s*([\d.%]+)\s+([\d.%]+)\s+([\d.%]+)\s*(?:/\s*([\d.]+)\s*)?\)")


class Styles:
    def __init__(self, root: Element, is_fragment: bool) -> None:
        """A field's HTML may be read where nothing limits the time, so only a few plain rules apply to it."""
        matcher = cssselect2.Matcher()
        sheets = (own.text or "" for own in root.iter("style") if _SCREEN.fullmatch(own.get("media") or "all"))
        rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet))]
        if is_fragment:
            rules = [rule for rule in rules if _PLAIN.fullmatch(tinycss2.serialize(rule.prelude).strip())][
                :_FRAGMENT_RULES
            ]
        for rule in rules:
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, rule.content)
        self._matched = {
            own.etree_element: [content for _, _, pseudo, content in matcher.match(own) if pseudo is None]
            for own in (cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if rules else ())
        }

    def look(self, element: Element, inherited: Look) -> Look:
        style = {"color": element.get("color") or element.get("text"), "background": element.get("bgcolor")}
        style["background-image"] = element.get("background") and "url()"
        style["display"] = None if element.get("hidden") is None else "none"
        blocks = [*self._matched.get(element, ()), element.get("style")]
        declared = [own for block in filter(None, blocks) for own in _declarations(block)]
        for own in sorted(declared, key=lambda own: own.important):
            style.pop(own.lower_name, None)
            style[own.lower_name] = tinycss2.serialize(own.value)
        settings = {name: value.strip().lower() for name, value in style.items() if value}
        for name, value in settings.items():
            inherited = _apply(name, value, inherited)
        return replace(inherited, concealed=True) if settings and _is_out_of_sight(settings) else inherited


def _rules(rules: Iterable[Any]) -> Iterator[Any]:
    """The rules that hold on any screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and _SCREEN.fullmatch(tinycss2.serialize(rule.prelude).lower()):
            yield from _rules(tinycss2.parse_rule_list(rule.content))


def _declarations(block: Any) -> Iterator[Any]:
    return (own for own in tinycss2.parse_blocks_contents(block, skip_comments=True) if own.type == "declaration")


def _apply(name: str, value: str, look: Look) -> Look:
    if value in ("inherit", "unset", "currentcolor"):
        return look
    if name in ("color", "-webkit-text-fill-color"):
        colour, opacity = _colour(value)
        return replace(look, colour=colour, transparent=opacity < _FAINTEST and look.background is not None)
    if name in ("background", "background-color", "background-image") and value != "none":
        colour, opacity = _colour(value)
        return look if opacity < _FAINTEST else look.on(colour if opacity == 1 else None)
    if name in ("font-size", "font"):
        sizes = [own for own in _LENGTH.finditer(value.partition("/")[0]) if own[2] or not float(own[1])]
        return replace(look, points=_points(sizes[0][0], look.points)) if sizes and "(" not in value else look
    return look


def _is_out_of_sight(style: Style) -> bool:
    def least(*names: str) -> float:
        return min(_points(style.get(name, ""), 12) for name in names)

    opacity = _LENGTH.fullmatch(style.get("opacity", ""))
    is_cut = any(style.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or (opacity is not None and float(opacity[1]) < _FAINTEST * (100 if opacity[2] else 1))
        or least("left", "top", "right", "text-indent", "margin-left", "margin-top") < _FAR_OFF
        or (is_cut and least("height", "max-height", "width", "max-width") < limits.SMALLEST_POINTS / 2)
        or any(_COLLAPSED.search(style.get(name, "")) for name in ("transform", "clip", "clip-path"))
    )


def _points(length: str, font_size: float) -> float:
    found = _LENGTH.fullmatch(length)
    if found is None:
        return float("inf")
    return float(found[1]) * {**_POINTS, "em": font_size, "%": font_size / 100}[found[2]]


def _colour(value: str) -> tuple[Colour | None, float]:
    """The colour, if it is a plain one, and its opacity."""
    if spaced := _SPACED_COLOUR.fullmatch(value):
        value = f"{spaced[1]}a({spaced[2]}, {spaced[3]}, {spaced[4]}, {spaced[5] or 1})"
    parsed = parse_color(value) or parse_color(f"#{value}")
    if not isinstance(parsed, tuple):
        return None, 1
    red, green, blue, opacity = parsed
    return (round(255 * red), round(255 * green), round(255 * blue)), opacity
