"""A person's words for a correction, checked against the profile that it corrects."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from hrmatch.documents import record_from_mapping
from hrmatch.errors import InputError
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.structured import resolve
from hrmatch.profiles import FACETS, UNLINKED, Correction, Entry, Facet, Kind, Profile, Terms, level_name


def correction_of(
    profile: Profile,
    kind: Kind,
    linker: Linker,
    add: Sequence[str],
    remove: Sequence[str],
    facet: Facet | None,
    terms: Mapping[str, Any],
    details: Mapping[str, Any],
) -> Correction:
    details = {name: value for name, value in details.items() if value is not None}
    if not (add or remove or terms) or (details and not add):
        raise InputError("Say what to correct: --add LABEL (with its details), --remove LABEL or --term NAME=VALUE.")
    present = _present(profile)
    removed = []
    for name in remove:
        own, key, concept = _identify(name, facet, present, linker)
        if concept not in present:
            raise InputError(
                f"The {kind} {profile.id!r} has no {name!r}. `hrmatch show {kind} {profile.id}` lists what it has."
            )
        removed.append(Entry(own, (key,)))
    added: list[Entry] = []
    for name in add:
        own, key, concept = _identify(name, facet, present, linker)
        if concept.startswith(UNLINKED) and concept not in present and facet is None:
            linker.taxonomy.require(name)
        before = present[concept][2] if concept in present else {}
        entry = {field: value for field, value in ({"concept": key} | before | details).items() if value is not None}
        added += record_from_mapping({"id": profile.id, own: [entry]}, kind).entries
    return Correction(tuple(removed), tuple(added), _terms(terms, kind))


def _present(profile: Profile) -> dict[str, tuple[Facet, str, dict[str, Any]]]:
    """Each concept's facet, label and details."""
    present: dict[str, tuple[Facet, str, dict[str, Any]]] = {}
    for item in profile.items:
        dates = {
            name: day and day.isoformat() for name, day in (("last_used", item.last_used), ("expires", item.expires))
        }
        present[item.concept] = (
            item.facet,
            item.label,
            {"level": level_name(item.facet, item.level), "months": item.months} | dates,
        )
    for need in profile.requirements:
        step = msgspec.structs.asdict(need.steps[0])
        step |= {"level": level_name(need.facet, step["level"]), "mandatory": need.mandatory}
        present |= {uri: (need.facet, label, step) for uri, label in zip(need.concepts, need.labels, strict=True)}
    return present


def _identify(name: str, facet: Facet | None, present: Mapping[str, tuple], linker: Linker) -> tuple[Facet, str, str]:
    """A name's facet, what to store for it (its URI, or the words if unlinked), and its concept."""
    facets = [facet] if facet else FACETS
    found = [resolve(name, own, linker) for own in facets]
    exact = linker.taxonomy.find(name, facet)
    link, level = min(
        found,
        key=lambda pair: (
            pair[0].concept not in present,
            exact is None or pair[0].concept != linker.taxonomy.uris[exact],
            pair[0].concept.startswith(UNLINKED),
            -pair[0].confidence,
        ),
    )
    return (
        link.facet,
        name if link.concept.startswith(UNLINKED) or level is not None else link.concept,
        link.concept,
    )


def _terms(given: Mapping[str, Any], kind: Kind) -> dict[str, Any]:
    if unknown := [name for name in given if name not in Terms.__struct_fields__]:
        raise InputError(f"{unknown[0]!r} is no term. The terms are {', '.join(Terms.__struct_fields__)}.")
    terms = record_from_mapping({"id": "-", "text": "terms", **given}, kind).terms
    return {name: msgspec.to_builtins(getattr(terms, name)) for name in given}
