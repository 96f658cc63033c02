"""How many of the reference words hrmatch finds in PDFs, and how fast, beside pypdf.

    python benchmarks/pdf_text.py PDF_FOLDER REFERENCE.jsonl.gz

The reference has an `id` and a `text` for each file, which is named by its id. Words are counted with
their repeats, after the same repair of mojibake on both sides. pypdf is needed only here.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import ftfy
import pypdf
import pypdfium2

from hrmatch.documents import Document, read_file


def with_hrmatch(path: Path) -> str:
    return "\n".join(item.record.text for item in read_file(path, "cv") if isinstance(item, Document))


def with_pypdf(path: Path) -> str:
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)


def with_pdfium(path: Path) -> str:
    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


READERS: dict[str, Callable[[Path], str]] = {
    "hrmatch": with_hrmatch,
    "pypdf": with_pypdf,
    "PDFium's own text": with_pdfium,
}


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", ftfy.fix_text(text).lower()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.pdf"))
    with gzip.open(options.reference, "rt", encoding="utf-8") as lines:
        texts = {str(record["id"]): record["text"] for record in map(json.loads, lines)}
    expected = [words(texts[path.stem]) for path in files]
    print(f"{len(files)} files\n{'reader':<20}{'words found':>12}{'worst file':>12}{'files/s':>10}")
    for name, read in READERS.items():
        read(files[0])
        started = time.perf_counter()
        results = [read(path) for path in files]
        rate = len(files) / (time.perf_counter() - started)
        counts = [((words(text) & want).total(), want.total()) for text, want in zip(results, expected, strict=True)]
        overall = sum(found for found, _ in counts) / sum(total for _, total in counts)
        worst = min(found / total for found, total in counts if total)
        print(f"{name:<20}{overall:>12.2%}{worst:>12.2%}{rate:>10.1f}")


if __name__ == "__main__":
    main()
