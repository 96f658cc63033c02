"""The limits beyond which input is refused. `docs/input-formats.md` states them."""

MEGABYTE = 1 << 20

DOCUMENT_BYTES = 50 * MEGABYTE
COLLECTION_BYTES = 256 * MEGABYTE  # a table or a JSON file; JSON Lines and ZIP are streamed
LINE_CHARACTERS = 10 * MEGABYTE
TEXT_CHARACTERS = 500_000
PDF_PAGES = 100
OCR_PAGES = 10
IMAGE_PIXELS = 60_000_000
SHEET_CELLS = 10_000_000
ARCHIVE_MEMBERS = 100_000
ARCHIVE_DEPTH = 2
EXPANSION = 200  # unpacked size over packed size, once past EXPANSION_FLOOR
EXPANSION_FLOOR = 10 * MEGABYTE
NESTING = 32
MARKUP_NESTING = 256
SMALLEST_POINTS = 3.0  # smaller print counts as hidden
LEAST_CONTRAST = 24  # out of 255, in the colour channel that differs most
