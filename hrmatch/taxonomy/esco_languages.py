"""ESCO in languages other than English. Releases may be mixed, since they are joined on `conceptUri`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.taxonomy.concepts import Concept, Source, Translation
from hrmatch.taxonomy.esco import NAME, NOTICE, Relations, split_names

_ISCO = "http://data.europa.eu/esco/isco/C"
_TABLE = re.compile(
    r"((?:skill|occupation|ISCOGroup)(?:s|Groups|(?:Group)?_labels)|[a-z]+Collection)_(?!en)([a-z]{2})"
    r"(?: ?\(\d+\))?\.(?:csv|tsv|xlsx|ods)(?:\.gz)?",
    re.IGNORECASE,
)


def table_of(name: str) -> tuple[str, str] | None:
    """The table and the language that a file's name promises."""
    match = _TABLE.fullmatch(Path(name).name)
    return (match[1], match[2].lower()) if match else None


def read_translated(name: str, rows: Iterable[Mapping[str, str]], relations: Relations) -> Source:
    """One table, as a source of its own. Its concepts stand in for those of English ESCO until that is added."""
    table, language = table_of(name) or ("", "")
    translations, concepts = [], []
    for row in rows:
        uri, label = row.get("concepturi", "").strip(), " ".join(row.get("preferredlabel", "").split())
        if not uri.startswith("http") or not label:
            continue
        hints = split_names(f"{row.get('altlabels', '')}\n{row.get('hiddenlabels', '')}", label)
        translations.append(Translation(uri, language, label, hints=hints))
        concepts.append(
            Concept(
                uri,
                "occupations" if uri.startswith(_ISCO) or "/occupation/" in uri else "skills",
                label,
                code=uri.removeprefix(_ISCO) if uri.startswith(_ISCO) else row.get("code", ""),
                broader=_above(uri, row.get("iscogroup", "").strip()),
                group="group" in table.lower(),
            )
        )
    if not concepts:
        raise InputError(f"{name} has no row with a conceptUri and a preferredLabel. Use ESCO's unedited file.")
    concepts = _related(concepts, relations)
    return Source(f"{NAME} {table}_{language}", tuple(concepts), NOTICE, (), tuple(translations), language)


def _above(uri: str, isco_group: str) -> tuple[str, ...]:
    if uri.startswith(_ISCO):
        return (uri[:-1],) if uri[:-1] != _ISCO else ()
    return (_ISCO + isco_group.zfill(4),) if isco_group else ()


def _related(concepts: list[Concept], relations: Relations) -> list[Concept]:
    broader, links = relations
    return [
        replace(
            concept,
            broader=tuple(sorted(set(broader.get(concept.uri, concept.broader)))),
            uses=tuple(sorted(links.get((concept.uri, "essential"), ()))),
            may_use=tuple(sorted(links.get((concept.uri, "optional"), ()))),
        )
        for concept in concepts
    ]


def joined(sources: Sequence[Source]) -> list[Source]:
    """`sources` with each language's tables as one. Beside English ESCO, they only bring names."""
    english = {concept.uri for source in sources if source.name == NAME for concept in source.concepts}
    by_language = defaultdict(list)
    for source in sources:
        by_language[source.language].append(source)
    others = by_language.pop("en", [])
    return others + list(_languages(by_language, english))


def _languages(by_language: Mapping[str, list[Source]], english: set[str]) -> Iterator[Source]:
    defined = {c.uri for tables in by_language.values() for table in tables for c in table.concepts}
    for language, tables in sorted(by_language.items()):
        tables = sorted(tables, key=lambda table: -len(table.concepts))
        concepts = {c.uri: c for table in reversed(tables) for c in table.concepts}
        name, translations = f"{NAME} ({language})", tuple(own for table in tables for own in table.translations)
        if english:
            unknown = len(concepts.keys() - english)
            warnings = [f"{name}: {unknown} concepts of another release than the English are left out."] * bool(unknown)
            yield Source(name, (), NOTICE, tuple(warnings), translations, language)
        else:
            kept = (replace(c, broader=tuple(uri for uri in c.broader if uri in defined)) for c in concepts.values())
            warning = (
                f"{name} matches better beside English ESCO, which ties it to English text: `hrmatch kb add esco`."
            )
            yield Source(name, tuple(kept), NOTICE, (warning,), translations, language)
