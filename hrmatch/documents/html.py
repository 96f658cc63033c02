"""Web pages, HTML fragments and Markdown."""

from lxml import etree

from hrmatch.documents.css import Styles
from hrmatch.documents.flow import UNSURE, Element, Flow, Look, Role, collapse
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


class _Web:
    def __init__(self, root: Element, is_fragment: bool = False) -> None:
        self._styles = Styles(root, is_fragment)
        is_styled_elsewhere = root.find(".//link[@rel='stylesheet']") is not None
        self.page = UNSURE if is_styled_elsewhere else Look(colour=(0, 0, 0))

    def role(self, element: Element) -> Role:
        return _ROLES.get(element.tag, "inline")

    def text(self, element: Element, raw: str) -> str:
        preformatted = element.tag == "pre" or next(element.iterancestors("pre"), None) is not None
        return raw if preformatted else collapse(raw)

    def look(self, element: Element, inherited: Look) -> Look:
        return self._styles.look(element, inherited)


def parse_html(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError("the HTML is nested too deeply or damaged; save the page as PDF or text")
    return etree.Element("html") if root is None else root


def _flow(root: Element, is_fragment: bool = False) -> Flow:
    dialect = _Web(root, is_fragment)
    flow = Flow(dialect)
    flow.add(root, dialect.page)
    flow.end_line()
    return flow


def page_part(root: Element, original: bytes) -> Part:
    flow = _flow(root)
    return Part({"text": "\n".join(flow.lines)}, original, warnings=hidden_text_warnings(flow.hidden, flow.doubtful))


def read_markdown(data: bytes) -> Part:
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    return page_part(parse_html(renderer.render(decode(data))), data)


def table_cells(markup: str) -> list[list[str]]:
    root = parse_html(markup)
    dialect = _Web(root)
    rows = (row.iterchildren("td", "th") for row in root.iter("tr"))
    return [["\n".join(Flow(dialect).lines_of(cell, Look())) for cell in row] for row in rows]


def element_text(element: Element, *, is_fragment: bool = False) -> str:
    return "\n".join(_flow(element, is_fragment).lines)
