"""The limits beyond which input is refused. `docs/input-formats.md` states them."""

MEGABYTE = 1 << 20

DOCUMENT_BYTES = 50 * MEGABYTE
TEXT_BYTES = 2 * MEGABYTE
COLLECTION_BYTES = 256 * MEGABYTE  # a table or a JSON file; JSON Lines and ZIP are streamed
EXPORT_BYTES = 1024 * MEGABYTE
LINE_CHARACTERS = 10 * MEGABYTE
TEXT_CHARACTERS = 500_000
ENTRIES = 5_000  # in one list of a record
PDF_PAGES = 100
OCR_PAGES = 10
IMAGE_PIXELS = 60_000_000
SHEET_CELLS = 10_000_000
ARCHIVE_MEMBERS = 100_000
ARCHIVE_DIRECTORY_BYTES = 20 * MEGABYTE
ARCHIVE_DEPTH = 2
EXPANSION = 200  # unpacked size over packed size, once past EXPANSION_FLOOR
EXPANSION_FLOOR = 10 * MEGABYTE
NESTING = 32
MARKUP_NESTING = 256
FAILURES_IN_A_ROW = 10_000

PARSE_SECONDS = 10  # of processor time, for a document or for each record of a collection
PARSE_BYTES = 1024 * MEGABYTE
SECONDS_A_MEGABYTE = 2  # more of each for a collection, by its size
BYTES_A_BYTE = 16
MOST_PARSE_BYTES = 4096 * MEGABYTE
OCR_SECONDS = 60  # for each page
OCR_BYTES = 2048 * MEGABYTE

SMALLEST_POINTS = 3.0  # smaller print counts as hidden
NARROWEST_PERCENT = 20  # of the letters' usual width
LEAST_CONTRAST = 24  # out of 255, in the colour channel that differs most
