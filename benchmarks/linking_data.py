"""The public sets on which linking is fitted and measured, with concepts named by URI."""

import ast
import csv
import gzip
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from data import DATA, ESCO

from hrmatch.documents import read_table
from hrmatch.encoding.encoder import Encoder
from hrmatch.taxonomy.concepts import Concept, Translation
from hrmatch.taxonomy.esco import find_tables, read_esco
from hrmatch.taxonomy.overlay import overlay
from hrmatch.taxonomy.sources import read_core, read_sources

Labelled = dict[str, set[str]]
"""Texts and the concepts that are right for each."""

ESCO_LANGUAGES = DATA / "taxonomies" / "esco-languages"
_NO_LABEL = ("LABEL NOT PRESENT", "UNDERSPECIFIED", "UNK")


@cache
def esco() -> tuple[Concept, ...]:
    tables = {name: table for path in sorted(ESCO.iterdir()) for name, table in find_tables(path).items()}
    return read_esco(tables).concepts


@cache
def taxonomy(with_esco: bool) -> list[Concept]:
    return overlay(read_core(), read_sources([ESCO] if with_esco else [], None))[0]


def translations(encoder: Encoder) -> list[Translation]:
    """ESCO's labels in the other languages that `encoder` understands."""
    sources = read_sources([ESCO_LANGUAGES], read_table)
    found = {(own.uri, own.language): own for source in sources for own in source.translations}
    return [own for own in found.values() if own.language in encoder.languages]


def rows(path: str, skip: int = 0, columns: Iterable[str] | None = None) -> list[dict[str, str]]:
    opener = gzip.open if path.endswith(".gz") else open
    with opener(DATA / path, "rt", encoding="utf-8-sig", newline="") as file:
        for _ in range(skip):
            next(file)
        if columns:
            return list(csv.DictReader(file, list(columns), delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))


def _skills(pairs: Iterable[tuple[str, str]]) -> Labelled:
    """A label that this release of ESCO lacks stays as it is, and so counts as a miss."""
    uris = {c.label: c.uri for c in esco() if c.facet != "occupations" and not c.group}
    labelled: Labelled = defaultdict(set)
    for text, label in pairs:
        labelled[text] |= set() if label in _NO_LABEL else {uris.get(" ".join(label.split()), label)}
    return dict(labelled)


def sentences(name: str) -> Labelled:
    return _skills((r["sentence"], r["label"]) for r in rows(f"evaluation/skills/{name}_annotations.csv"))


def spans(name: str) -> Labelled:
    found = rows(f"evaluation/skills/{name}_annotations.csv")
    return _skills((r["sub_span"] or r["span"], r["label"]) for r in found if r["label"] != "UNDERSPECIFIED")


def skillskape() -> Labelled:
    found = rows("evaluation/skills/skillskape_train.csv.gz")
    return _skills((r["sentence"], label) for r in found for label in ast.literal_eval(r["skills"]))


def jobbert() -> list[tuple[str, set[str]]]:
    return [(r["vacancyTitle"], {r["conceptUri"]}) for r in rows("evaluation/titles/jobbert_validation.csv.gz")]


def hahu() -> list[tuple[str, set[str]]]:
    uris = {c.code: c.uri for c in esco() if c.facet == "occupations" and not c.group}
    found = rows("evaluation/titles/hahu_adverts.csv.gz")
    return [(r["title"], {uris[r["esco_code"]]}) for r in found if r["esco_code"] in uris]


def melo(name: str = "usa_q_en_c_en") -> Labelled:
    folder = f"evaluation/titles/{name}"
    queries, uris = (
        {r["id"]: r["value"] for r in rows(f"{folder}/{file}", columns=("id", "value"))}
        for file in ("queries.tsv", "concept_mapping.tsv.gz")
    )
    labelled: Labelled = defaultdict(set)
    for r in rows(f"{folder}/annotations.tsv", columns=("query", "round", "name", "grade")):
        labelled[queries[r["query"]]].add(uris[r["name"]])
    return dict(labelled)


class Title(NamedTuple):
    text: str
    uris: set[str]
    in_use: bool  # reported by job holders or found in adverts, and not only in a dictionary


def onet_titles(held_out: bool) -> list[Title]:
    """O*NET's titles with the crosswalk's ESCO occupations. The projection never sees the sixth held out."""
    crosswalk: Labelled = defaultdict(set)
    for r in rows("taxonomies/esco-onet-crosswalk/crosswalk_esco_onet.csv.gz", skip=16):
        crosswalk[r["O*NET Id"]].add(r["ESCO or ISCO URI"])
    labelled: Labelled = defaultdict(set)
    sources: Labelled = defaultdict(set)
    for r in rows("taxonomies/onet-29.2/Alternate_Titles.csv.gz"):
        labelled[r["Alternate Title"]] |= crosswalk[r["O*NET-SOC Code"]]
        sources[r["Alternate Title"]].update(r["Source(s)"].split(","))
    titles = [Title(text, uris, bool(sources[text] & {"02", "10"})) for text, uris in labelled.items() if uris]
    return [title for place, title in enumerate(titles) if (place % 6 == 0) == held_out]


def onet_products() -> list[str]:
    return sorted({r["Example"] for r in rows("taxonomies/onet-29.2/Technology_Skills.csv.gz")})
