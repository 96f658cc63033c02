"""Exported profiles, read back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from pyoxigraph import NamedNode, Quad

from hrmatch.documents import Document, Failure
from hrmatch.errors import InputError
from hrmatch.profiles import (
    FACETS,
    LADDERS,
    SENIORITIES,
    UNLINKED,
    Entry,
    Facet,
    Item,
    Kind,
    Profile,
    Record,
    Requirement,
    Step,
    level_name,
)
from hrmatch.rdf import profiles as tables
from hrmatch.rdf.profiles import Exported, exported, profile_quads
from hrmatch.rdf.vocabulary import CLASSES, HR, PREFIXES, RDF, RDFS, concept_uri
from hrmatch.store.snapshot import Snapshot
from hrmatch.taxonomy.skos import read_quads
from hrmatch.taxonomy.taxonomy import Taxonomy

_REBUILT = (
    "Rebuilt from an RDF export: it was linked again without its first reading, so origins and corrections "
    "may differ. Add the original document to restore them."
)
_AS_READ = ("chunks", "vectors", "words", "emphasis", "title_words", "title_emphasis", "language", "category")


class _Statements:
    def __init__(self, quads: Iterator[Quad]) -> None:
        self.about: dict[str, dict[NamedNode, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for quad in quads:
            self.about[str(getattr(quad.subject, "value", ""))][quad.predicate][getattr(quad.object, "value", "")] = (
                None
            )

    def all(self, subject: str, predicate: NamedNode) -> list[str]:
        return list(self.about[subject][predicate])

    def one(self, subject: str, predicate: NamedNode) -> str:
        values = self.all(subject, predicate)
        if len(values) > 1:
            raise InputError(f"<{subject}> has {len(values)} values of {predicate}. Keep one.")
        return values[0] if values else ""

    def parts(self, subject: str, predicate: NamedNode) -> list[str]:
        """In the order of the numbers that end their names."""
        return sorted(self.all(subject, predicate), key=lambda part: (len(part), part))

    def fields(self, subject: str, single: Mapping[str, NamedNode], **lists: NamedNode) -> dict[str, Any]:
        """Those that are stated. One of the ontology's individuals goes by its local name."""
        found = {name: self.one(subject, predicate).removeprefix(PREFIXES["hr"]) for name, predicate in single.items()}
        listed = {name: self.all(subject, predicate) for name, predicate in lists.items()}
        return {name: value for name, value in (found | listed).items() if value}


def read_export(path: Path, kind: Kind) -> Iterator[Document | Failure]:
    """Each profile of this kind. A document's `original` is its `Exported`, which `restored` applies."""
    try:
        statements = _Statements(read_quads(path))
    except InputError as error:
        yield Failure(str(path), str(error))
        return
    nodes = [node for node, about in statements.about.items() if HR[CLASSES[kind]].value in about.get(RDF.type, ())]
    if not nodes:
        yield Failure(str(path), f"It holds no hr:{CLASSES[kind]}. Give a file that `hrmatch export` wrote.")
    for node in nodes:
        source = f"{path}, <{node}>"
        try:
            given = _exported(statements, node)
            yield Document(_record(given), source, str(path.resolve()), True, msgspec.json.encode(given), "rdf")
        except (InputError, msgspec.ValidationError) as error:
            yield Failure(source, f"It does not follow the ontology: {error}. Mend it, or export it again.")


def _exported(statements: _Statements, node: str) -> Exported:
    seniority, facets = statements.one(node, HR.seniority), statements.all(node, HR.completeFacet)
    if seniority not in ("", *SENIORITIES):
        raise InputError(f"{seniority!r} is no seniority")
    profile = statements.fields(node, {"id": HR.id, "title": HR.title}, warnings=HR.warning) | {
        "occupation": concept_uri(statements.one(node, HR.occupation)),
        "wishes": [concept_uri(wish) for wish in statements.all(node, HR.wish)],
        "seniority": SENIORITIES.index(seniority) if seniority else None,
        "complete": [facet for facet in FACETS if HR[facet].value in facets],
        "items": [_item(statements, part) for part in statements.parts(node, HR.item)],
        "requirements": [_requirement(statements, part) for part in statements.parts(node, HR.requirement)],
        "terms": statements.fields(node, tables.TERM_FIELDS, **tables.TERM_LISTS)
        | {"place": statements.fields(node, tables.PLACE_FIELDS) or None}
        | {"pay": statements.fields(node, tables.PAY_FIELDS) or None},
        "course": statements.fields(node, tables.COURSE_FIELDS, **tables.COURSE_LISTS) or None,
    }
    rest = statements.fields(node, {"added": HR.added, "name": HR.name, "text": HR.text, "category": HR.category})
    given = msgspec.convert(rest | {"profile": profile}, Exported, strict=False)
    if HR.Course.value in statements.all(node, RDF.type) and given.profile.course is None:
        raise InputError("the course has no hr:fee")
    return given


