"""Web pages, HTML fragments and Markdown."""

import re

from lxml import etree
from msgspec.structs import replace

from hrmatch.documents.flow import WHITE, Colour, Element, Flow, Look, Role, collapse, hex_colour
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.documents.text import decode
from hrmatch.errors import InputError

_BLOCKS = (
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr html legend main ol p pre section summary table ul"
)
_UNPRINTED = "button head iframe nav noscript script select style svg template title"
_ROLES: dict[str, Role] = {
    "li": "item",
    "tr": "row",
    "br": "break",
    **dict.fromkeys(_BLOCKS.split(), "block"),
    **dict.fromkeys(_UNPRINTED.split(), "skip"),
}
_DECLARATION = re.compile(r"(?<![\w-])([\w-]+)\s*:\s*([^;!]+)")
_COMMENT_OR_AT_RULE = re.compile(r"/\*.*?(?:\*/|\Z)|@[^{};]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\})", re.DOTALL)
_LENGTH = re.compile(r"(\d*\.?\d+)(pt|px|em|rem|%)?")
_RGB = re.compile(r"rgba?\((\d+)[, ]+(\d+)[, ]+(\d+)")
_POINTS = {"pt": 1.0, "px": 0.75, "rem": 12.0, None: 0.75}
_NAMED: dict[str, Colour] = {"white": WHITE, "black": (0, 0, 0)}


class _Web:
    """Knows inline styles and the style sheet's rules for a single tag, class or id."""

    def __init__(self, root: Element) -> None:
        sheet = _COMMENT_OR_AT_RULE.sub("", " ".join(style.text or "" for style in root.iter("style")))
        self._rules: dict[str, dict[str, str]] = {}
        for rule in sheet.split("}"):
            selectors, _, body = rule.partition("{")
            for selector in selectors.split(","):
                self._rules.setdefault(selector.strip(), {}).update(_DECLARATION.findall(body.lower()))
        self.page = Look(background=None) if self._may_colour_unseen(root) else Look()

    def _may_colour_unseen(self, root: Element) -> bool:
        return root.find(".//link[@rel='stylesheet']") is not None or any(
            not re.fullmatch(r"[.#]?[\w-]+", selector) and any(name.startswith("background") for name in rule)
            for selector, rule in self._rules.items()
        )

    def role(self, element: Element) -> Role:
        return _ROLES.get(element.tag, "inline")

    def text(self, element: Element, raw: str) -> str:
        preformatted = element.tag == "pre" or next(element.iterancestors("pre"), None) is not None
        return raw if preformatted else collapse(raw)

    def look(self, element: Element, inherited: Look) -> Look:
        style = {"color": element.get("color", "").lower(), "background": element.get("bgcolor", "").lower()}
        classes = [f".{name}" for name in element.get("class", "").split()]
        for selector in (element.tag, *classes, f"#{element.get('id')}"):
            style.update(self._rules.get(selector, {}))
        style.update(_DECLARATION.findall(element.get("style", "").lower()))
        if element.get("hidden") is not None:
            style["display"] = "none"
        for name, value in style.items():
            if value:
                inherited = _apply(name, value.strip(), inherited)
        return inherited


def _apply(name: str, value: str, look: Look) -> Look:
    match name, value:
        case ("display", "none") | ("visibility", "hidden") | ("opacity", "0") | ("color", "transparent"):
            return replace(look, concealed=True)
        case "color", _:
            return replace(look, colour=_colour(value))
        case "background" | "background-color" | "background-image", _ if value not in (
            "none",
            "transparent",
        ):
            return replace(look, background=_colour(value))
        case "font-size", _ if length := _LENGTH.fullmatch(value):
            scale = {**_POINTS, "em": look.points, "%": look.points / 100}[length[2]]
            return replace(look, points=float(length[1]) * scale)
    return look


def _colour(value: str) -> Colour | None:
    if rgb := _RGB.match(value):
        return int(rgb[1]), int(rgb[2]), int(rgb[3])
    if len(value) == len("#fff"):
        value = "".join(digit * 2 for digit in value[1:])
    return _NAMED.get(value) or hex_colour(value)


def parse_html(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError("the HTML is nested too deeply or damaged; save the page as PDF or text")
    return etree.Element("html") if root is None else root


def _flow(root: Element) -> Flow:
    dialect = _Web(root)
    flow = Flow(dialect)
    flow.add(root, dialect.page)
    flow.end_line()
    return flow


def page_part(root: Element, original: bytes) -> Part:
    flow = _flow(root)
    return Part({"text": "\n".join(flow.lines)}, original, warnings=hidden_text_warnings(flow.hidden))


def read_markdown(data: bytes) -> Part:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    return page_part(parse_html(renderer.render(decode(data))), data)


def element_text(element: Element) -> str:
    return "\n".join(_flow(element).lines)
