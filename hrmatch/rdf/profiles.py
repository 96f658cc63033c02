"""A profile as statements. `reading` turns them back, by the same tables of fields."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from pyoxigraph import NamedNode, Quad

from hrmatch.extraction.identity import redact
from hrmatch.profiles import SENIORITIES, UNLINKED, Facet, Kind, Profile, Requirement, Step, level_name
from hrmatch.rdf.vocabulary import CLASSES, HR, RDF, RDFS, concept_node, describe, part_node, profile_node
from hrmatch.store.snapshot import Stored

STEP_FIELDS = {"weight": HR.weight, "level": HR.level, "months": HR.months}
ITEM_FIELDS = {
    "label": RDFS.label,
    "level": HR.level,
    "months": HR.months,
    "last_used": HR.lastUsed,
    "expires": HR.expires,
    "confidence": HR.confidence,
    "section": HR.section,
    "evidence": HR.passage,
}
NEED_FIELDS = {"confidence": HR.confidence, "mandatory": HR.mandatory, "evidence": HR.passage}
PLACE_FIELDS = {"name": HR.place, "lat": HR.latitude, "lon": HR.longitude}
PAY_FIELDS = {"min": HR.payMin, "max": HR.payMax, "currency": HR.currency, "period": HR.payPeriod}
TERM_FIELDS = {
    "radius_km": HR.radiusKm,
    "remote": HR.remote,
    "seniority": HR.statedSeniority,
    "min_seniority": HR.minSeniority,
    "expires": HR.expires,
    "openings": HR.openings,
}
TERM_LISTS = {"hours": HR.hours, "contract": HR.contract, "right_to_work": HR.rightToWork}
COURSE_FIELDS = {"price": HR.fee, "per": HR.feePer, "seats": HR.seats, "days": HR.days}
COURSE_LISTS = {"prerequisites": HR.prerequisite}

_SHORTCUTS = {"cv": HR.has, "job": HR.asks, "course": HR.teaches}

Facts = list[tuple[NamedNode, Any]]


class Exported(Struct, frozen=True):
    """All that the graph says of one profile. Chunks and vectors are not in it; they follow from the text."""

    profile: Profile
    added: datetime.date
    name: str = ""
    text: str = ""
    category: str = ""


def exported(kind: Kind, profile: Profile, stored: Stored, personal: bool) -> Exported:
    """Unless `personal`: no name, text or passage, and a CV's headline without name and contact details."""
    record = stored.record
    if personal:
        return Exported(profile, stored.added, record.name, record.text, record.category)
    title = profile.title
    if kind == "cv" and title:
        title = redact(title, record.name, lambda words: True, lambda word: False)
    items = tuple(replace(item, evidence="") for item in profile.items)
    requirements = tuple(replace(need, evidence="") for need in profile.requirements)
    plain = replace(profile, title=title, items=items, requirements=requirements)
    return Exported(plain, stored.added, category=record.category)


def profile_quads(kind: Kind, given: Exported) -> Iterator[Quad]:
    profile, node = given.profile, profile_node(kind, given.profile.id)
    terms = profile.terms
    items = [part_node(node, "item", place) for place in range(len(profile.items))]
    needs = [part_node(node, "requirement", place) for place in range(len(profile.requirements))]
    named = [*(item.concept for item in profile.items), *(uri for n in profile.requirements for uri in n.concepts)]
    facts: Facts = [
        (RDF.type, HR[CLASSES[kind]]),
        (HR.id, profile.id),
        (HR.title, profile.title),
        (HR.category, given.category),
        (HR.added, given.added),
        (HR.name, given.name),
        (HR.text, given.text),
        (HR.occupation, profile.occupation and concept_node(profile.occupation)),
        (HR.wish, [concept_node(wish) for wish in profile.wishes]),
        (HR.seniority, None if profile.seniority is None else SENIORITIES[profile.seniority]),
        (HR.completeFacet, [HR[facet] for facet in profile.complete]),
        (HR.warning, profile.warnings),
        *(
            (predicate, value)
            for predicate, value in _facts(terms, TERM_FIELDS | TERM_LISTS)
            if predicate != HR.openings or kind == "job" or value != 1
        ),
        *_facts(terms.place, PLACE_FIELDS),
        *_facts(terms.pay, PAY_FIELDS),
        *_facts(profile.course, COURSE_FIELDS | COURSE_LISTS),
        (_SHORTCUTS[kind], [concept_node(uri) for uri in dict.fromkeys(named)]),
        (HR.item, items),
        (HR.requirement, needs),
    ]
    yield from describe(node, facts)
    for own, item in zip(items, profile.items, strict=True):
        kinds: Facts = [(RDF.type, HR.Item), (HR.facet, HR[item.facet]), (HR.origin, HR[item.origin])]
        level = (HR.levelName, level_name(item.facet, item.level))
        yield from describe(own, [*kinds, (HR.concept, concept_node(item.concept)), *_facts(item, ITEM_FIELDS), level])
    for own, need in zip(needs, profile.requirements, strict=True):
        yield from _requirement_quads(own, need)
    for phrase in (concept_node(uri) for uri in dict.fromkeys(named) if uri.startswith(UNLINKED)):
        yield from describe(phrase, [(RDF.type, HR.Phrase), (HR.within, phrase)])


def _requirement_quads(node: NamedNode, need: Requirement) -> Iterator[Quad]:
    concepts = [concept_node(uri) for uri in need.concepts]
    options = [part_node(node, "option", place) for place in range(len(concepts)) if len(concepts) > 1]
    higher = [part_node(node, "step", place) for place in range(1, len(need.steps))]
    facts: Facts = [
        (RDF.type, HR.Requirement),
        (HR.facet, HR[need.facet]),
        (HR.origin, HR[need.origin]),
        (HR.concept, concepts),
        (RDFS.label, need.label),
        *_step_facts(need.steps[0], need.facet),
        *_facts(need, NEED_FIELDS),
        (HR.option, options),
        (HR.higherStep, higher),
    ]
    yield from describe(node, facts)
    for own, concept, label in zip(options, concepts, need.labels, strict=False):
        yield from describe(own, [(RDF.type, HR.Option), (HR.concept, concept), (RDFS.label, label)])
    for own, step in zip(higher, need.steps[1:], strict=True):
        yield from describe(own, [(RDF.type, HR.Step), *_step_facts(step, need.facet)])


def _step_facts(step: Step, facet: Facet) -> Facts:
    return [(HR.priority, HR[step.priority]), *_facts(step, STEP_FIELDS), (HR.levelName, level_name(facet, step.level))]


def _facts(struct: Struct | None, fields: Mapping[str, NamedNode]) -> Facts:
    return [] if struct is None else [(predicate, getattr(struct, field)) for field, predicate in fields.items()]
