"""Results as files to save."""

import io
from collections.abc import Iterable
from typing import Any, Literal

from starlette.responses import Response

from hrmatch.plain_text import write_rows
from hrmatch.reports.report import Report

Format = Literal["csv", "xlsx"]

_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
    "toml": "application/toml",
}


def download(content: bytes, name: str) -> Response:
    """`name` is ours: no user's text goes into a header."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    write_rows(rows, text)
    return text.getvalue()


def csv_download(rows: Iterable[Iterable[Any]], stem: str) -> Response:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark."""
    return download(csv_text(rows).encode("utf-8-sig"), f"{stem}.csv")


def report_download(report: Report, stem: str, format: Format, language: str | None) -> Response:
    """A workbook holds the whole report, and CSV its first table."""
    from hrmatch.reports.saving import rendered

    if format == "csv":
        return csv_download([report.tables[0].headings, *report.tables[0].rows], stem)
    return download(rendered(report, "xlsx", language), f"{stem}.xlsx")
