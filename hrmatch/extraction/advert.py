"""An advert's text to requirements and weighted chunks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.frequencies import rarity
from hrmatch.encoding.vectors import cosines, quantize
from hrmatch.encoding.words import stems, word_keys
from hrmatch.extraction.boilerplate import Boilerplate
from hrmatch.extraction.context import alternatives, is_denied, level_at, months_at, priority_at
from hrmatch.extraction.dates import durations
from hrmatch.extraction.levels import find_levels, title_seniority
from hrmatch.extraction.linker import Link, Linker
from hrmatch.extraction.passages import clauses, elements, heading_kind, sectioned, sentences
from hrmatch.extraction.patterns import cue, pattern
from hrmatch.extraction.reading import Reading
from hrmatch.extraction.roles import title_in
from hrmatch.profiles import UNLINKED, Chunk, Priority, Record, Requirement, Step
from hrmatch.taxonomy.concepts import ANY_FIELD

_HEADING_LEAN = {"offering": -1.2, "duties": 0.35, "requirements": 0.35, "preferred": 0.5}
_USUAL_MONTHS = 36


class Clause(NamedTuple):
    quote: str
    text: str
    heading: str
    sentence: int
    priority: Priority
    offered: bool  # its sentence says what the employer gives


def read_advert(record: Record, linker: Linker, boilerplate: Boilerplate) -> Reading:
    mend = linker.speller.for_document(record.text)
    title, body = _title_and_body(record, linker)
    found = list(_clauses(body, mend))
    meanings = linker.meanings([clause.text for clause in found])
    leanings = _in_context(found, boilerplate.leanings([clause.text for clause in found], meanings.vectors))
    kept = np.flatnonzero(leanings > 0)
    titles = linker.titles([mend(title)] if title else [])
    vectors = linker.stored(np.concatenate([titles.vectors, meanings.vectors[kept]]))
    certainty = np.minimum(leanings[kept] / 0.6, 1)
    theme = _theme(vectors, certainty, bool(title))
    weights = certainty * _centrality(vectors[bool(title) :], theme)
    about_work = [found[place] for place in kept]
    requirements = [
        *_role_requirements(title, titles.links[0] if title else [], about_work, linker),
        *(
            requirement
            for place, sure in zip(kept, certainty, strict=True)
            for requirement in _clause_requirements(found[place], meanings.links[place], sure, linker)
        ),
        *_education(about_work, linker),
    ]
    sections = ["duties" if clause.heading in ("", "duties") else "requirements" for clause in about_work]
    return Reading(
        requirements=[_weighed(requirement, theme, linker) for requirement in requirements],
        chunks=[
            *([Chunk(title, "title", 2.0)] if title else []),
            *(Chunk(c.quote, s, round(float(w), 3)) for c, s, w in zip(about_work, sections, weights, strict=True)),  # type: ignore[arg-type]
        ],
        vectors=vectors,
        stems=_emphasis([mend(title), *(clause.text for clause in about_work)], [2.0, *weights]),
        title=title,
        occupation=next((link.concept for links in titles.links for link in links), ""),
        seniority=title_seniority(title),
    )


def _title_and_body(record: Record, linker: Linker) -> tuple[str, str]:
    """The `title` field, else the first of the opening lines that is short and names a job."""
    lines = [line for line in record.text.splitlines() if line.strip()]
    for number, line in enumerate(lines[:4]):
        text = re.sub(r"(?i)^\W*(?:job\s)?(?:title|position|vacancy|role)\s*:", "", line).strip()
        if record.title and text.casefold() == record.title.casefold():
            return record.title, "\n".join(lines[:number] + lines[number + 1 :])
        named = "" if record.title else title_in(text, linker)
        if named and len(text.split()) <= 8 and not cue("knowing").search(text):
            only_title = len(text.split()) <= len(named.split()) + 2
            return (text.strip(" .") if only_title else named), "\n".join(lines[:number] + lines[number + only_title :])
    opening = sentences(lines[0])[0] if lines and not record.title else ""
    named = title_in(opening, linker) if len(opening.split()) <= 5 else ""
    return record.title or named, record.text


def _heading(line: str) -> str | None:
    """A short line in capitals or ending in a colon is a heading, though perhaps of no known kind."""
    words = line.split()
    kind = heading_kind(line, "advert_headings")
    marked = line.endswith(":") or (line.isupper() and len(line) > 5 and "," not in line)
    if kind and (marked or (len(words) <= 4 and not line.endswith(".") and _is_bare_heading(line))):
        return kind
    return "" if marked and len(words) <= 4 and (line.endswith(":") or len(words) > 1) else None


def _is_bare_heading(line: str) -> bool:
    """ "Preferred skills" is a heading; "Welding preferred" is a requirement."""
    return all(pattern("layout", "heading_word").fullmatch(word) for word in re.findall(r"[\w'’]+", line))


def _clauses(body: str, mend: Callable[[str], str]) -> Iterator[Clause]:
    seen: set[frozenset[str]] = set()
    body = pattern("identity", "contact").sub("", body)
    lines = sectioned(body, lambda line: _heading(mend(line)))
    for number, (heading, sentence) in enumerate((line.heading, s) for line in lines for s in sentences(line.text)):
        usual: Priority = "preferred" if heading == "preferred" else "required"
        if ":" in sentence:
            usual = priority_at(sentence.partition(":")[0], sentence.index(":"), usual)
        for quote in clauses(sentence):
            text = mend(quote)
            if frozenset(stems(text)) not in seen:
                seen.add(frozenset(stems(text)))
                yield Clause(quote, text, heading, number, usual, bool(cue("offering").search(sentence)))


def _in_context(found: Sequence[Clause], leanings: np.ndarray) -> np.ndarray:
    """A clause leans as its sentence, its neighbours and its heading do."""
    if not found:
        return leanings
    numbers = np.array([clause.sentence for clause in found])
    sentence = (np.bincount(numbers, leanings) / np.maximum(np.bincount(numbers), 1))[numbers]
    padded = np.pad(leanings, 1, mode="edge")
    priors = [_HEADING_LEAN.get(clause.heading, 0.0) - clause.offered for clause in found]
    return 0.65 * leanings + 0.15 * sentence + 0.1 * (padded[:-2] + padded[2:]) + priors


def _theme(vectors: np.ndarray, certainty: np.ndarray, has_title: bool) -> np.ndarray:
    """What the job is about: its title and the mean of its clauses, in equal parts."""
    body = quantize((vectors[has_title:] * certainty[:, None]).sum(axis=0, keepdims=True))
    return quantize(body.astype(float) + (vectors[:1] if has_title else 0))


def _centrality(vectors: np.ndarray, theme: np.ndarray) -> np.ndarray:
    if not vectors.shape[1]:
        return np.ones(len(vectors))
    return np.clip(cosines(vectors, theme)[:, 0] / 0.5, 0.3, 1.4) ** 2


def _emphasis(texts: Sequence[str], weights: Sequence[float]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for text, weight in zip(texts, weights, strict=True):
        for word in set(stems(text)):
            totals[word] += weight**0.5
    return totals


def _requirement(links: Sequence[Link], step: Step, evidence: str) -> Requirement:
    options = {link.concept: link.label for link in links}
    confidence = max(link.confidence for link in links)
    return Requirement(
        links[0].facet,
        tuple(options),
        tuple(options.values()),
        (step,),
        "stated",
        confidence,
        False,
        evidence,
    )


def _role_requirements(
    title: str, occupations: Sequence[Link], about_work: Sequence[Clause], linker: Linker
) -> Iterator[Requirement]:
    """Having done this job, for the least time that the advert accepts, and what its title names or implies."""
    asked = [
        months
        for clause in about_work
        for months, (start, _) in durations(clause.text)[:1]
        if "experience" in stems(clause.text) + clause.text.lower().split()
        and priority_at(clause.text, start, clause.priority) == "required"
    ]
    if occupations:
        yield _requirement(occupations, Step(months=min(asked, default=None)), title)
    for link in linker.named_in(title, "skills"):
        if link.facet != "occupations":
            yield _requirement([link], Step(), title)


def _clause_requirements(
    clause: Clause, meant: Sequence[Link], certainty: float, linker: Linker
) -> Iterator[Requirement]:
    text = clause.text
    named = linker.named_in(text, "skills" if len(text.split()) <= 3 else "")
    degrees = find_levels(text, "education", "degree")
    if degrees:
        fields = [field for field in linker.fields_in(text) if field.start > degrees[0].start]
        work = re.search(r"(?i)\bexperience\b", text[degrees[0].end :])
        fields = [field for field in fields if not work or field.start < degrees[0].end + work.start()]
        named = [link for link in named if not any(f.start < link.end and link.start < f.end for f in fields)]
    links = [
        link
        for link in named
        if link.facet != "occupations" or re.search(r"(?i)\b(?:experience|years?)\b.*\bas\b", text[: link.start])
    ]
    knowing = cue("knowing").search(text)
    if not degrees and (knowing or len(text.split()) <= 4):
        offset = knowing.end() if knowing else 0
        spans = [(start + offset, end + offset) for start, end in elements(text[offset:])]
        leftovers = [link for span in spans if (link := linker.leftover(text, span, named))]
        links += [link._replace(named=True) for link in linker.phrases(leftovers) if _is_specific(link)]
    links = [link for link in links if not is_denied(text, link)]
    guessed = [link for link in meant if not degrees and not is_denied(text, link)]
    guessed = [[link] for link in guessed if all(link.concept != other.concept for other in links)]
    for group in (*alternatives(text, links), *guessed):
        first = group[0]
        levels = [level_at(text, link, links) for link in group]
        step = Step(
            priority_at(text, first.start, clause.priority),
            certainty if first.facet == "skills" else 1.0,
            next((level for level in levels if level), None),
            months_at(text, first) if first.facet in ("skills", "occupations") else None,
        )
        yield _requirement(group, step, clause.quote)


def _is_specific(link: Link) -> bool:
    """An unlinked phrase is worth asking for only if it holds a word that few CVs use."""
    return not link.concept.startswith(UNLINKED) or rarity(word_keys(stems(link.label))).max(initial=0) > 0.8


def _education(about_work: Sequence[Clause], linker: Linker) -> Iterator[Requirement]:
    """Degrees named as alternatives ask for the lowest of them, in any of the fields named."""
    any_field = linker.link(linker.taxonomy.numbers[ANY_FIELD])
    said: dict[Priority, list[tuple[int, str, list[Link]]]] = {"required": [], "preferred": []}
    for clause in about_work:
        text = clause.text
        for level in find_levels(text, "education", "degree"):
            if not is_denied(text, any_field._replace(start=level.start, end=level.end)):
                tail = re.split(r"(?i)\b(?:experience|years\sof)\b", text[level.start :])[0]
                fields = [
                    f for f in linker.fields_in(tail) if re.search(r"(?i)\bin\b|:", tail[: f.start]) or f.start < 25
                ]
                fields = fields if level.value > 3 else []
                said[priority_at(text, level.start, clause.priority)].append((level.value, clause.quote, fields))
    for priority, routes in said.items():
        if routes:
            level, quote, _ = min(routes)
            yield _requirement([any_field], Step(priority, 1.0, level), quote)
        if studied := [route for route in routes if route[2]]:
            level, quote, _ = min(studied)
            yield _requirement([field for route in studied for field in route[2]], Step(priority, 1.0, level), quote)


def _weighed(requirement: Requirement, theme: np.ndarray, linker: Linker) -> Requirement:
    """A skill weighs more the nearer it is to what the job is about, and the surer its link."""
    if requirement.facet != "skills":
        return requirement
    numbers = [linker.taxonomy.numbers[uri] for uri in requirement.concepts if uri in linker.taxonomy.numbers]
    centrality = _centrality(linker.taxonomy.vectors[numbers], theme).max() if numbers else 0.3
    step = requirement.steps[0]
    weight = max(round(float(step.weight * centrality * requirement.confidence), 3), 0.01)
    return replace(requirement, steps=(replace(step, weight=weight),))
