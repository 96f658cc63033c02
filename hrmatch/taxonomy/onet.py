"""O*NET's occupations, titles, software and tools, and the crosswalk that joins its occupations to ESCO's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from hrmatch.errors import InputError
from hrmatch.taxonomy.concepts import Concept, Source
from hrmatch.taxonomy.vocabulary import Rows

NOTICE = (
    "This service uses information from the O*NET Database by the U.S. Department of Labor, Employment and Training "
    "Administration (USDOL/ETA), under the CC BY 4.0 licence. It is adapted here, and USDOL/ETA has not approved that."
)
CROSSWALK = "crosswalk"

_CODE = "o*net-soc code"
_COLUMNS = {
    "occupation data": (_CODE, "title", "description"),
    "alternate titles": (_CODE, "title", "alternate title"),
    "technology skills": (_CODE, "title", "example", "commodity code", "commodity title"),
    "tools used": (_CODE, "title", "example", "commodity code", "commodity title"),
    "unspsc reference": ("commodity code", "class code", "class title"),
}
_CROSSWALK_COLUMNS = ("o*net id", "o*net title", "esco or isco uri", "esco or isco title", "type of match")
_FILE_NAME = re.compile(r"(.+)\.(?:csv|tsv|txt|xlsx)(?:\.gz)?")

Table = Sequence[Mapping[str, str]]


def table_name(path: Path) -> str | None:
    """Which of O*NET's tables a file is, by its name."""
    found = _FILE_NAME.fullmatch(path.name.lower())
    name = found[1].replace("_", " ") if found else ""
    return (
        name if name in _COLUMNS else CROSSWALK if re.search(r"^onet \(occ|esco.*o.?net|o.?net.*esco", name) else None
    )


def is_header(name: str, cells: list[str]) -> bool:
    """The crosswalk's second file, which has codes and no kinds of match, is read and yields nothing."""
    return set(_COLUMNS.get(name, _CROSSWALK_COLUMNS)) <= set(cells) or (
        name == CROSSWALK and "esco/isco code" in cells
    )


def read_onet(found: Sequence[tuple[str, Rows]]) -> list[Source]:
    """Several sources, so that the crosswalk may be added before or after the tables."""
    tables: dict[str, list[Mapping[str, str]]] = defaultdict(list)
    for name, rows in found:
        tables[name] += (row for _, row in rows if all(map(row.get, _COLUMNS.get(name, _CROSSWALK_COLUMNS))))
    parts = {
        "O*NET occupations": _occupations(tables),
        "O*NET software": _software(tables["technology skills"]),
        "O*NET tools": _tools(tables["tools used"], tables["unspsc reference"]),
        "ESCO-O*NET crosswalk": _crosswalk(tables[CROSSWALK]),
    }
    concepts = {name: tuple({concept.uri: concept for concept in own}.values()) for name, own in parts.items()}
    names = [name for name, own in concepts.items() if own]
    if not names:
        raise InputError(
            "These O*NET files hold no occupation, software or tool. Give the database's folder, and the crosswalk "
            "that has ESCO's URIs and a `Type of Match` column."
        )
    return [Source(name, concepts[name], NOTICE if name == names[0] else "") for name in names]


def _uri(kind: str, key: str) -> str:
    return f"urn:onet:{kind}:{quote(key.casefold(), safe='')}"


def _occupations(tables: Mapping[str, Table]) -> Iterator[Concept]:
    """A title may stand under several occupations, so it is only a hint."""
    labels = {row[_CODE]: row["title"] for name in _COLUMNS if _CODE in _COLUMNS[name] for row in tables[name]}
    descriptions = {row[_CODE]: row["description"] for row in tables["occupation data"]}
    titles: dict[str, set[str]] = defaultdict(set)
    used = defaultdict(set)
    for row in tables["alternate titles"]:
        titles[row[_CODE]] |= {re.sub(r"\s*\(.*\)$", "", row["alternate title"]), row.get("short title", "")} - {
            "",
            "n/a",
        }
    for name, kind, column in (("technology skills", "software", "example"), ("tools used", "tool", "commodity code")):
        for row in tables[name]:
            used[row[_CODE]].add(_uri(kind, row[column]))
    for code, label in sorted(labels.items()):
        hints, skills = tuple(sorted(titles[code])), tuple(sorted(used[code]))
        description = descriptions.get(code, "")
        yield Concept(
            _uri("occupation", code), "occupations", label, hints=hints, description=description, may_use=skills
        )


def _software(rows: Table) -> Iterator[Concept]:
    """A name of one word gets a hint, under which it is treated like ESCO's: as perhaps an ordinary word."""
    kinds = defaultdict(set)
    for row in rows:
        kinds[row["example"].casefold()].add(_uri("category", row["commodity code"]))
    for row in rows:
        name = row["example"]
        hints = () if " " in name else (f"{name} software",)
        yield Concept(_uri("category", row["commodity code"]), "skills", row["commodity title"], group=True)
        yield Concept(
            _uri("software", name), "skills", name, hints=hints, broader=tuple(sorted(kinds[name.casefold()]))
        )


def _tools(rows: Table, reference: Table) -> Iterator[Concept]:
    """A concept for each UNSPSC commodity, with O*NET's examples as its looser names."""
    examples = defaultdict(set)
    for row in rows:
        examples[row["commodity code"]].add(row["example"])
    classes = {
        row["commodity code"]: Concept(_uri("category", row["class code"]), "skills", row["class title"], group=True)
        for row in reference
    }
    for code, label in sorted({row["commodity code"]: row["commodity title"] for row in rows}.items()):
        above = [classes[code]] if code in classes else []
        yield from above
        hints, broader = tuple(sorted(examples[code])), tuple(group.uri for group in above)
        yield Concept(_uri("tool", code), "skills", label, hints=hints, broader=broader)


def _crosswalk(rows: Table) -> Iterator[Concept]:
    """A one-to-one exact match makes two occupations one concept, and leaves ESCO's hierarchy alone.

    Any other O*NET occupation goes below its ISCO groups and the ESCO occupations that are broader. One
    that has neither goes above its matches, since O*NET is the coarser of the two. None goes both ways,
    which would put ESCO's occupations below one another.
    """
    links = [(_uri("occupation", row["o*net id"]), row["esco or isco uri"], row["type of match"]) for row in rows]
    exact = [(own, other) for own, other, kind in links if kind == "exactMatch" and "/isco/" not in other]
    counts = Counter(uri for pair in exact for uri in pair)
    same = {own: (other,) for own, other in exact if counts[own] == counts[other] == 1}
    below = {(own, other) for own, other, kind in links if kind == "narrowMatch" or "/isco/" in other}
    placed = {own for own, _ in below} | same.keys()
    broader = defaultdict(set)
    for own, other, _ in links:
        if own not in placed:
            broader[other].add(own)
        elif (own, other) in below and own not in same:
            broader[own].add(other)
    for row, (own, other, _) in zip(rows, links, strict=True):
        yield Concept(
            own, "occupations", row["o*net title"], broader=tuple(sorted(broader[own])), same_as=same.get(own, ())
        )
        if own not in same:
            above = tuple(sorted(broader[other]))
            yield Concept(other, "occupations", row["esco or isco title"], broader=above, group="/isco/" in other)
