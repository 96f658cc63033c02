"""The requirements that an advert's title and clauses state."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hrmatch.encoding.frequencies import rarity
from hrmatch.encoding.languages import ENGLISH
from hrmatch.encoding.words import stems, word_keys
from hrmatch.extraction.context import alternatives, is_denied, level_at, months_at, priority_at
from hrmatch.extraction.dates import durations
from hrmatch.extraction.levels import find_levels
from hrmatch.extraction.linker import Link, Linker
from hrmatch.extraction.passages import elements
from hrmatch.extraction.patterns import cue
from hrmatch.profiles import UNLINKED, Priority, Requirement, Step
from hrmatch.taxonomy.concepts import ANY_FIELD

_GUESSES = 2  # links by meaning taken from one clause
_RARE = 0.8


class Clause(NamedTuple):
    quote: str
    text: str  # with its spelling mended
    heading: str
    number: int  # of its sentence
    sentence: str
    priority: Priority  # where the clause itself does not say
    ignored: bool  # its sentence lists what the employer gives, or does not ask for
    named: Sequence[Link]


def _requirement(links: Sequence[Link], step: Step, evidence: str) -> Requirement:
    options = {link.concept: link.label for link in links}
    confidence = max(link.confidence for link in links)
    return Requirement(
        links[0].facet, tuple(options), tuple(options.values()), (step,), confidence=confidence, evidence=evidence
    )


def of_role(title: str, occupations: Sequence[Link], about: Sequence[Clause], linker: Linker) -> Iterator[Requirement]:
    """Having done this job or one that the advert accepts, for the least time asked; and what the title names."""
    asked = [
        months
        for clause in about
        if not cue("exchange").search(clause.text)
        for months, (start, _) in durations(clause.text)[:1]
        if cue("experience").search(clause.text) and priority_at(clause.text, start, clause.priority) == "required"
    ]
    accepted = [
        (link, clause.quote)
        for clause in about
        if cue("experience").search(clause.text)
        for link in clause.named
        if link.facet == "occupations"
        and cue("as_a").search(clause.text[: link.start])
        and not is_denied(clause.text, link)
    ]
    if options := [*occupations, *(link for link, _ in accepted)]:
        yield _requirement(options, Step(months=min(asked, default=None)), title if occupations else accepted[0][1])
    for link in linker.named_in(title):
        if link.facet != "occupations":
            yield _requirement([link], Step(), title)


def of_clause(clause: Clause, meant: Sequence[Link], certainty: float, linker: Linker) -> Iterator[Requirement]:
    """What a clause names, and then what it only means. Subjects of study are left to `of_education`."""
    text = clause.text
    about_study = _about_study(clause)
    named = [
        link
        for link in clause.named
        if link.facet != "occupations" and (link.facet != "skills" or link.start not in about_study)
    ]
    licences = [link for link in named if link.facet == "licences"]
    named = [n for n in named if n in licences or not any(o.start <= n.start and n.end <= o.end for o in licences)]
    links = [*named, *([] if about_study else _unnamed(text, named, linker))]
    guessed = [] if about_study or licences else linker.beyond(text, links, meant[:_GUESSES])
    links = [link for link in links if not is_denied(text, link)]
    for group in (*alternatives(text, links), *([link] for link in guessed if not is_denied(text, link))):
        first = group[0]
        step = Step(
            priority_at(text, first.start, clause.priority),
            certainty if first.facet == "skills" else 1.0,
            next(filter(None, (level_at(text, link, links) for link in group)), None),
            months_at(text, first) if first.facet == "skills" else None,
        )
        yield _requirement(group, step, clause.quote)


def _about_study(clause: Clause) -> range:
    """The part of a clause from a degree to the end of its subjects, which may have begun in an earlier clause."""
    offset = max(clause.sentence.find(clause.text), 0)
    for degree in find_levels(clause.sentence, "education", "degree"):
        end = degree.start + len(_subjects(clause.sentence[degree.start :]))
        if degree.start < offset + len(clause.text) and end > offset:
            return range(degree.start - offset, end - offset)
    return range(0)


def _subjects(text: str) -> str:
    stops = [match.start() for name in ("experience", "knowing") if (match := cue(name).search(text))]
    return text[: min([*stops, *(start for _, (start, _) in durations(text)), text.find(";") % (len(text) + 1)])]


def _unnamed(text: str, named: Sequence[Link], linker: Linker) -> list[Link]:
    """Members of a list of things to know that no name covers. Unlinked, only those with a rare word."""
    knowing = cue("knowing").search(text)
    if not knowing and len(text.split()) > 4:
        return []
    offset = knowing.end() if knowing else 0
    spans = [(start + offset, end + offset) for start, end in elements(text[offset:])]
    leftovers = (linker.leftover(text, span, named) for span in spans)
    return [
        link._replace(named=True)
        for link in linker.phrases(list(filter(None, leftovers)))
        if not link.concept.startswith(UNLINKED) or _is_rare(link.label, linker)
    ]


def _is_rare(phrase: str, linker: Linker) -> bool:
    """Word frequencies are known only for English. In another language, a capital is the sign of a name."""
    if linker.language != ENGLISH:
        return phrase != phrase.lower()
    return rarity(word_keys(stems(phrase))).max(initial=0) > _RARE


class _Route(NamedTuple):
    level: int
    quote: str
    fields: list[Link]


def of_education(about: Sequence[Clause], linker: Linker) -> Iterator[Requirement]:
    """Degrees named as alternatives ask for the lowest. A field is required only if every route names one."""
    any_field = linker.link(linker.taxonomy.numbers[ANY_FIELD])
    routes: dict[Priority, list[_Route]] = {"required": [], "preferred": []}
    for clause in {clause.number: clause for clause in about}.values():
        text = clause.sentence
        for degree in find_levels(text, "education", "degree"):
            if not is_denied(text, any_field._replace(start=degree.start, end=degree.end)):
                subjects = _subjects(text[degree.end :]) if degree.value > 3 else ""
                fields = [f for f in linker.fields_in(subjects) if cue("subjects_follow").search(subjects, 0, f.start)]
                fields = fields or _field_before(text[: degree.start], linker)
                routes[priority_at(text, degree.start, clause.priority)].append(
                    _Route(degree.value, text[:300], fields)
                )
    for priority, own in routes.items():
        if own:
            yield _requirement([any_field], Step(priority, level=min(own).level), min(own).quote)
        if studied := [route for route in own if route.fields]:
            step = Step(priority if len(studied) == len(own) else "preferred", level=min(studied).level)
            yield _requirement([field for route in studied for field in route.fields], step, min(studied).quote)


def _field_before(text: str, linker: Linker) -> list[Link]:
    """The "nursing" of "a nursing degree"."""
    return [field for field in linker.fields_in(text) if re.fullmatch(r"\s", text[field.end :])]
