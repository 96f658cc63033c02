"""Writing a report to a file. Users' text stays text: HTML escapes it, and XLSX never reads it as a formula."""

import base64
import io
import os
from pathlib import Path
from typing import Literal

from hrmatch.encoding.languages import is_right_to_left
from hrmatch.errors import InputError
from hrmatch.reports.direction import direction_of, isolated
from hrmatch.reports.report import Amount, Bars, Report, Share, shown
from hrmatch.resources import shipped
from hrmatch.taxonomy.translations import language_code

_MOST_HTML_ROWS = 2000
_MOST_SHEET_ROWS = 1_048_575
_WIDEST = 60


def checked_path(path: str | os.PathLike[str]) -> Path:
    file = Path(path)
    if file.suffix.lower() not in (".html", ".xlsx"):
        raise InputError(f"A report cannot be saved as {file.name!r}. End the name in .html or .xlsx.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} to save {file.name} in. Create it first.")
    return file


def save(result: object, path: str | os.PathLike[str], language: str | None = None) -> None:
    """Save a shortlist, gaps, a plan or an assignment. The name's ending chooses HTML or XLSX.

    For a reader of a `language` such as "ar", pages and sheets run from right to left.
    """
    from hrmatch.reports.views import report_of

    file, report = checked_path(path), report_of(result)
    content = rendered(report, "html" if file.suffix.lower() == ".html" else "xlsx", language)
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Choose another place.") from error


def rendered(report: Report, format: Literal["html", "xlsx"], language: str | None = None) -> bytes:
    """The file that `save` writes."""
    from_right = bool(language and is_right_to_left(language_code(language)))
    return _html(report, from_right) if format == "html" else _xlsx(report, from_right)


def _charts(report: Report, format: str) -> list[tuple[str, bytes]]:
    from hrmatch.reports.charts import drawn

    filled = (own for own in report.charts if (own.labels if isinstance(own, Bars) else all(own.series.values())))
    return [(chart.title, drawn(chart, format)) for chart in filled]


def _html(report: Report, from_right: bool) -> bytes:
    from jinja2 import Template

    source = shipped("kb", "templates", "report.html").read_text(encoding="utf-8")
    charts = [(title, base64.b64encode(image).decode()) for title, image in _charts(report, "svg")]
    page = Template(source, autoescape=True, trim_blocks=True)
    helpers = {"shown": shown, "direction_of": direction_of, "isolated": isolated}
    return page.render(helpers, report=report, charts=charts, most=_MOST_HTML_ROWS, from_right=from_right).encode()


def _xlsx(report: Report, from_right: bool) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        styles = {
            (is_heading, direction): book.add_format({"bold": is_heading, "reading_order": order})
            for is_heading in (False, True)
            for order, direction in enumerate(("ltr", "rtl"), 1)
        }
        patterns = {float: "0.000", Amount: "#,##0.00", Share: "0%"}
        formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in patterns.items()}
        summary, lines = book.add_worksheet("Summary"), [report.title, *report.notes, *report.warnings]
        for row, line in enumerate(lines):
            summary.write_string(row, 0, line, styles[not row, direction_of(line)])
        for place, (title, image) in enumerate(_charts(report, "png")):
            summary.insert_image(len(lines) + 1, 13 * place, title, {"image_data": io.BytesIO(image)})
        for table in report.tables:
            if len(table.rows) > _MOST_SHEET_ROWS:
                raise InputError(f"{table.title!r} has more rows than a sheet holds. Use --format json instead.")
            sheet = book.add_worksheet(table.title)
            for row, cells in enumerate([table.headings, *table.rows]):
                for column, value in enumerate(cells):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value, styles[not row, direction_of(value)])
                    elif value is not None:
                        sheet.write_number(row, column, value, formats.get(type(value)))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table.rows), len(table.headings) - 1)
            sheet.autofit(7 * _WIDEST)
        for sheet in book.worksheets() if from_right else ():
            sheet.right_to_left()
    return content.getvalue()
