"""JSON and JSON Lines."""

import io
import json
from collections.abc import Iterator, Mapping
from typing import IO, Any

from hrmatch.documents import limits
from hrmatch.documents.fields import field_of
from hrmatch.documents.results import Part
from hrmatch.documents.text import decode
from hrmatch.errors import InputError
from hrmatch.profiles.records import FACETS, Kind


def parse_json(text: str) -> Any:
    """Parse JSON. Line breaks within strings and the NaN that data frames write are let through."""
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError(f"not valid JSON at {place} ({error.msg}); correct it there") from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply; flatten it") from error
    except ValueError as error:
        raise InputError("the JSON holds a number that is too long; put it in quotes") from error


def as_bytes(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def read_json_lines(stream: IO[bytes]) -> Iterator[Part]:
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS), ""), 1):
        if len(line) == limits.LINE_CHARACTERS:
            limit = limits.LINE_CHARACTERS // limits.MEGABYTE
            raise InputError(f"line {number} is over the limit of {limit} MB, so reading stopped; shorten it")
        if line := line.strip(" \t\n\ufeff\x1a"):
            yield _line_part(line, f"line {number}")


def _line_part(line: str, place: str) -> Part:
    try:
        original = line.encode()
        return Part(parse_json(line), original, place)
    except UnicodeEncodeError:
        return Part(InputError("not UTF-8; save the file as UTF-8"), b"", place)
    except InputError as error:
        return Part(error, b"", place)


def read_json(data: bytes, kind: Kind) -> Iterator[Part]:
    """One record, a list of them, an object that wraps such a list, or JSON Lines under another name."""
    text = decode(data)
    try:
        value = parse_json(text)
    except InputError as error:
        cause = error.__cause__
        if (
            isinstance(cause, json.JSONDecodeError)
            and cause.msg == "Extra data"
            and text.count("\n", 0, cause.pos) == 1
        ):
            yield from read_json_lines(io.BytesIO(data))
            return
        raise
    records = _records(value, kind)
    if records is None:
        yield Part(value, data)
    else:
        yield from record_parts(records)


def record_parts(records: list[Any]) -> Iterator[Part]:
    return (Part(record, as_bytes(record), f"record {number}") for number, record in enumerate(records, 1))


def _records(value: Any, kind: Kind) -> list[Any] | None:
    if isinstance(value, list):
        return value
    if not isinstance(value, Mapping) or any(field_of(kind, key) in ("id", "text") for key in value):
        return None
    if "@context" in value or "@graph" in value:
        from hrmatch.documents.job_posting import is_posting, postings

        return None if is_posting(value) else list(postings(value))
    if any(field_of(kind, key) in ("title", "personal", *FACETS) for key in value):
        return None
    lists = [
        items
        for key, items in value.items()
        if field_of(kind, key) in (None, "openings")
        and isinstance(items, list)
        and items
        and isinstance(items[0], dict)
    ]
    return lists[0] if len(lists) == 1 else None
