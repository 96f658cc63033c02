"""ESCO's CSV release, in the layouts of versions 1.1 and 1.2."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hrmatch.errors import InputError
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import Concept, Source

NAME = "ESCO"
NOTICE = (
    "This service uses the ESCO classification of the European Commission. "
    "It is adapted here: the core vocabulary adds concepts, names and links to it."
)

_CONCEPT_TABLES: dict[str, tuple[Facet, bool]] = {
    "skills": ("skills", False),
    "skillGroups": ("skills", True),
    "occupations": ("occupations", False),
    "ISCOGroups": ("occupations", True),
}
_BROADER_TABLES = ("broaderRelationsSkillPillar", "broaderRelationsOccPillar")
RELATION_TABLES = (*_BROADER_TABLES, "occupationSkillRelations")
_TABLES = (*_CONCEPT_TABLES, *RELATION_TABLES, "languageSkillsCollection")
_FILE_NAME = re.compile(rf"(?:({'|'.join(_TABLES)})(?:_en)?|({'|'.join(RELATION_TABLES)})_[a-z]{{2}})\.csv(?:\.gz)?")
_LARGEST_TABLE = 300_000_000


def find_tables(path: Path) -> dict[str, bytes]:
    """ESCO's English tables, and its relations in any language, in an archive or a file unpacked from one, by name."""
    found = files_in(path, _FILE_NAME.fullmatch)
    return {name.partition(".")[0].partition("_")[0]: content for name, content in found.items()}


def files_in(path: Path, is_wanted: Callable[[str], object]) -> dict[str, bytes]:
    """The wanted members of an archive, or the file itself if it is wanted, unpacked."""
    try:
        if path.suffix.lower() != ".zip":
            found = {path.name: path.read_bytes()} if is_wanted(path.name) else {}
        else:
            with zipfile.ZipFile(path) as archive:
                members = [m for m in archive.infolist() if is_wanted(Path(m.filename).name)]
                if any(member.file_size > _LARGEST_TABLE for member in members):
                    raise InputError(f"{path} holds a table of over 300 MB, which no ESCO release has.")
                found = {Path(member.filename).name: archive.read(member) for member in members}
        return {name: gzip.decompress(own) if name.endswith(".gz") else own for name, own in found.items()}
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged ({error}). Download it again.") from error


def read_esco(tables: Mapping[str, bytes]) -> Source:
    if not tables.keys() & _CONCEPT_TABLES.keys() or not tables.keys() & set(_BROADER_TABLES):
        raise InputError(
            "ESCO needs both its English concepts (skills_en.csv, occupations_en.csv) and its relations "
            "(broaderRelations*.csv). Version 1.1 has them in two archives: give both, or their folder."
        )
    with _as_published():
        concepts = tuple(_concepts(tables))
    if not concepts:
        raise InputError("ESCO's tables hold no concepts. Use the unedited files.")
    missing = [name for name in _TABLES if name not in tables]
    warnings = (f"This copy of ESCO lacks the tables {', '.join(missing)}.",) if missing else ()
    return Source(NAME, concepts, NOTICE, warnings)


@contextmanager
def _as_published() -> Iterator[None]:
    try:
        yield
    except (KeyError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"ESCO's tables are not as published ({error!r}). Use the unedited files.") from error


Relations = tuple[dict[str, list[str]], dict[tuple[str, str], list[str]]]


def read_relations(tables: Mapping[str, bytes]) -> Relations:
    """Each concept's broader ones, and each occupation's "essential" and "optional" skills."""
    broader, links = defaultdict(list), defaultdict(list)
    with _as_published():
        for row in _rows(tables, *_BROADER_TABLES):
            if row["broaderUri"] != row["conceptUri"]:
                broader[row["conceptUri"]].append(row["broaderUri"])
        for row in _rows(tables, "occupationSkillRelations"):
            links[row["occupationUri"], row["relationType"]].append(row["skillUri"])
    return broader, links


def _concepts(tables: Mapping[str, bytes]) -> Iterator[Concept]:
    rows = {
        row["conceptUri"]: (row, facet, group)
        for name, (facet, group) in _CONCEPT_TABLES.items()
        for row in _rows(tables, name)
    }
    broader, links = read_relations(tables)
    languages = {row["conceptUri"] for row in _rows(tables, "languageSkillsCollection")}
    for uri, (row, facet, group) in rows.items():
        label = _clean(row["preferredLabel"])
        is_language = uri in languages and (label[:1].isupper() or bool(languages.intersection(broader[uri])))
        yield Concept(
            uri,
            "languages" if is_language else facet,
            label,
            hints=split_names(f"{row['altLabels']}\n{row.get('hiddenLabels', '')}", label),
            description=_clean(row["description"]),
            code=row.get("code") or (uri.rpartition("/")[2] if "/isced-f/" in uri else ""),
            broader=tuple(sorted(rows.keys() & broader[uri])),
            uses=tuple(sorted(filter(rows.__contains__, links[uri, "essential"]))),
            may_use=tuple(sorted(filter(rows.__contains__, links[uri, "optional"]))),
            group=group,
        )


def _rows(tables: Mapping[str, bytes], *names: str) -> Iterator[dict[str, str]]:
    csv.field_size_limit(_LARGEST_TABLE)
    for name in names:
        yield from csv.DictReader(io.StringIO(tables.get(name, b"").decode("utf-8-sig"), newline=""), restval="")


def _clean(text: str) -> str:
    return " ".join(text.split())


def split_names(cell: str, label: str) -> tuple[str, ...]:
    """The distinct names in a cell, other than `label`."""
    return tuple(name for name in dict.fromkeys(map(_clean, re.split(r"\n| \| ", cell))) if name and name != label)
