"""Files that hang, swamp or overflow a parser."""

import gzip
import io
import zipfile
import zlib

MEGABYTE = 1 << 20


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _stream(content, entries=b""):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(content), content)


def _pdf(resources, *streams):
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<<%s>>>>" % resources
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[3 0 R]/Count 1>>", page, *streams]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def slow_pdf():
    """A form of a million idle operators, drawn a hundred thousand times."""
    form = _stream(zlib.compress(b"0 g " * 1_000_000), b"/Subtype/Form/BBox[0 0 9 9]/Filter/FlateDecode")
    return _pdf(b"/XObject<</A 5 0 R>>", _stream(zlib.compress(b"/A Do " * 100_000), b"/Filter/FlateDecode"), form)


def greedy_pdf():
    """Forms that each draw the next a hundred times, and so come to 10^12 objects."""
    entries = b"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</A %d 0 R>>>>"
    forms = [_stream(b"/A Do " * 100, entries % number) for number in range(6, 11)]
    last = _stream(b"0 0 1 1 re f " * 100, b"/Subtype/Form/BBox[0 0 9 9]")
    return _pdf(b"/XObject<</A 5 0 R>>", _stream(b"/A Do"), *forms, last)


def huge_png(side):
    def chunk(kind, content):
        return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)

    header = chunk(b"IHDR", side.to_bytes(4) * 2 + bytes([8, 0, 0, 0, 0]))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(side))) + chunk(b"IEND", b"")


def bombs(size=11 * MEGABYTE):
    """By name, each with the words of its refusal."""
    filler = b" " * size
    entities = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(9))
    laughs = b'<!DOCTYPE a [<!ENTITY e0 "ha">%s]><a>&e9;</a>' % entities
    nested = b"<a>" * 5000 + b"</a>" * 5000
    return {
        "bomb.zip": (zipped({"cv.txt": filler}), "archive bomb"),
        "bomb.docx": (zipped({"word/document.xml": filler}), "archive bomb"),
        "bomb.odt": (zipped({"content.xml": filler}), "archive bomb"),
        "bomb.xlsx": (zipped({"xl/sharedStrings.xml": filler}), "archive bomb"),
        "bomb.ods": (zipped({"content.xml": filler}), "archive bomb"),
        "bomb.csv.gz": (gzip.compress(filler), "archive bomb"),
        "bomb.jsonl.gz": (gzip.compress((b" " * 99 + b"\n") * (size // 100)), "archive bomb"),
        "laughs.xml": (laughs, "XML"),
        "laughs.docx": (zipped({"word/document.xml": laughs}), "XML"),
        "laughs.odt": (zipped({"content.xml": laughs}), "XML"),
        "deep.docx": (zipped({"word/document.xml": nested}), "limits"),
        "deep.json": (b'{"a":' * 100_000, "nested too deeply"),
        "huge.png": (huge_png(50_000), "OCR"),
    }
