"""A CV's text to items and chunks."""

import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.encoding.languages import has_patterns
from hrmatch.encoding.words import stems
from hrmatch.extraction.context import is_denied, level_at, months_at, segment_at
from hrmatch.extraction.dates import Period, durations, expiry, last_day, months_covered, without_dates
from hrmatch.extraction.gender import ungendered
from hrmatch.extraction.identity import redact
from hrmatch.extraction.levels import find_levels, title_seniority
from hrmatch.extraction.linker import Link, Linker
from hrmatch.extraction.passages import Line, clauses, elements, heading_kind, is_list, sectioned, sentences
from hrmatch.extraction.patterns import cue, pattern
from hrmatch.extraction.reading import Reading
from hrmatch.extraction.roles import WORKING, Role, find_roles
from hrmatch.profiles import UNLINKED, Chunk, Item, Record, Section
from hrmatch.taxonomy.concepts import UNSTATED_FIELD

_SECTIONS: dict[str, Section] = {
    "": "summary",
    "summary": "summary",
    "experience": "experience",
    "skills": "skills",
    "education": "education",
    "licences": "education",
}
_TITLE_WEIGHT = 3.0  # of a year or two in a job, against one passage
_FULL_LIST = 30  # beyond this many skills that are only listed, each counts for less


class Passage(NamedTuple):
    quote: str
    text: str  # with its spelling mended
    heading: str
    period: Period | None

    @property
    def section(self) -> Section:
        return _SECTIONS.get(self.heading, "other")


class Sighting(NamedTuple):
    link: Link
    passage: Passage
    level: int | None = None
    months: int | None = None
    expires: datetime.date | None = None


def redacted(record: Record, linker: Linker) -> str:
    return redact(record.text, record.name, linker.headlines.is_about_work, linker.headlines.is_ordinary)


def read_cv(record: Record, linker: Linker, today: datetime.date) -> Reading:
    text = redacted(record, linker)
    mend = linker.speller.for_document(text)
    quoted = list(sectioned(f"{record.title}\n{text}", lambda line: heading_kind(mend(line), "cv_headings")))
    quoted = [line for line in quoted if line.heading != "private"]
    lines = [Line(ungendered(mend(line.text), line.heading in WORKING), line.heading) for line in quoted]
    roles = find_roles(lines, linker, today)
    passages = list(_passages(quoted, lines, roles))
    chunked = _distinct(passages)
    meanings = linker.meanings([passage.text for passage in chunked])
    titled = [role for role in roles if role.title]
    titles = linker.titles([role.title for role in titled])
    sightings = [
        *(
            Sighting(link, Passage(role.evidence, role.title, "experience", role.period), months=_stated(role))
            for role, links in zip(titled, titles.links, strict=True)
            for link in (
                *links,
                *(link for link in linker.named_in(role.title) if link.facet != "occupations"),
            )
        ),
        *_skills_and_the_like(passages, dict(zip(chunked, meanings.links, strict=True)), linker, today),
        *_degrees(quoted, lines, linker),
    ]
    weights = _title_weights(titled)
    first = sorted({role.title.lower(): place for place, role in reversed(list(enumerate(titled)))}.values())
    foremost = sorted(range(len(titled)), key=lambda place: -weights[place])
    latest = sorted(range(len(titled)), key=lambda place: -(titled[place].period or Period(0, 0)).last)
    texts = [*(titled[place].title for place in first), *(passage.text for passage in chunked)]
    counts = Counter(word for text in texts for word in set(stems(without_dates(text))))
    return Reading(
        items=_items(sightings),
        chunks=[
            *(Chunk(titled[place].title, "title", _sum_for(titled, weights, place)) for place in first),
            *(Chunk(passage.quote, passage.section) for passage in chunked),
        ],
        vectors=linker.stored(np.concatenate([titles.vectors[first], meanings.vectors])),
        stems={word: math.log1p(count) for word, count in counts.items()},
        headline=lines[0].text if lines and not lines[0].heading else "",
        occupation=next((titles.links[place][0].concept for place in latest if titles.links[place]), ""),
        seniority=_seniority(roles, [titled[place] for place in foremost]),
    )


def _stated(role: Role) -> int | None:
    return None if role.period else next((months for months, _ in durations(role.evidence)), None)


def _passages(quoted: Sequence[Line], lines: Sequence[Line], roles: Sequence[Role]) -> Iterator[Passage]:
    starts = {role.line: role.period for role in roles}
    headers = {number for role in roles for number in role.header}
    period = None
    for number, (quote, line) in enumerate(zip(quoted, lines, strict=True)):
        period = starts.get(number, period if number and lines[number - 1].heading == line.heading else None)
        quotes, texts = ([part for s in sentences(own.text) for part in clauses(s)] for own in (quote, line))
        for said, text in zip(quotes if len(quotes) == len(texts) else texts, texts, strict=True):
            yield Passage(said, text, "header" if number in headers else line.heading, period)


def _distinct(passages: Sequence[Passage]) -> list[Passage]:
    """The passages worth a vector: not those whose words an earlier one already says together."""
    kept: list[Passage] = []
    holders: dict[str, set[int]] = defaultdict(set)
    for passage in passages:
        words = {word for word in stems(without_dates(passage.text)) if not word.isdigit()}
        if words and passage.heading != "header" and not set.intersection(*(holders[word] for word in words)):
            for word in words:
                holders[word].add(len(kept))
            kept.append(passage)
    return kept


