"""Rows of CSV, TSV, XLSX, XLS and ODS files, with the numbers that a spreadsheet shows for them."""

import csv
import datetime
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from hrmatch.documents import limits
from hrmatch.documents.archives import open_package
from hrmatch.documents.sources import Source, StrPath, naming
from hrmatch.documents.text import decode
from hrmatch.errors import InputError

IsHeader = Callable[[list[str]], bool]
Cells = list[str]

_SEPARATORS = ",;\t|"
_ROWS_BEFORE_HEADER = 50
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class NoHeaderError(InputError):
    """No row of a table passes for its header."""


class Row:
    """A row below the header. `problem` says why its cells cannot be trusted."""

    def __init__(self, sheet: str, number: int, header: Cells, cells: Cells, problem: str = "") -> None:
        self.number = number
        self.place = f"sheet {sheet}, row {number}" if sheet else f"row {number}"
        self.cells = [
            (name, cells[index] if index < len(cells) else "") for index, name in enumerate(header) if name
        ]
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
                cells[name.lower()] = cells.get(name.lower()) or cell
            yield row.number, cells


def table_rows(data: bytes, is_header: IsHeader) -> Iterator[Row]:
    """The rows of a text table, or of every visible sheet that has a header."""
    sheets = _workbook(data) if data.startswith((_ZIP, _OLE)) else {"": _delimited(decode(data), is_header)}
    found = False
    first: Cells = []
    for sheet, rows in sheets.items():
        header: Cells = []
        for number, row in enumerate(rows, 1):
            if isinstance(row, csv.Error):
                problem = "a quote opens here and is not closed; close it, and double any quote within a cell"
                yield Row(sheet, number, [], [], problem)
            elif header:
                if any(row) and row != header:
                    yield Row(sheet, number, header, row)
            elif _accepts(is_header, row):
                header, found = [" ".join(name.split()) for name in row], True
            elif number > _ROWS_BEFORE_HEADER:
                break
            elif sum(map(bool, row)) > sum(map(bool, first)):
                first = row
    if not found:
        seen = ", ".join(cell[:30] for cell in first[:12] if cell)
        raise NoHeaderError(f"no header row with the expected columns (found: {seen or 'nothing'})")


def _accepts(is_header: IsHeader, row: Cells) -> bool:
    return any(row) and is_header([" ".join(cell.lower().split()) for cell in row])


def _delimited(text: str, is_header: IsHeader) -> Iterator[Cells | csv.Error]:
    """Rows by the separator under which the header has the most columns."""

    def width(separator: str) -> int:
        rows = islice(_split(text[: limits.MEGABYTE], separator), _ROWS_BEFORE_HEADER)
        return next((len(row) for row in rows if isinstance(row, list) and _accepts(is_header, row)), 0)

    csv.field_size_limit(max(csv.field_size_limit(), limits.COLLECTION_BYTES))
    widths = {separator: (width(separator), text.count(separator, 0, 200)) for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: widths[separator] if widths[separator][0] != 1 else (1, 0))
    return _split(text, best)


def _split(text: str, separator: str) -> Iterator[Cells | csv.Error]:
    exhausted = False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        yield from io.StringIO(text, newline="")
        exhausted = True

    for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        yield csv.Error() if exhausted else [cell.strip() for cell in row]


def _workbook(data: bytes) -> dict[str, Iterable[Cells | csv.Error]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if data.startswith(_ZIP):
        open_package(data, limits.COLLECTION_BYTES)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        grids = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except CalamineError as error:
        raise InputError(
            f"the workbook is damaged or has a password ({error}); save it again as XLSX or CSV"
        ) from error
    return {
        name if len(names) > 1 else "": ([*map(_cell_text, row)] for row in grid)
        for name, grid in grids.items()
    }


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
        return f"{text}0" if len(text.partition(".")[2]) == 3 and not text.startswith("0") else text
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell).strip()
