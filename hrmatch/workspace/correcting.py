"""A person's words for a correction, checked against the profile that it corrects."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from hrmatch.documents import record_from_mapping
from hrmatch.errors import InputError
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.structured import resolve
from hrmatch.profiles import FACETS, UNLINKED, Correction, Entry, Facet, Kind, Profile, Record, Terms, level_name

_ITEM_DETAILS = ("level", "months", "last_used", "expires")
_NEED_DETAILS = ("level", "months", "priority", "weight", "mandatory")


class _Held(NamedTuple):
    """An item or a requirement as structured entries, one for each step."""

    alternatives: tuple[str, ...]
    steps: tuple[dict[str, Any], ...]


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
    allowed = _NEED_DETAILS if kind == "job" else _ITEM_DETAILS
    if wrong := [name for name in details if name not in allowed]:
        raise InputError(f"What a {kind} holds has no {wrong[0]}. Its details are {', '.join(allowed)}.")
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
        held = present.get(concept, _Held((), ({},)))
        names = {"any_of": held.alternatives} if len(held.alternatives) > 1 else {"concept": key}
        steps = (held.steps[0] | details, *(() if "priority" in details else held.steps[1:]))
        entries = [{field: value for field, value in (names | step).items() if value is not None} for step in steps]
        added += _record({own: entries}, kind).entries
    return Correction(tuple(removed), tuple(added), _terms(terms, kind))


def _present(profile: Profile) -> dict[str, _Held]:
    """By concept. A requirement of its own goes before one that names the concept as an alternative."""
    present = {}
    for item in profile.items:
        details = {name: getattr(item, name) for name in _ITEM_DETAILS}
        present[item.concept] = _Held((), (details | {"level": level_name(item.facet, item.level)},))
    for need in sorted(profile.requirements, key=lambda need: -len(need.concepts)):
        names = (
            label if uri.startswith(UNLINKED) else uri for uri, label in zip(need.concepts, need.labels, strict=True)
        )
        steps = (
            msgspec.structs.asdict(step) | {"level": level_name(need.facet, step.level), "mandatory": need.mandatory}
            for step in need.steps
        )
        present |= dict.fromkeys(need.concepts, _Held(tuple(names), tuple(steps)))
    return present


def _record(fields: Mapping[str, Any], kind: Kind) -> Record:
    """What an import would pass over with a warning is an error here."""
    record = record_from_mapping({"id": "-", "text": "correction", **fields}, "job" if kind == "job" else "cv")
    if record.warnings:
        raise InputError(f"Nothing was corrected: {record.warnings[0]}")
    return record


def _identify(name: str, facet: Facet | None, present: Mapping[str, _Held], linker: Linker) -> tuple[Facet, str, str]:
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
    if given and kind == "course":
        raise InputError("A course has no terms to correct. Change its price or seats in its file, and add it again.")
    terms = _record(given, kind).terms
    return {name: msgspec.to_builtins(getattr(terms, name)) for name in given}
