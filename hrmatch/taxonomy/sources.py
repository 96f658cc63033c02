"""Finding and reading the taxonomies that a user names."""

import os
import shutil
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Callable, Sequence
from http.client import HTTPException
from pathlib import Path

from rdflib import Graph

from hrmatch.errors import InputError
from hrmatch.resources import cache_folder
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.esco import find_tables, read_esco
from hrmatch.taxonomy.skos import parse_rdf, rdf_format, read_skos
from hrmatch.taxonomy.vocabulary import Rows, add_table, core_graph

TableReader = Callable[[Path, Callable[[list[str]], bool]], Rows]

_ESCO_ADDRESS = "https://ec.europa.eu/esco/download/"
_ESCO_ARCHIVE = "ESCO dataset - v1.2.0 - classification - en - csv.zip"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods")


def read_core() -> Source:
    return read_skos(core_graph(), "core", core=True)


def read_sources(names: Sequence[str | Path], read_table: TableReader) -> list[Source]:
    """Read `esco` (a download), archives, folders, RDF files and vocabulary tables."""
    esco: dict[str, bytes] = {}
    sources = []
    for name in names:
        path = _download_esco() if str(name).lower() == "esco" and not Path(name).exists() else Path(name)
        if not path.exists():
            raise InputError(f"{path} does not exist. Name a file or a folder, or `esco` to download ESCO.")
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
        tables = {table: content for file in files for table, content in find_tables(file).items()}
        esco |= tables
        others = [f for f in files if rdf_format(f) or (not tables and f.suffix.lower() in _TABLE_SUFFIXES)]
        if not tables and not others:
            raise InputError(
                f"{path} is no taxonomy. Give ESCO's English CSV archives, a SKOS file (.ttl, .rdf, .nt, "
                ".jsonld) or a vocabulary table with a `label` column."
            )
        sources += [_read_file(file, read_table) for file in others]
    return [read_esco(esco), *sources] if esco else sources


def _read_file(path: Path, read_table: TableReader) -> Source:
    if rdf_format(path):
        return read_skos(parse_rdf(path), path.name)
    graph = Graph(store="SimpleMemory")
    add_table(graph, path, read_table(path, lambda cells: "label" in (cell.strip().lower() for cell in cells)))
    return read_skos(graph, path.name)


def _download_esco() -> Path:
    archive = cache_folder("downloads") / _ESCO_ARCHIVE
    if archive.exists():
        return archive
    address = os.environ.get("HRMATCH_ESCO_URL", _ESCO_ADDRESS) + urllib.parse.quote(_ESCO_ARCHIVE)
    part = archive.with_suffix(f".{os.getpid()}.part")
    try:
        with urllib.request.urlopen(address, timeout=60) as response, part.open("wb") as file:
            shutil.copyfileobj(response, file)
        zipfile.ZipFile(part).close()
        return part.replace(archive)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        part.unlink(missing_ok=True)
        raise InputError(
            f"ESCO could not be downloaded from {address} ({error}). Fetch the English CSV archive from "
            "https://esco.ec.europa.eu and run `hrmatch kb add ARCHIVE`."
        ) from error