def _skills_and_the_like(
    passages: Sequence[Passage], meant: Mapping[Passage, list[Link]], linker: Linker, today: datetime.date
) -> Iterator[Sighting]:
    """What each passage names, what it only means, and the members of its lists that are neither."""
    leftovers: list[tuple[Link, Passage]] = []
    for passage in passages:
        text = passage.text
        if hope := cue("hoped").search(text):
            text = text[: hope.start()]
        links = linker.named_in(text, passage.heading)
        for link in links:
            start, end = segment_at(text, link.start)
            if link.facet == "occupations" and not pattern("titles", "worked_as").search(text[: link.start][-60:]):
                continue
            if is_denied(text, link) or (link.facet == "licences" and cue("unfinished").search(text, start, end)):
                continue
            later = min((o.start for o in links if o.facet == "licences" and o.start > link.start), default=len(text))
            ends = expiry(text[start:later], today) if link.facet == "licences" else None
            yield Sighting(link, passage, level_at(text, link, links), months_at(text, link), ends)
        guesses = linker.beyond(text, links, meant[passage]) if meant.get(passage) and not hope else []
        yield from (Sighting(link, passage) for link in guesses if not is_denied(text, link))
        lead = pattern("layout", "list_lead").match(text)
        is_unheaded_list = not has_patterns(linker.language) and not passage.heading and is_list(text)
        if (lead or passage.heading == "skills" or is_unheaded_list) and not cue("denial").search(text):
            members = (span for span in elements(text) if span[0] >= (lead.end() if lead else 0))
            leftovers += [(rest, passage) for span in members if (rest := linker.leftover(text, span, links))]
    for link, (_, passage) in zip(linker.phrases([link for link, _ in leftovers]), leftovers, strict=True):
        yield Sighting(link, passage)


def _degrees(quoted: Sequence[Line], lines: Sequence[Line], linker: Linker) -> Iterator[Sighting]:
    unstated = linker.link(linker.taxonomy.numbers[UNSTATED_FIELD])
    for number, line in enumerate(lines):
        text, in_section = line.text, line.heading == "education"
        if line.heading == "experience" and len(text.split()) > 12:
            continue
        levels = find_levels(text, "education", *(("schooling", "degree") if in_section else ()))
        if not levels and line.heading in ("", "summary"):
            levels = find_levels(text, "degree")
        passage = Passage(quoted[number].text[:200], text, "education", None)
        for level, end in zip(levels, [*(level.start for level in levels[1:]), len(text)], strict=False):
            if is_denied(text, unstated._replace(start=level.start, end=level.end)):
                continue
            fields = linker.fields_in(text[level.start : end][: None if in_section else 80])
            if not fields and in_section and len(levels) == 1:
                below = [other.text for other in lines[number + 1 : number + 2] if other.heading == "education"]
                below = [other for other in below if not find_levels(other, "education", "schooling")]
                fields = linker.fields_in(" , ".join([text, *below]))
            reached = level.value
            if cue("unfinished").search(text, 0 if level is levels[0] else level.start, end):
                reached = {8: 7, 7: 6}.get(reached, min(reached - 1, 4))
            for field in fields[:3] or [unstated]:
                yield Sighting(field, passage, reached)


def _items(sightings: Sequence[Sighting]) -> list[Item]:
    """One item for each concept, however often it is said."""
    by_concept: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        by_concept[sighting.link.concept].append(sighting)
    only_listed = {uri for uri, seen in by_concept.items() if all(s.passage.heading == "skills" for s in seen)}
    only_listed &= {
        uri for uri, seen in by_concept.items() if seen[0].link.facet == "skills" and not uri.startswith(UNLINKED)
    }
    dilution = min(1.0, _FULL_LIST / max(len(only_listed), 1))
    items = []
    for uri, seen in by_concept.items():
        best = max(seen, key=lambda s: (s.level or 0, s.link.confidence, s.passage.period or Period(0, 0)))
        timed = best.link.facet in ("skills", "occupations")
        periods = [s.passage.period for s in seen if s.passage.period and timed]
        months = max([months_covered(periods), *(s.months or 0 for s in seen if timed)])
        expiries = [s.expires for s in seen if s.expires]
        items.append(
            Item(
                best.link.facet,
                uri,
                best.link.label,
                level=best.level,
                months=min(months, 1200) or None,
                last_used=last_day(max(period.last for period in periods)) if periods else None,
                expires=max(expiries, default=None),
                confidence=round(max(s.link.confidence for s in seen) * (dilution if uri in only_listed else 1), 2),
                section=best.passage.section,
                evidence=best.passage.quote,
            )
        )
    return items


def _title_weights(roles: Sequence[Role]) -> list[float]:
    """Long and recent roles say most about what kind of worker this is. Recent means within the CV."""
    end = max((role.period.last for role in roles if role.period), default=0)
    return [
        min(months_covered([role.period]) / 24, 2) ** 0.5 * 0.5 ** ((end - role.period.last) / 96)
        if role.period
        else 0.7
        for role in roles
    ]


def _sum_for(roles: Sequence[Role], weights: Sequence[float], place: int) -> float:
    same = (
        weight for role, weight in zip(roles, weights, strict=True) if role.title.lower() == roles[place].title.lower()
    )
    return round(_TITLE_WEIGHT * min(sum(same), 2.0), 3)


def _seniority(roles: Sequence[Role], foremost: Sequence[Role]) -> int | None:
    """By the titles of the two foremost roles, else by the years worked."""
    months = months_covered(role.period for role in roles if role.period)
    by_years = None if not months else 1 if months < 24 else 2 if months < 96 else 3
    ranks = [by_years if (rank := title_seniority(role.title)) is None else rank for role in foremost[:2]]
    return max((rank for rank in ranks if rank is not None), default=by_years)
