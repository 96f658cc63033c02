"""A record, with its corrections, to a profile."""

import datetime
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from hrmatch.encoding.encoder import Encoder
from hrmatch.encoding.frequencies import emphasis_of
from hrmatch.encoding.languages import ENGLISH, UNRECOGNISED, has_patterns, language
from hrmatch.encoding.words import normalised, reading_in, word_key
from hrmatch.errors import InputError
from hrmatch.extraction.advert import read_advert
from hrmatch.extraction.boilerplate import Boilerplate
from hrmatch.extraction.corrections import corrected_items, corrected_requirements, corrected_terms
from hrmatch.extraction.countries import country_codes
from hrmatch.extraction.cv import read_cv, redacted
from hrmatch.extraction.detection import language_of
from hrmatch.extraction.levels import title_seniority
from hrmatch.extraction.linker import Linker
from hrmatch.extraction.merging import merged_items, merged_requirements
from hrmatch.extraction.reading import Reading
from hrmatch.extraction.requirements import of_role
from hrmatch.extraction.structured import items_of, requirements_of, resolve
from hrmatch.extraction.title_words import with_title_words
from hrmatch.profiles import FACETS, SENIORITIES, UNLINKED, Correction, Item, Kind, Profile, Record
from hrmatch.taxonomy.taxonomy import Taxonomy

MOST_REQUIREMENTS = 1000
MOST_ITEMS = 5000
_THIN = 3
_LONG_GAP = re.compile(r"[^\S\n]{5,}")


class Extractor:
    def __init__(self, taxonomy: Taxonomy, encoder: Encoder) -> None:
        self.linker_in = cache(lambda code: Linker(taxonomy, encoder, code))
        self.linker = self.linker_in(ENGLISH)
        self._boilerplate = cache(lambda is_english: Boilerplate(taxonomy, encoder, is_english))

    def redacted(self, record: Record) -> str:
        """A CV's text without its owner's name, contact details, sex, age and nationality."""
        code = language_of(record.text)
        with reading_in(code):
            return redacted(_tidied(record), self.linker_in(code))

    def profile(
        self,
        record: Record,
        kind: Kind,
        today: datetime.date,
        corrections: Sequence[Correction] = (),
        was_english: bool = False,
    ) -> Profile:
        """`today` is the day of import, which fixes what "present" means.

        A stored record that `was_english` when it was last read is never held back for its language, only flagged.
        """
        code = language_of(record.text)
        if objection := self._objection(code):
            if not was_english:
                raise InputError(objection)
            code, record = ENGLISH, replace(record, warnings=(*record.warnings, objection))
        with reading_in(code):
            reading = self._read(_tidied(record), kind, today, self.linker_in(code))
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
            language=code,
            category=record.category if kind == "job" else "",
        )
        with reading_in(code):
            profile = with_title_words(profile, reading.headline)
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

    def _objection(self, code: str) -> str | None:
        understood = self.linker.taxonomy.languages
        if code in understood or (code == UNRECOGNISED and len(understood) > 1):
            return None
        remedy = (
            'Run `pip install "hrmatch[transformers]"` and `hrmatch encoder use multilingual`, or add'
            if len(understood) == 1
            else "Choose another with `hrmatch encoder use MODEL`, or add"
        )
        return (
            f"The text is in {language(code)['name']}, which this workspace's encoder does not understand, "
            f"so it would rank unfairly low. {remedy} an English translation."
        )

    def _read(self, record: Record, kind: Kind, today: datetime.date, linker: Linker) -> Reading:
        if not record.text.strip():
            named = linker.named_title(record.title) if kind != "course" else None
            is_all = named and kind == "job" and not record.entries  # that the vacancy says
            return Reading(
                requirements=list(of_role(record.title, [named], [], linker)) if named and is_all else (),
                occupation=named.concept if named else "",
                seniority=title_seniority(record.title),
            )
        if kind == "job":
            return read_advert(record, linker, self._boilerplate(linker.language == ENGLISH))
        return read_cv(record, linker, today)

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


def _tidied(record: Record) -> Record:
    text = _LONG_GAP.sub("    ", normalised(record.text).replace("\u00a0", " ").replace("\u202f", " "))
    return replace(record, text=text, title=normalised(record.title))


def _warnings(record: Record, kind: Kind, profile: Profile) -> list[str]:
    warnings = []
    if not has_patterns(profile.language):
        warnings.append(
            f"Read by meaning alone, as it is in {language(profile.language)['name']}: degrees, level words, years of "
            f"experience, denials and {'what is only preferred' if kind == 'job' else 'gendered words'} were not "
            "recognised. Check it with `hrmatch show`."
        )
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
