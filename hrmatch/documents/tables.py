"""Rows of CSV, TSV, XLSX, XLS and ODS files, with the numbers that a spreadsheet shows for them."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from hrmatch.documents import limits
from hrmatch.documents.archives import OLE_SIGNATURE, ZIP_SIGNATURE, open_package
from hrmatch.documents.fields import folded
from hrmatch.documents.sources import Source, StrPath, naming
from hrmatch.documents.text import decode
from hrmatch.errors import InputError

IsHeader = Callable[[list[str]], bool]
Cells = list[str]

_SEPARATORS = ",;\t|"
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|head|meta|style|table)\b", re.IGNORECASE)
_ROWS_BEFORE_HEADER = 50
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(|-row|-cell)([\s/>][^<]*)")
_REPEATED = re.compile(rb"-repeated\s*=\s*.(\d{1,18})")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>')


class NoHeaderError(InputError):
    """No row of a table passes for its header."""


class Row:
    """A row below the header. `problem` says why its cells cannot be trusted."""

    def __init__(self, sheet: str, number: int, header: Cells, cells: Cells, problem: str = "") -> None:
        self.number = number
        self.place = f"sheet {sheet}, row {number}" if sheet else f"row {number}"
        self.cells = [(name, cells[index] if index < len(cells) else "") for index, name in enumerate(header) if name]
        if not problem and any(cells[len(header) :]):
            problem = "more cells than the header has; put quotes around a cell that holds the separator"
        self.problem = problem


def read_table(path: StrPath, is_header: IsHeader) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header that is not empty: its number, and its cells by lower-cased column name.

    `is_header` is shown the first rows, trimmed and in lower case, until it accepts one.
    """
    with naming(path):
        for row in table_rows(Source.of(path).read(limits.COLLECTION_BYTES), is_header):
            if row.problem:
                raise InputError(f"{row.place}: {row.problem}")
            cells: dict[str, str] = {}
            for name, cell in row.cells:
                cells[folded(name)] = cells.get(folded(name)) or cell
            yield row.number, cells


def table_rows(data: bytes, accepts: IsHeader, *, first_record: bool = False) -> Iterator[Row]:
    """The rows of a text table, or of every visible sheet that has a header.

    With `first_record`, the accepted row is a record, and the header is the first as full above it, if any.
    """
    is_workbook = data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE))
    sheets = _workbook(data) if is_workbook else {"": _text_rows(decode(data), accepts)}
    found = False
    widest: Cells = []
    for sheet, rows in sheets.items():
        numbered = ((number, row) for number, row in enumerate(rows, 1) if row is None or any(row))
        top = list(islice(numbered, _ROWS_BEFORE_HEADER))
        header, start = _header(top, accepts, first_record)
        if not header:
            widest = max([widest, *(_filled(row) for _, row in top)], key=len)
            continue
        found = True
        for number, row in chain(top[start:], numbered):
            if row is None:
                yield Row(sheet, number, [], [], "a quote opens here and is not closed; close it")
            elif row != header:
                yield Row(sheet, number, header, row)
    if not found:
        seen = ", ".join(cell[:30] for cell in widest[:12])
        raise NoHeaderError(f"no header row with the expected columns (found: {seen or 'nothing'})")


def _filled(row: Cells | None) -> Cells:
    return [cell for cell in row or () if cell]


def _header(top: list[tuple[int, Cells | None]], accepts: IsHeader, first_record: bool) -> tuple[Cells, int]:
    """The column names, or none, and the position at which the records start."""
    rows = [row or [] for _, row in top]
    at = next((position for position, row in enumerate(rows) if _accepts(accepts, row)), None)
    if at is None:
        return [], 0
    if not first_record:
        return rows[at], at + 1
    for position, row in enumerate(rows[:at]):
        if len(_filled(row)) >= len(_filled(rows[at])) and "{" not in "".join(row):
            return row, position + 1
    return [f"column {number + 1}" for number in range(len(rows[at]))], 0


def _accepts(is_header: IsHeader, row: Cells) -> bool:
    return any(row) and is_header([folded(cell) for cell in row])


def _text_rows(text: str, is_header: IsHeader) -> Iterable[Cells | None]:
    """What many systems export as ".xls" is a web page with a table."""
    if not _MARKUP.match(text):
        return _delimited(text, is_header)
    if "<Workbook" in text[:1000]:
        raise InputError("an XML workbook of Excel 2003; save it as XLSX or CSV")
    from hrmatch.documents.html import table_cells

    return table_cells(text)


def _delimited(text: str, is_header: IsHeader) -> Iterator[Cells | None]:
    """Rows by the separator under which the header has the most columns."""

    def width(separator: str) -> int:
        rows = islice(_split(text[: limits.MEGABYTE], separator), _ROWS_BEFORE_HEADER)
        return next((len(row) for row in rows if isinstance(row, list) and _accepts(is_header, row)), 0)

    csv.field_size_limit(max(csv.field_size_limit(), limits.COLLECTION_BYTES))
    widths = {separator: (width(separator), text.count(separator, 0, 200)) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: widths[separator] if widths[separator][0] != 1 else (1, 0))
    return _split(text, best)


def _split(text: str, separator: str) -> Iterator[Cells | None]:
    """The rows, and None for one that an unclosed quote runs to the end of the text."""
    exhausted = False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        yield from io.StringIO(text, newline="")
        exhausted = True

    for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        yield None if exhausted else [cell.strip() for cell in row]


def _workbook(data: bytes) -> dict[str, Iterable[Cells | None]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if data.startswith(ZIP_SIGNATURE):
        _check_extent(open_package(data, limits.COLLECTION_BYTES))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    except CalamineError as error:
        raise InputError(
            f"the workbook is damaged or has a password ({error}); save it again as XLSX or CSV"
        ) from error
    return {name if len(names) > 1 else "": ([*map(_cell_text, row)] for row in grid) for name, grid in grids.items()}


def _check_extent(package: zipfile.ZipFile) -> None:
    """A sheet is read as a full grid, so one far-off or much repeated cell could take all the memory."""
    for name in package.namelist():
        extent = _ods_extent if name == "content.xml" else _xlsx_extent if "worksheets/" in name else None
        if extent and extent(package.read(name)) > limits.SHEET_CELLS:
            raise InputError(f"a sheet spans more than {limits.SHEET_CELLS:,} cells; delete stray cells or split it")


def _xlsx_extent(sheet: bytes) -> int:
    cells = _FILLED_CELL.findall(sheet) or [(b"A", b"1")]
    column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(column)))
    return width * max(int(row) for _, row in cells)


def _ods_extent(content: bytes) -> int:
    cells = row = column = height = width = 0
    for tag, attributes in _ODS_TAG.findall(content):
        repeated = _REPEATED.search(attributes)
        count = int(repeated[1]) if repeated else 1
        if not tag:
            cells, row, height, width = cells + height * width, 0, 0, 0
        elif tag == b"-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value" in attributes:
                height, width = row, max(width, column)
    return cells + height * width


def _cell_text(cell: object) -> str:
    """A cell as text. Three decimals get a fourth, so that they are not taken for thousands."""
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
        return f"{text}0" if len(text.partition(".")[2]) == 3 and not text.startswith("0") else text
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell).strip()
