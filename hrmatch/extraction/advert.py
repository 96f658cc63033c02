"""An advert's text to weighted chunks and requirements."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hrmatch.encoding.languages import ENGLISH, has_patterns
from hrmatch.encoding.words import current_language, stems
from hrmatch.extraction.boilerplate import Boilerplate
from hrmatch.extraction.context import priority_at
from hrmatch.extraction.gender import ungendered
from hrmatch.extraction.levels import find_levels, title_seniority
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.passages import clauses, heading_kind, sectioned, sentences
from hrmatch.extraction.patterns import cue, pattern
from hrmatch.extraction.reading import Reading
from hrmatch.extraction.requirements import Clause, of_clause, of_education, of_role
from hrmatch.extraction.roles import title_among, title_in, title_meant_in
from hrmatch.extraction.theme import Theme
from hrmatch.profiles import Chunk, Priority, Record

_HEADING_LEAN = {"offering": -1.2, "duties": 0.35, "requirements": 0.35, "preferred": 0.5}
_BENEFIT_OF_DOUBT = 0.08  # a lost requirement does more harm than a stray sentence
_CREDENTIAL_LEAN = 0.35
_CERTAIN = 0.25  # the leaning from which a clause counts in full
_TITLE_WEIGHT = 2.0
_SOUGHT = re.compile(r"(?:[\w#+./*()-]+\s){0,5}[\w#+/-]+")


def read_advert(record: Record, linker: Linker, boilerplate: Boilerplate) -> Reading:
    spell = linker.speller.for_document(record.text)

    def mend(text: str) -> str:
        return ungendered(spell(text), titled=False)

    title, body = _title_and_body(record, linker, mend)
    found = list(_clauses(body, linker, mend))
    meanings = linker.meanings([clause.text for clause in found])
    leanings = boilerplate.leanings([clause.text for clause in found], meanings.vectors)
    credentials = np.array([_names_credential(clause) for clause in found])
    leanings = _in_context(found, leanings) + _BENEFIT_OF_DOUBT + _CREDENTIAL_LEAN * credentials
    kept = np.flatnonzero(leanings > 0)
    about_work, certainty = [found[place] for place in kept], np.minimum(leanings[kept] / _CERTAIN, 1)
    titles = linker.titles([mend(title)] if title else [])
    occupations = [link for links in titles.links for link in links]
    headline, vectors = linker.stored(titles.vectors), linker.stored(meanings.vectors[kept])
    theme = Theme(linker.taxonomy, headline, occupations, vectors, certainty)
    weights = np.round(theme.weights, 3).tolist()
    requirements = [
        *of_role(mend(title), occupations, about_work, linker),
        *(
            requirement
            for place, sure in zip(kept, certainty.tolist(), strict=True)
            for requirement in of_clause(found[place], meanings.links[place], sure, linker)
        ),
        *of_education(about_work, linker),
    ]
    texts = [mend(title), *(clause.text for clause in about_work)]
    keywords = {} if linker.language == "en" else theme.keywords(texts, linker)
    return Reading(
        requirements=theme.weighed(requirements),
        chunks=[
            *([Chunk(title, "title", _TITLE_WEIGHT)] if title else []),
            *(
                Chunk(clause.quote, "duties" if clause.heading in ("", "duties") else "requirements", weight)
                for clause, weight in zip(about_work, weights, strict=True)
            ),
        ],
        vectors=np.concatenate([headline, vectors]),
        stems=_emphasis(texts, [_TITLE_WEIGHT, *weights], keywords),
        title=title,
        occupation=occupations[0].concept if occupations else "",
        seniority=title_seniority(mend(title)),
    )


def _title_and_body(record: Record, linker: Linker, mend: Callable[[str], str]) -> tuple[str, str]:
    """The `title` field, else the first opening line that is short and names a job, else whom "we are looking for"."""
    lines = [line for line in record.text.splitlines() if line.strip()]
    for number, line in enumerate(lines[:4]):
        label, _, rest = line.partition(":")
        text = (rest if pattern("titles", "label").fullmatch(label.strip(" \t*#-•")) else line).strip()
        if record.title and text.casefold() == record.title.casefold():
            return record.title, "\n".join(lines[:number] + lines[number + 1 :])
        if _heading(line, linker) or pattern("layout", "bullet").match(line):
            break
        _, named = (not record.title and title_among([(0, mend(text))], linker, number == 0, placed=True)) or (0, "")
        if (
            named
            and len(text.split()) <= 8
            and not any(cue(c).search(text) for c in ("knowing", "required", "preferred"))
        ):
            only_title = len(mend(text).split()) <= len(named.split()) + 2
            return (text.strip(" .") if only_title else named), "\n".join(lines[:number] + lines[number + only_title :])
    opening = sentences(lines[0])[0] if lines and not record.title else ""
    named = title_in(ungendered(opening), linker) if len(opening.split()) <= 5 else ""
    sought = (
        title_in(ungendered(words[0]), linker)
        for said in pattern("titles", "hiring").finditer(record.text, 0, 1500)
        if (words := _SOUGHT.match(record.text, said.end()))
    )
    title = record.title or named or next(filter(None, sought), "")
    return title or ("" if has_patterns(linker.language) else title_meant_in(opening, linker)), record.text


def _heading(line: str, linker: Linker) -> str | None:
    """A short line in capitals or ending in a colon is a heading, though perhaps of no known kind.

    A job title is none: "BENEFITS ANALYST" does not open a list of benefits.
    """
    words = line.split()
    if kind := heading_kind(line, "advert_phrases"):
        return kind
    if words and linker.headlines.is_title_head(words[-1]):
        return None
    kind = heading_kind(line, "advert_headings")
    marked = line.endswith(":") or (line.isupper() and len(line) > 5 and "," not in line)
    if kind and (marked or (len(words) <= 4 and not line.endswith(".") and _is_bare_heading(line))):
        return kind
    return "" if marked and len(words) <= 4 and (line.endswith(":") or len(words) > 1) else None


def _is_bare_heading(line: str) -> bool:
    """ "Preferred skills" is a heading; "Welding preferred" is a requirement."""
    return all(pattern("layout", "heading_word").fullmatch(word) for word in re.findall(r"[\w'’]+", line))


def _clauses(body: str, linker: Linker, mend: Callable[[str], str]) -> Iterator[Clause]:
    seen: set[frozenset[str]] = set()
    body = pattern("identity", "contact").sub("", body)
    lines = sectioned(body, lambda line: _heading(mend(line), linker))
    for number, (heading, sentence) in enumerate((line.heading, s) for line in lines for s in sentences(line.text)):
        usual: Priority = "preferred" if heading == "preferred" else "required"
        lead = sentence.partition(":")[0] if ":" in sentence else ""
        usual = priority_at(lead, len(lead), usual)
        ignored = bool(cue("offering").search(sentence) or cue("trailing_denial").search(lead))
        whole = mend(sentence)
        for quote in clauses(sentence):
            text = mend(quote)
            if (said := frozenset(stems(text))) not in seen:
                seen.add(said)
                named = linker.named_in(text, "skills" if len(text.split()) <= 3 else "")
                yield Clause(quote, text, heading, number, whole, usual, ignored, named)


def _names_credential(clause: Clause) -> bool:
    return bool(find_levels(clause.text, "education")) or any(link.facet == "licences" for link in clause.named)


def _in_context(found: Sequence[Clause], leanings: np.ndarray) -> np.ndarray:
    """A clause leans as its sentence, its neighbours and its heading do."""
    if not found:
        return leanings
    numbers = np.array([clause.number for clause in found])
    sentence = (np.bincount(numbers, leanings) / np.maximum(np.bincount(numbers), 1))[numbers]
    padded = np.pad(leanings, 1, mode="edge")
    priors = [_HEADING_LEAN.get(clause.heading, 0.0) - 1.5 * clause.ignored for clause in found]
    trust = 1 if current_language() == ENGLISH else 2  # the classifier's examples are English
    return 0.65 * leanings + 0.15 * sentence + 0.1 * (padded[:-2] + padded[2:]) + trust * np.array(priors)


def _emphasis(texts: Sequence[str], weights: Sequence[float], keywords: dict[str, float]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for text, weight in zip(texts, weights, strict=True):
        for word in set(stems(text)):
            totals[word] += weight * keywords.get(word, 1)
    return totals
