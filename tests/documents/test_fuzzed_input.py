"""Any input gives a result or an `InputError`, and what is written in a usual way is read back."""

import csv
import datetime
import io
import json
from contextlib import suppress

import msgspec
from hostile import zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from hrmatch.documents import Document, Parcel, parse_date, values
from hrmatch.documents.directions import logical
from hrmatch.documents.fields import fields_of
from hrmatch.documents.parsing import parse
from hrmatch.errors import InputError
from hrmatch.profiles import KINDS, Record

quick = settings(max_examples=60)


def joined(spaced, *others, most=8):
    pieces = st.sampled_from([*spaced.split(), *others])
    return st.lists(pieces | st.text(max_size=2), max_size=most).map("".join)


LOOSE = joined("0 1 9 31 2031 000 . , / - : e k + ( ) ; € $ ٣ ² ½ % März de to", " ", "\n", "per hour")
STANDARD_KEYS = (
    "SkillsPassport LearnerInfo WorkExperience Period From Year Skills Linguistic MotherTongue Description Label Code "
    "Headline Achievement Driving baseSalary value minValue jobLocation identifier relevantOccupation description "
    "educationRequirements monthsOfExperience jobLocationType @graph @context"
)
KEYS = [*{key: 0 for group in (*KINDS, "entry", "detail", "pay") for key in fields_of(group)}, *STANDARD_KEYS.split()]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | LOOSE | st.just("\ud800") | st.just(10**400)
SHAPES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)


def survives(format, content, kind="cv"):
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    results = list(parse(Parcel("file", "file", "file", format, kind, {}, True, data)))
    for result in results:
        packed = msgspec.msgpack.encode(result.record if isinstance(result, Document) else result)
        assert "cannot be read (" not in getattr(result, "reason", "")
        if isinstance(result, Document):
            assert msgspec.msgpack.decode(packed, type=Record) == result.record
    return results


@quick
@given(LOOSE)
def test_any_text_is_a_date_and_a_number_or_is_refused(text):
    with suppress(InputError):
        assert parse_date(text).year >= 1900
    with suppress(InputError):
        assert abs(values.as_number(text, large=True)) < float("inf")


@quick
@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2200, 1, 1)))
def test_a_date_is_read_back_in_every_language(day):
    months = {
        "{d}. {m} {y}": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "le {d} {m} {y}": "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "{d} de {m} de {y}": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "{d} {m} {y}": "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
    }
    spelt = [form.format(d=day.day, m=names.split()[day.month - 1], y=day.year) for form, names in months.items()]
    assert {parse_date(text) for text in (*spelt, f"{day:%Y-%m-%d}", f"{day:%d.%m.%Y}", f"{day:%B %d, %Y}")} == {day}


@quick
@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_an_amount_is_read_back_under_any_separators(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert values.as_number(f"{written} €", large=True) == cents / 100


@quick
@given(st.dictionaries(st.sampled_from(KEYS), SHAPES, max_size=4), st.sampled_from(KINDS), st.booleans())
def test_json_of_any_shape_gives_records_that_can_be_stored_or_clear_failures(fields, kind, is_posting):
    base = {"id": "x", "text": "Baker", "price": 1} | ({"@type": "JobPosting"} if is_posting else {})
    survives("json", json.dumps(base | fields), kind)
    survives("json", json.dumps(fields), kind)


@quick
@given(
    st.lists(st.sampled_from(KEYS), max_size=4),
    joined(", ; \" { [ ] } '", "\n", "\r", '{"a":', "x", "1/2/2031", most=25),
)
def test_any_table_gives_records_or_clear_failures(header, rows):
    for kind in KINDS:
        survives("csv", ",".join(["id", "text", *header]) + "\n" + rows, kind)


@quick
@given(
    st.lists(joined(', ; | "', "\t", " ", "é", "\n").map("Baker {} x".format), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_a_table_s_rows_are_read_back_whatever_their_cells_hold(texts, separator):
    written = io.StringIO()
    rows = [[f"00{number}", text] for number, text in enumerate(texts)]
    csv.writer(written, delimiter=separator).writerows([["id", "text"], *rows])
    *documents, _ = survives("csv", "\ufeff" + written.getvalue())
    assert [list(json.loads(document.original).values()) for document in documents] == rows


@quick
@given(
    joined(
        '<p <b> </b> <table><tr> <td> <li> <style> </style> > " ; { } @media :not( ) , # - 0 .5 em % rgb( hsl( x',
        *[' style="', "color:", "font:", "left:", "opacity:", "background:", " itemscope itemtype=JobPosting"],
        most=20,
    ),
    joined(r"{ } \v \cf1 \fs \u-1 \u99999 \uc \'e \'e9 \bin \pard \intbl \ansicpg9 \colortbl \* x", " "),
    joined("<w:p>x</w:p> <w:txbxContent/> <w:anchor/> <w:tr><w:tc/><w:r/></w:tr>", '<w:sz w:val="²"/>'),
)
def test_any_markup_gives_text_or_a_clear_failure(page, rtf, word):
    survives("html", page, "job")
    survives("markdown", page)
    survives("rtf", "{\\rtf1 " + rtf)
    survives("docx", zipped({"word/document.xml": f'<w:document xmlns:w="w">{word}</w:document>'}))


@quick
@given(joined("ب ا ل a Z 1 2031 ٣ - / . + #", " ", most=15), st.booleans())
def test_reordering_a_line_loses_no_letter_or_digit(line, from_right):
    assert sorted(filter(str.isalnum, logical(line, from_right))) == sorted(filter(str.isalnum, line))
