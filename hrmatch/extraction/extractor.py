"""A record, with its corrections, to a profile."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.frequencies import emphasis_of
from hrmatch.encoding.words import language, stop_words, word_key, words
from hrmatch.errors import InputError
from hrmatch.extraction.advert import read_advert
from hrmatch.extraction.boilerplate import Boilerplate
from hrmatch.extraction.corrections import corrected_items, corrected_requirements, corrected_terms
from hrmatch.extraction.countries import country_codes
from hrmatch.extraction.cv import read_cv
from hrmatch.extraction.levels import title_seniority
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.merging import merged_items, merged_requirements
from hrmatch.extraction.reading import Reading
from hrmatch.extraction.structured import items_of, requirements_of, resolve
from hrmatch.profiles import FACETS, SENIORITIES, UNLINKED, Correction, Item, Kind, Profile, Record
from hrmatch.taxonomy.taxonomy import Taxonomy

MOST_REQUIREMENTS = 1000
MOST_ITEMS = 5000
_THIN = 3
_LONG_GAP = re.compile(r"[^\S\n]{5,}")


class Extractor:
    def __init__(self, taxonomy: Taxonomy, encoder: Encoder) -> None:
        self.linker = Linker(taxonomy, encoder)

    @cached_property
    def _boilerplate(self) -> Boilerplate:
        return Boilerplate(self.linker.taxonomy, self.linker.encoder)

    def profile(
        self, record: Record, kind: Kind, today: datetime.date, corrections: Sequence[Correction] = ()
    ) -> Profile:
        """`today` is the day of import, which fixes what "present" means."""
        reading = self._read(record, kind, today)
        terms = corrected_terms(record.terms, corrections)
        emphasis = {word_key(word): weight for word, weight in reading.stems.items() if not word.isdigit()}
        keys = sorted(emphasis)
        profile = Profile(
            record.id,
            title=record.title or reading.title,
            occupation=reading.occupation,
            wishes=tuple(resolve(wish, "occupations", self.linker)[0].concept for wish in record.wishes),
            chunks=tuple(reading.chunks),
            vectors=reading.vectors.tobytes(),
            words=np.array(keys, np.uint32).tobytes(),
            emphasis=emphasis_of(np.array([emphasis[key] for key in keys]), np.zeros(len(keys), int)).tobytes(),
            terms=replace(terms, right_to_work=country_codes(terms.right_to_work)),
            seniority=SENIORITIES.index(terms.seniority) if terms.seniority else reading.seniority,
            complete=tuple(facet for facet in FACETS if any(entry.facet == facet for entry in record.entries)),
            course=record.course,
        )
        if kind == "job":
            stated = [*reading.requirements, *requirements_of(record.entries, self.linker)]
            requirements = merged_requirements(corrected_requirements(stated, corrections, self.linker))
            profile = replace(profile, requirements=requirements)
        else:
            items = corrected_items([*reading.items, *items_of(record.entries, self.linker)], corrections, self.linker)
            items = corrected_items([*items, *self._implied(items)], corrections, self.linker)
            profile = replace(profile, items=merged_items(items))
        if len(profile.requirements) > MOST_REQUIREMENTS or len(profile.items) > MOST_ITEMS:
            raise InputError(
                f"It has over {MOST_REQUIREMENTS} requirements or {MOST_ITEMS} items. Split it into its documents."
            )
        return replace(profile, warnings=(*record.warnings, *_warnings(record, kind, profile)))

    def _read(self, record: Record, kind: Kind, today: datetime.date) -> Reading:
        if not record.text.strip():
            named = self.linker.named_title(record.title) if kind != "course" else None
            return Reading(occupation=named.concept if named else "", seniority=title_seniority(record.title))
        if foreign := _foreign_language(record.text):
            raise InputError(
                f"The text is in {foreign}, and only English is understood, so it would rank unfairly low. "
                "Add an English translation, or give its facts as a structured record."
            )
        record = replace(record, text=_LONG_GAP.sub("    ", record.text))
        if kind == "job":
            return read_advert(record, self.linker, self._boilerplate)
        return read_cv(record, self.linker, today)

    def _implied(self, items: Sequence[Item]) -> list[Item]:
        return [
            replace(
                item,
                facet="skills",
                concept=link.concept,
                label=link.label,
                level=None,
                origin="inferred",
                evidence=item.evidence or f"implied by {item.label}",
            )
            for item in items
            if item.facet in ("skills", "occupations")
            for link in self.linker.implied(item.concept)
        ]


def _foreign_language(text: str) -> str | None:
    counts = Counter(word.lower() for word in text.split())
    english = sum(count for word, count in counts.items() if word in stop_words() and len(word) > 1 and word != "in")
    hits = {name: sum(counts[word] for word in common.split()) for name, common in language()["foreign"].items()}
    likeliest = max(hits, key=hits.__getitem__)
    if hits[likeliest] >= 3 and hits[likeliest] > 2 * english:
        return likeliest
    letters = "".join(words(text))
    return "a script other than Latin" if sum(c > "\u036f" for c in letters) > 0.6 * len(letters) > 20 else None


def _warnings(record: Record, kind: Kind, profile: Profile) -> list[str]:
    warnings = []
    if kind == "job" and len(profile.requirements) < _THIN and not (record.entries and profile.requirements):
        warnings.append("Thin advert: it asks for almost nothing, so its scores say little.")
    if kind == "cv" and len(profile.items) < _THIN and not (record.entries and profile.items):
        warnings.append("Too thin: almost nothing about work was found, so a low score says little.")
    unknown = [item.label for item in profile.items if not item.linked and not item.evidence] + [
        label
        for need in profile.requirements
        for concept, label in zip(need.concepts, need.labels, strict=True)
        if concept.startswith(UNLINKED) and not need.evidence
    ]
    if unknown:
        warnings.append(f"Not in the knowledge base, so matched only by the same words: {', '.join(unknown)}.")
    return warnings
