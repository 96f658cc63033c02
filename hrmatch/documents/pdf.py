"""PDF files, through PDFium. It is not thread-safe: read PDFs in processes."""

from contextlib import closing

import pypdfium2 as pdfium

from hrmatch.documents import limits
from hrmatch.documents.layout import reading_order
from hrmatch.documents.pdf_glyphs import page_spans
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.errors import InputError


def read_pdf(data: bytes) -> Part:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            return _read(document, data)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("the PDF is protected by a password; save a copy without one") from error
        raise InputError("the PDF is damaged or is not a PDF; export it again") from error


def _read(document: pdfium.PdfDocument, data: bytes) -> Part:
    if len(document) > limits.PDF_PAGES:
        raise InputError(f"the PDF has more than the limit of {limits.PDF_PAGES} pages; split it")
    lines: list[str] = []
    hidden: list[str] = []
    for page in document:
        with closing(page):
            spans, unseen = page_spans(page)
        lines += reading_order(spans)
        hidden += unseen
    if not lines:
        raise InputError("the PDF has no text; a scan needs OCR")
    return Part({"text": "\n".join(lines)}, data, warnings=hidden_text_warnings(hidden))
