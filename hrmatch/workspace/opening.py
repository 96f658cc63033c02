"""From paths, uploads and mappings to documents."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from hrmatch.documents import (
    Columns,
    Document,
    Failure,
    Parcel,
    Upload,
    find_files,
    limits,
    read_parcel,
    record_from_mapping,
    unpack,
)
from hrmatch.documents.sources import Source, check_size
from hrmatch.errors import InputError
from hrmatch.profiles import Kind
from hrmatch.workspace.session import StrPath
from hrmatch.workspace.workers import mapped

Input = StrPath | Upload | Mapping[str, Any]

_WORTH_WORKERS = 40  # in ordinary documents
_MOST_WAITING = 500
_MOST_WAITING_BYTES = 100 * limits.MEGABYTE


def documents_of(
    inputs: Iterable[Input],
    kind: Kind,
    columns: Mapping[str, str] | None = None,
    scheduler: str | None = None,
    on_columns: Callable[[Columns], None] | None = None,
) -> Iterator[Document | Failure]:
    """`on_columns` is told what became of the columns of each file of records."""
    paths, uploads = [], []
    for number, given in enumerate(inputs, 1):
        if isinstance(given, str | os.PathLike):
            paths.append(Path(given))
        elif isinstance(given, Upload):
            uploads.append(given)
        else:
            yield _from_mapping(given, kind, f"record {number}")
    files, failures = find_files(paths)
    yield from failures
    exports = {file for file in files if _is_export(file)}
    others: list[Path | Upload] = [*(file for file in files if file not in exports), *uploads]
    unpacked = chain.from_iterable(unpack(file, kind, columns, survey=bool(on_columns)) for file in others)
    for batch in _batches(unpacked):
        parcels = [found for found in batch if isinstance(found, Parcel)]
        read = _read(parcels, scheduler)
        for found in batch:
            if isinstance(found, Parcel):
                yield from next(read)
            elif not isinstance(found, Columns):
                yield found
            elif on_columns:
                on_columns(found)
        next(read, None)
    for file in sorted(exports):
        yield from _exported(file, kind)


def _from_mapping(given: Mapping[str, Any], kind: Kind, source: str) -> Document | Failure:
    try:
        record = record_from_mapping(given, kind)
        return Document(record, source, "", True, msgspec.json.encode(given, enc_hook=str), "record")
    except InputError as error:
        return Failure(source, str(error))
    except (RecursionError, UnicodeError, TypeError) as error:
        return Failure(source, f"it cannot be kept as JSON ({error}); give plain text, numbers, lists and objects")


def _batches(unpacked: Iterable[Any]) -> Iterator[list[Any]]:
    """Runs that are small enough to hold in memory while their parcels are read."""
    batch, size = [], 0
    for found in unpacked:
        batch.append(found)
        size += len(found.data if isinstance(found, Parcel) else getattr(found, "original", b""))
        if len(batch) == _MOST_WAITING or size > _MOST_WAITING_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _read(parcels: list[Parcel], scheduler: str | None) -> Iterator[list[Document | Failure]]:
    if parcels:
        yield from mapped(read_parcel, parcels, sum(parcel.weight for parcel in parcels) >= _WORTH_WORKERS, scheduler)


def _is_export(file: Path) -> bool:
    """Turtle, N-Triples, or JSON-LD in our own ontology and not, say, schema.org's."""
    source = Source.of(file)
    if source.suffix in (".jsonld", ".json"):
        with suppress(InputError), source.open() as stream:
            return b'"urn:hrmatch:ontology#' in stream.read(4096)
    return source.suffix in (".ttl", ".nt")


def _exported(file: Path, kind: Kind) -> Iterator[Document | Failure]:
    from hrmatch.rdf.reading import read_export

    source = Source.of(file)
    try:
        with source.open() as stream:
            while stream.read(limits.MEGABYTE):
                check_size(stream.tell(), limits.EXPORT_BYTES)
    except InputError as error:
        yield Failure(source.label, str(error))
    else:
        yield from read_export(file, kind)
