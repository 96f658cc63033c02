"""A record's structured entries as items and requirements. They need no encoder."""

from collections.abc import Iterator, Sequence

from hrmatch.encoding.languages import full_languages
from hrmatch.errors import InputError
from hrmatch.extraction.levels import find_levels, read_level, require_level
from hrmatch.extraction.linker import Link, Linker, unlinked
from hrmatch.profiles import Entry, Facet, Item, Requirement, Step
from hrmatch.taxonomy.concepts import ANY_FIELD, UNSTATED_FIELD


def resolve(name: str, facet: Facet, linker: Linker) -> tuple[Link, int | None]:
    """A label or URI as a concept, with the level that it may carry: "German B2", "BSc in Physics"."""
    taxonomy = linker.taxonomy
    number = taxonomy.find(name, facet)
    if number is None and facet == "skills":
        number = taxonomy.find(name, "languages")
    if number is not None:
        return linker.link(number), None
    if name in taxonomy.numbers:
        return linker.link(taxonomy.numbers[name]), None
    if name.startswith(("http://", "https://", "urn:")):
        return unlinked(facet, name), None
    if facet == "education":
        level = read_level(facet, name)
        fields = linker.fields_in(name) or [linker.link(n) for n in _translated(name, facet, linker)][:1]
        if fields or level is not None:
            return fields[0] if fields else linker.link(taxonomy.numbers[UNSTATED_FIELD]), level
    for said in find_levels(name, facet) if facet in ("languages", "skills") else ():
        if (number := taxonomy.find(f"{name[: said.start]} {name[said.end :]}", facet)) is not None:
            return linker.link(number), said.value
    variants = [linker.speller.for_document("")(name), f"{name} licence", f"driving licence {name}"]
    for variant in variants if facet == "licences" else variants[:1]:
        if (number := taxonomy.find(variant, facet)) is not None:
            return linker.link(number), None
    if facet == "occupations" and (named := linker.named_title(name)):
        return named, None
    return next(map(linker.link, _translated(name, facet, linker)), None) or unlinked(facet, name), None


def _translated(name: str, facet: Facet, linker: Linker) -> Iterator[int]:
    """The concepts that have this very name in another language.

    An unknown skill in plain letters is taken for English under an English encoder.
    """
    may_be_foreign = facet != "skills" or not name.isascii() or len(linker.taxonomy.languages) > 1
    found = (linker.taxonomy.find_in(code, name, facet) for code in full_languages()[1:] if may_be_foreign)
    return (number for number in found if number is not None)


def _links(entry: Entry, linker: Linker) -> tuple[list[Link], int | None]:
    if not entry.names and entry.facet != "education":
        raise InputError(f"An entry of {entry.facet} names no concept. Give its `concept`.")
    resolved = [resolve(name, entry.facet, linker) for name in entry.names or (UNSTATED_FIELD,)]
    carried = min((level for _, level in resolved if level is not None), default=None)
    level = require_level(resolved[0][0].facet, entry.level) if entry.level else carried
    return [link for link, _ in resolved], level


def items_of(entries: Sequence[Entry], linker: Linker) -> Iterator[Item]:
    for entry in entries:
        links, level = _links(entry, linker)
        for link in links:
            details = level, entry.months, entry.last_used, entry.expires
            yield Item(link.facet, link.concept, link.label, *details, confidence=entry.confidence)


def requirements_of(entries: Sequence[Entry], linker: Linker) -> Iterator[Requirement]:
    any_field = linker.link(linker.taxonomy.numbers[ANY_FIELD])
    for entry in entries:
        links, level = _links(entry, linker)
        if len({link.facet for link in links}) > 1:
            raise InputError(f"{' or '.join(entry.names)} mixes facets. Give alternatives of one facet.")
        options = {
            link.concept: link.label for link in (any_field if o.concept == UNSTATED_FIELD else o for o in links)
        }
        step = Step(entry.priority, entry.weight, level, entry.months)
        yield Requirement(
            links[0].facet,
            tuple(options),
            tuple(options.values()),
            (step,),
            "stated",
            entry.confidence,
            entry.mandatory,
        )
