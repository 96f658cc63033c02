"""A person's corrections to what was understood. They are kept apart and applied after every reading."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from hrmatch.extraction.linker import Linker
from hrmatch.extraction.structured import items_of, requirements_of, resolve
from hrmatch.profiles import Correction, Item, Requirement, Terms


def corrected_terms(terms: Terms, corrections: Sequence[Correction]) -> Terms:
    for correction in corrections:
        terms = msgspec.convert(msgspec.to_builtins(terms) | correction.terms, Terms)
    return terms


def corrected_items(items: Sequence[Item], corrections: Sequence[Correction], linker: Linker) -> list[Item]:
    result = list(items)
    for correction in corrections:
        gone = _concepts(correction, linker)
        result = [item for item in result if item.concept not in gone]
        result += [replace(item, origin="corrected") for item in items_of(correction.added, linker)]
    return result


def corrected_requirements(
    requirements: Sequence[Requirement], corrections: Sequence[Correction], linker: Linker
) -> list[Requirement]:
    result = list(requirements)
    for correction in corrections:
        gone = _concepts(correction, linker)
        result = [need for need in (_without(need, gone) for need in result) if need.concepts]
        result += [replace(need, origin="corrected") for need in requirements_of(correction.added, linker)]
    return result


def _concepts(correction: Correction, linker: Linker) -> set[str]:
    """What a correction removes or replaces, in today's knowledge base."""
    entries = (*correction.removed, *correction.added)
    return {resolve(name, entry.facet, linker)[0].concept for entry in entries for name in entry.names}


def _without(need: Requirement, gone: set[str]) -> Requirement:
    kept = [place for place, concept in enumerate(need.concepts) if concept not in gone]
    return replace(need, concepts=tuple(need.concepts[p] for p in kept), labels=tuple(need.labels[p] for p in kept))
