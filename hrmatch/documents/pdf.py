"""PDF files, through PDFium. It is not thread-safe, so only `isolation` may run this."""

import re
from contextlib import closing, suppress
from typing import Any

import pypdfium2 as pdfium

from hrmatch.documents import europass, limits, ocr
from hrmatch.documents.layout import reading_order
from hrmatch.documents.margins import without_margins
from hrmatch.documents.pdf_glyphs import page_spans
from hrmatch.documents.pdf_visibility import pictures
from hrmatch.documents.results import Part, hidden_text_warnings
from hrmatch.documents.sections import section
from hrmatch.errors import InputError

_STAMP_WORDS = 8  # a scanner's stamp or a page number may be real text on a scanned page
_OCR_SIDE = 2000
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)([-\xad])\n([a-zà-ÿ]+)(\S*) ?")
_WORD = re.compile(r"[^\W\d_]{4,}")
_PRINTED_SHARE = 0.7


def read_pdf(data: bytes) -> Part:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            text, warnings = _text(document)
            embedded = _embedded_europass(document)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("the PDF is protected by a password; save a copy without one") from error
        raise InputError("the PDF is damaged or is not a PDF; export it again") from error
    if embedded is not None and _is_printed(embedded, text):
        return Part(embedded, data, warnings=warnings)
    if embedded is not None:
        warnings += ("the attached Europass data differs from the pages, so the pages were read",)
    return Part({"text": text}, data, warnings=warnings)


def _text(document: pdfium.PdfDocument) -> tuple[str, tuple[str, ...]]:
    if len(document) > limits.PDF_PAGES:
        raise InputError(f"the PDF has more than the limit of {limits.PDF_PAGES} pages; split it")
    pages: list[list[str]] = []
    unseen_by_page: list[list[str]] = []
    scans: list[int] = []
    for index, page in enumerate(document):
        with closing(page):
            spans, unseen = page_spans(page)
            if sum(len(span.text.split()) for span in spans) < _STAMP_WORDS and _is_picture(page, bool(spans)):
                scans.append(index)
        pages.append(reading_order(spans))
        unseen_by_page.append(unseen)
    hidden = [word for index, words in enumerate(unseen_by_page) for word in _not_overleaf(words, pages, index)]
    warnings = _read_scans(document, scans, pages) + hidden_text_warnings(hidden)
    text = "\n".join(line for lines in without_margins(pages) for line in lines)
    if not text:
        found = "only hidden text" if hidden else "no text, even for OCR"
        raise InputError(f"the PDF has {found}; ask for a readable copy")
    return _mend_words(text), warnings


def _not_overleaf(hidden: list[str], pages: list[list[str]], index: int) -> list[str]:
    """A line that a page break cuts is drawn on both pages, and hides nothing where it is clipped."""
    if not hidden:
        return []
    edges = [*(pages[index - 1][-2:] if index else ()), *(line for page in pages[index + 1 :][:1] for line in page[:2])]
    shown = set(" ".join(edges).split())
    return [word for word in hidden if word.strip() not in shown]


def _is_picture(page: pdfium.PdfPage, has_text: bool) -> bool:
    """Whether a page is mostly an image or, having no text at all, holds an image or drawn letters."""
    images, is_scan = pictures(page)
    if has_text:
        return is_scan
    return bool(images) or sum(1 for _ in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_PATH])) > 20


def _read_scans(document: pdfium.PdfDocument, scans: list[int], pages: list[list[str]]) -> tuple[str, ...]:
    """Replace the scanned pages' lines by what OCR reads, and say what happened."""
    if not scans:
        return ()
    if not ocr.available():
        if all(index in scans or not lines for index, lines in enumerate(pages)):
            raise InputError(f"the PDF is only an image, which needs OCR; {ocr.REMEDY}")
        return (f"page {', '.join(str(index + 1) for index in scans)}: an image, not read; {ocr.REMEDY}",)
    for index in scans[: limits.OCR_PAGES]:
        with closing(document[index]) as page:
            image = page.render(scale=_OCR_SIDE / max(page.get_size())).to_pil()
            pages[index] = ocr.recognise(image) or pages[index]
    unread = f"OCR read only the first {limits.OCR_PAGES} scanned pages"
    return (ocr.WARNING, unread) if len(scans) > limits.OCR_PAGES else (ocr.WARNING,)


def _mend_words(text: str) -> str:
    """Rejoin a word broken over two lines. A hard hyphen stays unless the word occurs without it."""

    def mend(match: re.Match[str]) -> str:
        start, hyphen, end, punctuation = match.groups()
        whole = hyphen == "\xad" or (start + end).lower() in vocabulary
        return start + ("" if whole else "-") + end + punctuation + ("\n" if match[0].endswith(" ") else "")

    text = text.replace("-\xad\u2010", "-")
    if "-\n" not in text and "\xad\n" not in text:
        return text
    vocabulary = set(_WORD.findall(text.lower()))
    return _BROKEN_WORD.sub(mend, text)


def _embedded_europass(document: pdfium.PdfDocument) -> dict[str, Any] | None:
    for index in range(document.count_attachments()):
        attachment = document.get_attachment(index)
        if attachment.get_name().lower().endswith(".xml"):
            with suppress(InputError, pdfium.PdfiumError):
                return europass.fields_from_xml(bytes(attachment.get_data()))
    return None


def _is_printed(fields: dict[str, Any], text: str) -> bool:
    """Whether attached data says what the pages say, so that it cannot smuggle in unseen claims."""
    attached = set(_WORD.findall(section("", list(fields.values())).lower()))
    return len(attached & set(_WORD.findall(text.lower()))) >= _PRINTED_SHARE * len(attached)
