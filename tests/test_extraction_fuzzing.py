"""The parsers of running text, on text that nobody would write."""

import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrmatch.encoding.encoder import NoEncoder
from hrmatch.encoding.languages import own_tables
from hrmatch.encoding.words import normalised, reading_in
from hrmatch.extraction.dates import durations, expiry, find_period, last_day, without_dates
from hrmatch.extraction.detection import language_of
from hrmatch.extraction.extractor import Extractor
from hrmatch.extraction.gender import ungendered
from hrmatch.extraction.identity import redact
from hrmatch.extraction.levels import find_levels
from hrmatch.extraction.passages import clauses, elements, heading_kind, sectioned, sentences
from hrmatch.profiles import Record
from hrmatch.taxonomy.compiler import compile_taxonomy

PIECES = """
0 00 1 12 13 31 99 1950 2019 2099 03/2021 31.02.2020 2020-13 2020-00 00/2020 '19 ٢٠١٩ ۱۲ ² ५ 1,5 Jan März août
enero آذار to bis à hasta حتى present heute since seit depuis منذ years Jahre ans años سنوات سنتين one zwölf
expires gültig Name: Nom الاسم Geburtsdatum born né Mr Frau Ana ANA al-Hassan d' de van Baker Köchin vendeuse
técnica محاسبة /in (e) /a a@b.org Skills: Experience Kenntnisse Langues المهارات Java C# Deutsch anglais B2
fluent master Bac+5 grado no nicht sans لا or oder ou o أو and und و required wünschenswert licence permis C İ
ß ﷺ ـ َ \u200f 中 - – , ، ; : . ( ) / & | • * 1. 2. \\ [ +
"""
GLUE = ["", " ", " ", " ", "  ", "\n", "\n", "\t"]
pairs = st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(GLUE)), max_size=20)
texts = pairs.map(lambda found: "".join(map("".join, found))) | st.text(max_size=40)
codes = st.sampled_from(["en", "de", "fr", "es", "ar", "ro", "und"])
OPENINGS = {
    "en": "",
    "de": "Lebenslauf\nBerufserfahrung und Kenntnisse für die Ausbildung\n",
    "fr": "Profil\nCompétences et connaissances pour une gestion\n",
    "es": "Perfil\nExperiencia laboral con conocimientos para una gestión\n",
    "ar": "نبذة\n" + "الخبرات والمهارات في العمل مع الشركة " * 8 + "\n",
}


@pytest.fixture(scope="module")
def polyglot():
    taxonomy = compile_taxonomy([], NoEncoder())
    taxonomy.languages = frozenset(own_tables())
    return Extractor(taxonomy, NoEncoder())


@settings(max_examples=300)
@given(texts, codes)
def test_dates_are_possible_ones(today, text, code):
    with reading_in(code):
        text = normalised(text)
        if found := find_period(text, today):
            (first, last), (start, end) = found
            assert 1949 * 12 <= first <= last and last_day(last) <= today and 0 <= start < end <= len(text)
            assert len(without_dates(text)) < len(text)
        assert all(0 <= months <= 1200 for months, _ in durations(text))
        assert (ends := expiry(f"expires {text}", today)) is None or 1950 <= ends.year < 2100


@settings(max_examples=200)
@given(texts, codes)
def test_cutting_a_text_invents_nothing_and_levels_do_not_overlap(text, code):
    with reading_in(code):
        for line in sectioned(normalised(text), lambda line: heading_kind(line, "cv_headings")):
            parts = [part for sentence in sentences(line.text) for part in clauses(sentence)]
            assert all(part.strip() and "".join(part.split()) in "".join(line.text.split()) for part in parts)
            assert all(0 <= start < end <= len(line.text) for start, end in elements(line.text))
            levels = find_levels(ungendered(line.text), "languages", "education", "schooling")
            assert all(one.end <= other.start for one, other in pairwise(levels))


@settings(max_examples=200)
@given(texts, texts, codes)
def test_a_given_name_and_an_address_never_survive(text, name, code):
    with reading_in(code):
        redact(text, name, lambda words: False, lambda word: False)
        whole = f"{text}\nNgozi Okafor\nn.o@example.org\n{text}"
        left = redact(whole, "Ngozi Okafor", lambda words: False, lambda word: False)
    assert "Okafor" not in left and "example" not in left
    assert language_of(text) in own_tables()


@settings(max_examples=150)
@given(texts, st.sampled_from(list(OPENINGS)), st.sampled_from(["cv", "job"]))
def test_any_text_gives_a_profile(polyglot, today, text, code, kind):
    profile = polyglot.profile(Record("x", OPENINGS[code] + text), kind, today, was_english=True)
    assert len(profile.words) == 4 * len(profile.emphasis)
    assert all(0 < item.confidence <= 1 and (item.months or 0) <= 1200 for item in profile.items)
    assert all(need.concepts and need.steps[0].weight > 0 for need in profile.requirements)


@pytest.mark.parametrize("code", OPENINGS)
def test_a_long_run_of_one_thing_takes_time_in_proportion(polyglot, today, code):
    def seconds(length):
        start = time.process_time()
        for unit in ("a", "é", "ب", "1", "1 ", "1.", "-", ". ", "a-", "A ", "a@", "Name: ", "\t"):
            for kind in ("cv", "job"):
                text = OPENINGS[code] + unit * (length // len(unit))
                polyglot.profile(Record("x", text), kind, today, was_english=True)
        return time.process_time() - start

    seconds(10)
    assert seconds(4000) < 16 * seconds(500) + 0.2  # work that grew with the square would take 64 times as long
