"""Finding and reading the taxonomies that a user names."""

import os
import shutil
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from http.client import HTTPException
from pathlib import Path

from rdflib import Graph

from hrmatch.errors import InputError
from hrmatch.resources import cache_folder
from hrmatch.taxonomy import onet
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.esco import find_tables, read_esco
from hrmatch.taxonomy.owl import is_ontology, is_owl_xml, read_owl
from hrmatch.taxonomy.skos import parse_rdf, rdf_format, read_skos
from hrmatch.taxonomy.vocabulary import Rows, add_table, core_graph

TableReader = Callable[[Path, Callable[[list[str]], bool]], Rows]

_ESCO_ADDRESS = "https://ec.europa.eu/esco/download/"
_ESCO_ARCHIVE = "ESCO dataset - v1.2.0 - classification - en - csv.zip"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods")


def read_core() -> Source:
    return read_skos(core_graph(), "core", core=True)


def read_sources(names: Sequence[str | Path], read_table: TableReader) -> list[Source]:
    """Read `esco` (a download), archives, folders, SKOS and OWL files, O*NET's tables and vocabulary tables."""
    esco: dict[str, bytes] = {}
    onet_tables: list[tuple[str, Rows]] = []
    sources = []
    for name in names:
        path = _download_esco() if str(name).lower() == "esco" and not Path(name).exists() else Path(name)
        if not path.exists():
            raise InputError(f"{path} does not exist. Name a file or a folder, or `esco` to download ESCO.")
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
        tables = {table: content for file in files for table, content in find_tables(file).items()}
        esco |= tables
        of_onet = [(own, read_table(f, partial(onet.is_header, own))) for f in files if (own := onet.table_name(f))]
        onet_tables += of_onet
        is_release = bool(tables or of_onet)
        others = [
            f
            for f in files
            if rdf_format(f) or is_owl_xml(f) or (not is_release and f.suffix.lower() in _TABLE_SUFFIXES)
        ]
        if not is_release and not others:
            raise InputError(
                f"{path} is no taxonomy. Give ESCO's English CSV archives, O*NET's unpacked tables, a SKOS or OWL "
                "file (.ttl, .rdf, .owl, .nt, .jsonld) or a vocabulary table with a `label` column."
            )
        sources += [_read_file(file, read_table) for file in others]
    return [*([read_esco(esco)] if esco else []), *(onet.read_onet(onet_tables) if onet_tables else []), *sources]


def _read_file(path: Path, read_table: TableReader) -> Source:
    if is_owl_xml(path):
        return read_owl(path)
    if rdf_format(path):
        graph = parse_rdf(path)
        return read_owl(path) if is_ontology(graph) else read_skos(graph, path.name)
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
