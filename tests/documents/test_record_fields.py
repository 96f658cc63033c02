from datetime import date

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrmatch.documents import parse_date, record_from_mapping
from hrmatch.documents.fields import fields_of
from hrmatch.errors import InputError
from hrmatch.profiles.records import KINDS, Entry
from hrmatch.profiles.terms import CourseTerms, Pay, Place, Terms


def build(kind="job", **fields):
    return record_from_mapping({"id": "x", "text": "Baker", **fields}, kind)


def test_facets_take_labels_and_objects_under_any_spelling():
    record = record_from_mapping(
        {
            "ID": 7.0,
            "Skills": ["Java", {"Concept": "SQL", "years": 1.5, "lastUsed": "2024-02"}],
            "licenses": [{"any_of": ["C", "CE"], "priority": "Preferred", "weight": 2, "mandatory": "yes"}],
            "education": [{"level": 6}, {"degree": "master", "field": "law"}],
            "languages": "German B2, English (fluent)",
        },
        "job",
    )
    assert record.id == "7"
    assert record.entries == (
        Entry("skills", ("Java",)),
        Entry("skills", ("SQL",), months=18, last_used=date(2024, 2, 29)),
        Entry("education", (), "6"),
        Entry("education", ("law",), "master"),
        Entry("languages", ("German",), "B2"),
        Entry("languages", ("English",), "fluent"),
        Entry("licences", ("C", "CE"), priority="preferred", weight=2, mandatory=True),
    )


def test_prose_in_a_facet_goes_to_the_text():
    record = build(skills="You bake well. You also drive a van.")
    assert (record.entries, record.text) == ((), "Baker\n\nSkills\nYou bake well. You also drive a van.")


def test_terms_are_read_from_loose_values():
    record = build(
        place={"city": "Köln", "lat": "50,94", "lng": 6.96},
        radius_km="25 km",
        remote="no",
        hours="Full time / Teilzeit",
        contract=["fixed-term"],
        seniority="Entry level",
        right_to_work="DE, AT",
        expires="25.03.2031",
        openings="2",
    )
    assert record.terms == Terms(
        place=Place("Köln", 50.94, 6.96),
        radius_km=25,
        hours=("full-time", "part-time"),
        contract=("temporary",),
        seniority="junior",
        right_to_work=("DE", "AT"),
        expires=date(2031, 3, 25),
        openings=2,
    )


@pytest.mark.parametrize(
    ("kind", "written", "pay"),
    [
        ("job", 30000, Pay(30000, 30000)),
        ("cv", 30000, Pay(None, 30000)),
        ("job", "£30-35k p.a.", Pay(30000, 35000, "GBP")),
        ("job", "2.400,50 € pro Monat", Pay(2400.5, 2400.5, "EUR", "month")),
        ("job", "up to 14.125 USD/h", Pay(None, 14.125, "USD", "hour")),
        ("job", "30 000 - 35 000", Pay(30000, 35000)),
        ("cv", "at least 28,000", Pay(28000)),
        ("cv", {"min": 12, "currency": "chf", "period": "hourly"}, Pay(12, None, "CHF", "hour")),
        ("job", {"min": "２８０００．５"}, Pay(28000.5)),
        ("job", "competitive", None),
    ],
)
def test_pay_is_read_as_written(kind, written, pay):
    assert build(kind, pay=written).terms.pay == pay


def test_a_course_teaches_a_list_or_free_text():
    listed = build(
        "course", price=900, per="run", teaches=["SQL"], prerequisites=[{"concept": "German", "level": "A2"}]
    )
    assert listed.course == CourseTerms(900, "run", prerequisites=("German A2",))
    assert listed.entries == (Entry("skills", ("SQL",)),)
    assert build("course", price="free", teaches="How to bake").text == "Baker\n\nHow to bake"


def test_personal_details_and_metadata_reach_neither_text_nor_entries():
    record = build("cv", sex="f", birthDate="1990-01-01", email="a@example.org", language="en", name="Ada Quill")
    assert (record.text, record.entries, record.name, record.warnings) == ("Baker", (), "Ada Quill", ())


def test_misspelt_keys_and_unknown_words_give_warnings():
    record = build(skils=["SQL"], colour="red", languages=[{"concept": "German", "levle": "B2"}], hours="odd")
    assert record.warnings == (
        "the field 'skils' was ignored; did you mean 'skills'?",
        "languages: the key 'levle' was ignored; did you mean 'level'?",
        "hours: 'odd' was ignored; use full-time, part-time",
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": ""}, "no id"),
        ({"text": 5}, "is not text"),
        ({"skills": [{"months": 3}]}, "names no concept"),
        ({"skills": [{"concept": "SQL", "months": -1}]}, "skills: months is -1 but must be >= 0"),
        ({"skills": [{"concept": "SQL", "priority": "high"}]}, "use required or preferred"),
        ({"pay": {"min": 9, "max": 5}}, "above the maximum"),
        ({"pay": {"min": 9, "period": "bi-weekly"}}, "period 'bi-weekly' is unknown"),
        ({"pay": "#DIV/0!"}, "spreadsheet's error"),
        ({"pay": -1}, "must be >= 0"),
        ({"openings": 1.5}, "whole number"),
        ({"place": {"lat": 50}}, "both lat and lon"),
    ],
)
def test_wrong_values_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        build(**fields)


@pytest.mark.parametrize("text", ["2031-03-04", "4.3.2031", "4 Mar 2031", "March 4, 2031", "2031-03-04T10:00Z"])
def test_dates_are_read_in_usual_spellings(text):
    assert parse_date(text) == date(2031, 3, 4)


@pytest.mark.parametrize("text", ["03/04/2031", "2031-13-04", "4 March", "45000", "soon", ""])
def test_unclear_dates_are_refused(text):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        parse_date(text)


KEYS = st.sampled_from(sorted({field for group in (*KINDS, "entry", "pay") for field in fields_of(group)}))
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text("019.,-/ kea(€", max_size=9)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))


@settings(max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES, max_size=3), st.sampled_from(KINDS))
def test_any_mapping_gives_a_record_or_an_input_error(fields, kind):
    try:
        record = record_from_mapping({"price": 1, **fields, "id": "x", "text": "Baker"}, kind)
    except InputError:
        return
    assert record.text.startswith("Baker")


def test_a_category_is_kept_apart_from_the_text_and_costs_nothing_when_absent():
    record = record_from_mapping({"id": "c", "text": "Baker", "Job Category": " FOOD "}, "cv")
    assert (record.category, record.text) == ("FOOD", "Baker")
    plain = record_from_mapping({"id": "c", "text": "Baker", "category": {"odd": 1}}, "cv")
    assert b"category" not in msgspec.msgpack.encode(plain)
