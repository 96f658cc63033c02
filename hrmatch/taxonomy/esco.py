"""ESCO's CSV release, in the layouts of versions 1.1 and 1.2."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from hrmatch.errors import InputError
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import Concept, Source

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
_TABLES = (*_CONCEPT_TABLES, *_BROADER_TABLES, "occupationSkillRelations", "languageSkillsCollection")
_FILE_NAME = re.compile(rf"({'|'.join(_TABLES)})(?:_en)?\.csv(\.gz)?")
_LARGEST_TABLE = 300_000_000


def find_tables(path: Path) -> dict[str, bytes]:
    """ESCO's English tables in an archive, or in a file unpacked from one, by name."""
    try:
        if path.suffix.lower() != ".zip":
            return dict(_unpacked(path.name, path.read_bytes())) if _FILE_NAME.fullmatch(path.name) else {}
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if _FILE_NAME.fullmatch(Path(m.filename).name)]
            if any(member.file_size > _LARGEST_TABLE for member in members):
                raise InputError(f"{path} holds a table of over 300 MB, which no ESCO release has.")
            return dict(table for m in members for table in _unpacked(Path(m.filename).name, archive.read(m)))
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged ({error}). Download it again.") from error


def _unpacked(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    if match := _FILE_NAME.fullmatch(name):
        yield match[1], gzip.decompress(content) if match[2] else content


def read_esco(tables: Mapping[str, bytes]) -> Source:
    if not tables.keys() & _CONCEPT_TABLES.keys() or not tables.keys() & set(_BROADER_TABLES):
        raise InputError(
            "ESCO needs both its English concepts (skills_en.csv, occupations_en.csv) and its relations "
            "(broaderRelations*.csv). Version 1.1 has them in two archives: give both, or their folder."
        )
    try:
        concepts = tuple(_concepts(tables))
    except (KeyError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"ESCO's tables are not as published ({error!r}). Use the unedited files.") from error
    if not concepts:
        raise InputError("ESCO's tables hold no concepts. Use the unedited files.")
    missing = [name for name in _TABLES if name not in tables]
    warnings = (f"This copy of ESCO lacks the tables {', '.join(missing)}.",) if missing else ()
    return Source("ESCO", concepts, NOTICE, warnings)


def _concepts(tables: Mapping[str, bytes]) -> Iterator[Concept]:
    csv.field_size_limit(_LARGEST_TABLE)
    rows = {
        row["conceptUri"]: (row, facet, group)
        for name, (facet, group) in _CONCEPT_TABLES.items()
        for row in _rows(tables, name)
    }
    broader, links = defaultdict(list), defaultdict(list)
    for row in _rows(tables, *_BROADER_TABLES):
        if row["broaderUri"] in rows and row["broaderUri"] != row["conceptUri"]:
            broader[row["conceptUri"]].append(row["broaderUri"])
    for row in _rows(tables, "occupationSkillRelations"):
        if row["skillUri"] in rows:
            links[row["occupationUri"], row["relationType"]].append(row["skillUri"])
    languages = {row["conceptUri"] for row in _rows(tables, "languageSkillsCollection")}
    for uri, (row, facet, group) in rows.items():
        label = _clean(row["preferredLabel"])
        is_language = uri in languages and (label[:1].isupper() or bool(languages.intersection(broader[uri])))
        yield Concept(
            uri,
            "languages" if is_language else facet,
            label,
            hints=_distinct(re.split(r"\n| \| ", f"{row['altLabels']}\n{row.get('hiddenLabels', '')}"), label),
            description=_clean(row["description"]),
            code=row.get("code") or (uri.rpartition("/")[2] if "/isced-f/" in uri else ""),
            broader=tuple(sorted(set(broader[uri]))),
            uses=tuple(sorted(links[uri, "essential"])),
            may_use=tuple(sorted(links[uri, "optional"])),
            group=group,
        )


def _rows(tables: Mapping[str, bytes], *names: str) -> Iterator[dict[str, str]]:
    for name in names:
        yield from csv.DictReader(io.StringIO(tables.get(name, b"").decode("utf-8-sig"), newline=""), restval="")


def _clean(text: str) -> str:
    return " ".join(text.split())


def _distinct(names: Iterable[str], label: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(map(_clean, names)) if name and name != label)