def _in_order(shape: type[msgspec.Struct], fields: Mapping[str, Any]) -> list[Any]:
    """The values of a struct that is stored as an array."""
    known = msgspec.structs.fields(shape)
    if missing := [field.name for field in known if field.required and not fields.get(field.name)]:
        raise InputError(f"one of its {shape.__name__.lower()}s has no {missing[0]}")
    if not 0 <= msgspec.convert(fields.get("confidence", 1), float, strict=False) <= 1:
        raise InputError(f"the confidence {fields['confidence']} is not between 0 and 1")
    return [fields.get(field.name, field.default) for field in known]


def _item(statements: _Statements, node: str) -> list[Any]:
    fields = statements.fields(node, tables.ITEM_FIELDS | {"facet": HR.facet, "origin": HR.origin})
    return _in_order(Item, fields | {"concept": concept_uri(statements.one(node, HR.concept))})


def _requirement(statements: _Statements, node: str) -> list[Any]:
    options = statements.parts(node, HR.option) or [node]
    higher = statements.one(node, HR.higherStep)
    steps = [statements.fields(own, tables.STEP_FIELDS | {"priority": HR.priority}) for own in (node, higher) if own]
    fields = statements.fields(node, tables.NEED_FIELDS | {"facet": HR.facet, "origin": HR.origin}) | {
        "concepts": [concept_uri(statements.one(option, HR.concept)) for option in options],
        "labels": [statements.one(option, RDFS.label) for option in options],
        "steps": [_in_order(Step, step) for step in steps],
    }
    return _in_order(Requirement, fields)


def _record(given: Exported) -> Record:
    """What the profile is rebuilt from if it is corrected, or linked to another taxonomy."""
    profile = given.profile
    parts: tuple[Item | Requirement, ...] = (*profile.items, *profile.requirements)
    entries = [
        _entry(
            item.facet,
            [item.concept],
            [item.label],
            item,
            last_used=item.last_used,
            expires=item.expires,
            confidence=item.confidence,
        )
        for item in profile.items
    ]
    kept = [entry for entry, item in zip(entries, profile.items, strict=True) if _is_entry(item.origin, item.evidence)]
    for need in profile.requirements:
        for step in need.steps:
            details = {"priority": step.priority, "weight": step.weight, "mandatory": need.mandatory}
            entry = _entry(need.facet, need.concepts, need.labels, step, confidence=need.confidence, **details)
            kept += [entry] if _is_entry(need.origin, need.evidence) else []
    is_lossy = any(part.origin == "corrected" or part.evidence for part in parts)
    warnings = (_REBUILT,) if is_lossy else ()
    return Record(
        profile.id, given.text, profile.title, given.name, tuple(kept), profile.wishes, profile.terms, profile.course,
        warnings, given.category,
    )  # fmt: skip


def _is_entry(origin: str, evidence: str) -> bool:
    """What has a passage is found in the text again, and what was inferred is inferred again."""
    return origin == "corrected" or (origin == "stated" and not evidence)


def _entry(facet: Facet, uris: Sequence[str], labels: Sequence[str], asked: Item | Step, **details: Any) -> Entry:
    if asked.level not in (None, *LADDERS[facet]) or not all((*uris, *labels)):
        raise InputError(f"{' or '.join(labels)!r} lacks a concept or a label, or has a level that {facet} have not")
    names = [label if uri.startswith(UNLINKED) else uri for uri, label in zip(uris, labels, strict=True)]
    fields = {"facet": facet, "names": names, "level": level_name(facet, asked.level), "months": asked.months}
    return msgspec.convert(fields | details, Entry)


def is_stored(original: bytes, kind: Kind, snapshot: Snapshot) -> bool:
    """Whether the stored record of this id would be exported just so. It then keeps its text and its source."""
    given = msgspec.json.decode(original, type=Exported)
    profile, stored = snapshot.profile(kind, given.profile.id), snapshot.stored(kind, given.profile.id)
    views = (replace(exported(kind, profile, stored, personal), added=given.added) for personal in (False, True))
    return set(profile_quads(kind, given)) in (set(profile_quads(kind, view)) for view in views)


def restored(original: bytes, read: Profile, taxonomy: Taxonomy) -> Profile | InputError:
    """The exported profile, with the chunks, vectors and words that were `read` from its text."""

    def known(uri: str) -> str:
        if uri in taxonomy.numbers:
            return taxonomy.uris[taxonomy.numbers[uri]]
        if uri and not uri.startswith(UNLINKED):
            raise InputError(f"It uses the concept <{uri}>, which is unknown here. Add its taxonomy with `kb add`.")
        return uri

    profile = msgspec.json.decode(original, type=Exported).profile
    try:
        return replace(
            profile,
            occupation=known(profile.occupation),
            wishes=tuple(map(known, profile.wishes)),
            items=tuple(replace(item, concept=known(item.concept)) for item in profile.items),
            requirements=tuple(replace(n, concepts=tuple(map(known, n.concepts))) for n in profile.requirements),
            **{name: getattr(read, name) for name in _AS_READ},
        )
    except InputError as error:
        return error
