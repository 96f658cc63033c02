"""Vocabulary tables, the form in which the core is written and extended, as SKOS."""

import csv
import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path
from urllib.parse import quote

from rdflib import RDF, SKOS, Graph, Literal, URIRef

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS
from hrmatch.resources import shipped
from hrmatch.taxonomy.concepts import CORE
from hrmatch.taxonomy.skos import HR

Rows = Iterable[tuple[int, Mapping[str, str]]]

_TEXT_COLUMNS = {"synonyms": SKOS.altLabel, "ambiguous": HR.ambiguousLabel, "code": SKOS.notation}
_COLUMNS = ("label", "facet", "broader", "implies", "esco", "description", *_TEXT_COLUMNS)
_TRANSLATED = re.compile(r"(label|synonyms)[_ ]([a-z]{2})")
_OTHER_HEADINGS = {"parent": "broader", "aliases": "synonyms", "altlabels": "synonyms", "definition": "description"}


def core_graph() -> Graph:
    graph = Graph(store="SimpleMemory")
    for path in sorted(shipped("kb", "vocabulary").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            add_table(graph, path, enumerate(csv.DictReader(file), start=2))
    return graph


def add_table(graph: Graph, path: Path, rows: Rows) -> None:
    """Add a table's concepts. Their facet is the `facet` column, else the start of the file's name."""
    usual = next((facet for facet in FACETS if path.name.lower().startswith(facet[:5])), "skills")
    for number, row in rows:
        if mistake := _misnamed_column(tuple(row)):
            raise InputError(f"{path}: {mistake}")
        label = _clean(row["label"])
        stated = row.get("facet", "").strip().lower() or usual
        facet = next((facet for facet in FACETS if stated[:5] == facet[:5]), None)
        if not label or facet is None:
            raise InputError(f"{path}, row {number}: give a label, and as facet one of {', '.join(FACETS)}.")
        concept = _uri(facet, label)
        graph.add((concept, RDF.type, SKOS.Concept))
        graph.add((concept, HR.facet, HR[facet]))
        graph.add((concept, SKOS.prefLabel, Literal(label, lang="en")))
        if description := row.get("description"):
            graph.add((concept, SKOS.definition, Literal(description, lang="en")))
        for column, predicate in _TEXT_COLUMNS.items():
            for value in _values(row, column):
                graph.add((concept, predicate, Literal(value, lang=None if column == "code" else "en")))
        for match in filter(None, map(_TRANSLATED.fullmatch, row)):
            for value in _values(row, match[0]):
                predicate = SKOS.prefLabel if match[1] == "label" else SKOS.altLabel
                graph.add((concept, predicate, Literal(value, lang=match[2])))
        for predicate, column, target_facet in (
            (SKOS.broader, "broader", facet),
            (HR.implies, "implies", "skills" if facet == "occupations" else facet),
            (SKOS.exactMatch, "esco", facet),
        ):
            for value in _values(row, column):
                graph.add((concept, predicate, _uri(target_facet, value)))


@lru_cache
def _misnamed_column(headings: tuple[str, ...]) -> str | None:
    """Other columns are the author's notes, but one that is nearly ours would lose its content unnoticed."""
    meanings = {column: column for column in _COLUMNS} | _OTHER_HEADINGS
    for heading in filterfalse(_TRANSLATED.fullmatch, headings):
        for close in difflib.get_close_matches(heading, meanings, 1, 0.75):
            if meanings[close] not in headings:
                return f"the column {heading!r} is not read. Head it {meanings[close]!r}, or remove it."
    return None


def _values(row: Mapping[str, str], column: str) -> list[str]:
    return [value for value in map(_clean, re.split(r"[|;\r\n]", row.get(column, ""))) if value]


def _clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.replace("\0", "")).split())


def _uri(facet: str, name: str) -> URIRef:
    if name.startswith(("http://", "https://", "urn:")):
        return URIRef(name)
    return URIRef(f"{CORE}{facet}:{quote('_'.join(name.casefold().split()), safe='')}")
