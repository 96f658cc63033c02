"""Rich Text Format. striprtf gives the text, once what is hidden is out and text boxes are in."""

import re

from msgspec.structs import replace
from striprtf.striprtf import rtf_to_text

from hrmatch.documents import limits
from hrmatch.documents.flow import UNSURE, WHITE, Colour, Look
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.errors import InputError

_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_COLOUR_TABLE = re.compile(r"\\colortbl([^}]*)")
_RGB = re.compile(r"\\red(\d{1,3})\s*\\green(\d{1,3})\s*\\blue(\d{1,3})")
_PRINTED_GROUP = re.compile(r"(?:\\\*\s*)?\\(?:header[lrf]?|footer[lrf]?|shp|shpinst|shptxt)(?![a-z]) ?")
_SHAPE = re.compile(r"\\(?:shp|background)\b")
_CELL_SHADE = re.compile(r"\\clcbpat(\d{1,5})")
_REWRITTEN = {"cell": r"\tab ", "listtext": r"\bullet "}


def read_rtf(data: bytes) -> Part:
    source = data.decode("latin-1")
    if not source.lstrip().startswith("{\\rtf"):
        raise InputError("not an RTF document; save it again as RTF, DOCX or PDF")
    visible, hidden, doubtful = _visible(source)
    try:
        text = rtf_to_text(_PRINTED_GROUP.sub("", visible), errors="replace")
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise InputError("the RTF is damaged; save it again as DOCX or PDF") from error
    return Part({"text": text}, data, warnings=hidden_text_warnings(hidden, doubtful))


def _colours(source: str) -> list[Colour | None]:
    table = _COLOUR_TABLE.search(source)
    found = map(_RGB.search, table[1].split(";") if table else ())
    return [(int(rgb[1]), int(rgb[2]), int(rgb[3])) if rgb else None for rgb in found]


def _visible(source: str) -> tuple[str, list[str], list[str]]:
    colours = dict(enumerate(_colours(source)))
    page = UNSURE if _SHAPE.search(source) else Look()
    has_shaded_cells = any(colours.get(int(number)) not in (None, WHITE) for number in _CELL_SHADE.findall(source))
    looks = [page]
    kept: list[str] = []
    hidden: list[str] = []
    doubtful: list[str] = []
    for token in _TOKEN.finditer(source):
        piece, word = token[0], token[1]
        if piece == "{":
            looks.append(looks[-1])
            if len(looks) > limits.MARKUP_NESTING:
                raise InputError(f"the RTF is nested more than {limits.MARKUP_NESTING} deep; save it as DOCX")
        elif piece == "}":
            looks = looks[:-1] or [page]
        elif word == "pard":
            looks[-1], piece = replace(looks[-1], background=page.background, unsure=page.unsure), r"\pard "
        elif word == "intbl" and has_shaded_cells:
            looks[-1], piece = looks[-1].on(None), r"\intbl "
        elif word and word != "u":
            looks[-1] = _apply(word, int(token[2] or 1), looks[-1], colours)
            piece = _REWRITTEN.get(word, f"{piece.rstrip()} ")
        elif looks[-1].hidden and piece != "\\*":
            hidden.append(piece)
            continue
        elif looks[-1].doubtful:
            doubtful.append(piece)
        kept.append(piece)
    return "".join(kept), hidden, doubtful


def _apply(word: str, number: int, look: Look, colours: dict[int, Colour | None]) -> Look:
    match word:
        case "plain":
            return Look(background=look.background, unsure=look.unsure)
        case "v" | "deleted":
            return replace(look, concealed=bool(number))
        case "fs":
            return replace(look, points=number / 2)
        case "charscalex":
            return replace(look, narrow=0 < number < limits.NARROWEST_PERCENT)
        case "cf":
            return replace(look, colour=colours.get(number))
        case "highlight" | "cb" | "chcbpat" | "cbpat" if colours.get(number) not in (None, WHITE):
            return look.on(None)
    return look
