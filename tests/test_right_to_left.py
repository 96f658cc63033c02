import io
import zipfile

import pytest

from hrmatch.reports.direction import direction_of, isolated, main_direction
from hrmatch.reports.report import Report, Table
from hrmatch.reports.saving import rendered

REPORT = Report("Shortlist for محاسب", [], [Table("Shortlist", ("Title", "Score"), [("مطور C++ <b>", 0.5)])])


def test_a_run_in_the_other_direction_is_isolated_and_escaped():
    assert isolated("مطور C++ و .NET <") == "مطور <bdi>C++</bdi> و <bdi>.NET</bdi> &lt;"
    assert isolated("Lacks: إدارة المخزون; محاسبة") == "Lacks: <bdi>إدارة المخزون</bdi>; <bdi>محاسبة</bdi>"
    assert [direction_of(text) for text in ("3 سنوات", "SQL و", "12")] == ["rtl", "ltr", "ltr"]
    assert main_direction("SQL: نشكرك على اهتمامك") == "rtl"


@pytest.mark.parametrize(("language", "direction"), [(None, "ltr"), ("de", "ltr"), ("ar", "rtl"), ("ar-EG", "rtl")])
def test_the_readers_language_turns_the_page_and_each_text_keeps_its_own_direction(language, direction):
    page = rendered(REPORT, "html", language).decode()
    assert f'<html lang="en" dir="{direction}">' in page
    assert '<bdi dir="rtl">مطور <bdi>C++</bdi> &lt;' in page
    with zipfile.ZipFile(io.BytesIO(rendered(REPORT, "xlsx", language))) as book:
        assert (b'rightToLeft="1"' in book.read("xl/worksheets/sheet2.xml")) == (direction == "rtl")
        assert b'readingOrder="2"' in book.read("xl/styles.xml")
