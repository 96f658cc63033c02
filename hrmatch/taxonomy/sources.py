"""Finding and reading the taxonomies that a user names."""

import os
import re
import shutil
import tempfile
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from http.client import HTTPException
from pathlib import Path

from rdflib import Graph

from hrmatch.errors import InputError
from hrmatch.resources import cache_folder
from hrmatch.taxonomy import onet
from hrmatch.taxonomy.concepts import Source
from hrmatch.taxonomy.esco import RELATION_TABLES, files_in, find_tables, read_esco, read_relations
from hrmatch.taxonomy.esco_languages import read_translated, table_of
from hrmatch.taxonomy.owl import is_ontology, is_owl_xml, read_owl
from hrmatch.taxonomy.skos import parse_rdf, rdf_format, read_skos
from hrmatch.taxonomy.vocabulary import Rows, add_table, core_graph

TableReader = Callable[[Path, Callable[[list[str]], bool]], Rows]

_ESCO_ADDRESS = "https://ec.europa.eu/esco/download/"
_ESCO_ARCHIVE = "ESCO dataset - v1.2.0 - classification - {} - csv.zip"
_ESCO = re.compile(r"esco(?::([a-z]{2}))?")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods")


def read_core() -> Source:
    return read_skos(core_graph(), "core", core=True)


def read_sources(names: Sequence[str | Path], read_table: TableReader) -> list[Source]:
    """Read `esco` or `esco:de` (downloads), archives, folders, SKOS and OWL files, O*NET's and vocabulary tables."""
    esco: dict[str, bytes] = {}
    translated: list[tuple[str, list[dict[str, str]]]] = []
    onet_tables: list[tuple[str, Rows]] = []
    sources = []
    for name in names:
        asked = None if Path(name).exists() else _ESCO.fullmatch(str(name).lower())
        path = _download_esco(asked[1] or "en") if asked else Path(name)
        if not path.exists():
            raise InputError(f"{path} does not exist. Name a file or a folder, or `esco` to download ESCO.")
        files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
        tables = {table: content for file in files for table, content in find_tables(file).items()}
        in_other_languages = [table for file in files for table in _translated(file, read_table)]
        esco = tables | esco if in_other_languages and tables.keys() <= set(RELATION_TABLES) else esco | tables
        translated += in_other_languages
        of_onet = [(own, read_table(f, partial(onet.is_header, own))) for f in files if (own := onet.table_name(f))]
        onet_tables += of_onet
        is_release = bool(tables or in_other_languages or of_onet)
        others = [
            f
            for f in files
            if rdf_format(f) or is_owl_xml(f) or (not is_release and f.suffix.lower() in _TABLE_SUFFIXES)
        ]
        if not is_release and not others:
            raise InputError(
                f"{path} is no taxonomy. Give ESCO's CSV archives, O*NET's unpacked tables, a SKOS or OWL "
                "file (.ttl, .rdf, .owl, .nt, .jsonld) or a vocabulary table with a `label` column."
            )
        sources += [_read_file(file, read_table) for file in others]
    return [*_read_esco(esco, translated), *(onet.read_onet(onet_tables) if onet_tables else []), *sources]


def _read_esco(tables: dict[str, bytes], translated: list[tuple[str, list[dict[str, str]]]]) -> Iterator[Source]:
    if tables.keys() - set(RELATION_TABLES if translated else ()):
        yield read_esco(tables)
    relations = read_relations(tables if translated else {})
    yield from (read_translated(name, rows, relations) for name, rows in translated)


def _translated(path: Path, read_table: TableReader) -> Iterator[tuple[str, list[dict[str, str]]]]:
    """The rows of ESCO's tables in other languages. A vocabulary table may have such a name too."""
    if path.suffix.lower() == ".zip":
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files_in(path, table_of).items():
                (member := Path(folder, name.removesuffix(".gz"))).write_bytes(content)
                yield from _translated(member, read_table)
    elif table_of(path.name):
        table = read_table(path, lambda cells: not {"concepturi", "concept uri", "label"}.isdisjoint(cells))
        rows = [{name.replace(" ", ""): cell for name, cell in row.items()} for _, row in table]
        if not rows or "concepturi" in rows[0]:
            yield path.name, rows


def _read_file(path: Path, read_table: TableReader) -> Source:
    if is_owl_xml(path):
        return read_owl(path)
    if rdf_format(path):
        graph = parse_rdf(path)
        return read_owl(path) if is_ontology(graph) else read_skos(graph, path.name)
    graph = Graph(store="SimpleMemory")
    add_table(graph, path, read_table(path, lambda cells: "label" in (cell.strip().lower() for cell in cells)))
    return read_skos(graph, path.name)


def _download_esco(language: str) -> Path:
    archive = cache_folder("downloads") / _ESCO_ARCHIVE.format(language)
    if archive.exists():
        return archive
    address = os.environ.get("HRMATCH_ESCO_URL", _ESCO_ADDRESS) + urllib.parse.quote(archive.name)
    part = archive.with_suffix(f".{os.getpid()}.part")
    try:
        with urllib.request.urlopen(address, timeout=60) as response, part.open("wb") as file:
            shutil.copyfileobj(response, file)
        zipfile.ZipFile(part).close()
        return part.replace(archive)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        part.unlink(missing_ok=True)
        raise InputError(
            f"ESCO could not be downloaded from {address} ({error}). Fetch the CSV archive from "
            "https://esco.ec.europa.eu and run `hrmatch kb add ARCHIVE`."
        ) from error
