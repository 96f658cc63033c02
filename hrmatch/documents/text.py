"""Plain text: decoding it, and the one clean-up that every format's text goes through."""

import re
from unicodedata import normalize

from hrmatch.documents import limits
from hrmatch.documents.results import Part
from hrmatch.errors import InputError

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)
_LINE_END = re.compile("\r\n|[\n\r\v\f\u2028\u2029]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\u061c\ufeff\ufffe\uffff]"
)
_SHAPED = re.compile("[\ufb50-\ufdf9\ufe70-\ufefc]+")  # Arabic letters in their joined forms
_ICON = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_BULLET = re.compile(r"^(?:[•●○◦▪▫■□◆◇♦❖►▶▸➢➤➔✓✔‣⁃∙·\uf000-\uf0ff]\s*|[-*–—](?:\s+|$))+")
_CELL_GAP = re.compile(r"\t\s*| {4}\s*")
_LOST_BREAK = re.compile(r"(?<![ •])(?<!\s\d[.)])(?<!^\d[.)]) {2,}+(?=[^\sa-z])| (?=•\t)")
_LOST_BULLET = re.compile(r"•?[¿\ufffd]•?(?=\t| {2})")  # what a database writes for a character that it lacks
_NUMBERING = re.compile(r"^(\w{1,2}[.)])\t")
_BLANK_LINES = re.compile(r"\n{3,}")
_LONGEST_LINE = 300


def decode(data: bytes) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("not text in a known encoding; save it as UTF-8")
    return data.decode(encoding, errors="replace")


def read_plain(data: bytes) -> Part:
    return Part({"text": decode(data)}, data)


def repair(text: str) -> str:
    """Undo mojibake, ligatures and HTML entities, and drop characters that do not print."""
    if text.isascii() and text.isprintable() and "&" not in text:
        return text
    import ftfy

    return _SHAPED.sub(lambda shaped: normalize("NFKC", shaped[0]), _INVISIBLE.sub("", ftfy.fix_text(text)))


def check_length(text: str) -> None:
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(f"the text is longer than the limit of {limits.TEXT_CHARACTERS:,} characters; split it")


def clean_label(text: str) -> str:
    check_length(text)
    return " ".join(repair(text).split())


def clean_text(text: str) -> str:
    """A line per paragraph or bullet, bullets as "- ", and a tab between the cells of a row.

    A long text without a line break has lost its breaks in an export; runs of spaces mark them.
    """
    check_length(text)
    lines = _LINE_END.split(text.strip())
    if len(lines) == 1 and len(text) > _LONGEST_LINE:
        lines = _LOST_BREAK.split(_LOST_BULLET.sub("•", repair(lines[0])))
    return _BLANK_LINES.sub("\n\n", "\n".join(map(_clean_line, lines))).strip()


def _clean_line(line: str) -> str:
    line = _LOST_BULLET.sub("•", repair(line)).strip()
    bullet = _BULLET.match(line)
    if bullet:
        line = line[bullet.end() :]
    if not line.isascii():
        line = _ICON.sub(" ", line)
    if not line.isprintable() or "  " in line:
        line = "\t".join(" ".join(cell.split()) for cell in _CELL_GAP.split(line.strip()))
    line = _NUMBERING.sub(r"\1 ", line.strip())
    return f"- {line}" if bullet and line else line
