import csv
import datetime
import io
import json

import pytest

from hrmatch.documents import read_table
from hrmatch.errors import InputError
from hrmatch.profiles.terms import CourseTerms, Pay


def xlsx(desk, cells):
    rows = "".join(
        f'<row r="{place.lstrip("ABCDXF")}"><c r="{place}" t="inlineStr"><is><t>{text}</t></is></c></row>'
        for place, text in cells.items()
    )
    sheet = '<sheet name="One" sheetId="1" r:id="r1"/>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relations = '<Relationships><Relationship Id="r1" Type="{}" Target="{}"/></Relationships>'
    return desk.zip(
        {
            "_rels/.rels": relations.format(f"{kind}/officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{sheet}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relations.format(f"{kind}/worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def test_a_windows_table_with_a_title_row_is_intact(desk):
    path = desk.write(
        "t.csv", "Export, May\r\n\r\nRank;City;Code\r\n;;\r\nUnteroffizier;Köln;0210\r\n".encode("cp1252")
    )
    assert list(read_table(path, lambda row: "code" in row)) == [
        (5, {"rank": "Unteroffizier", "city": "Köln", "code": "0210"})
    ]


def test_a_table_without_the_header_says_what_it_found(desk):
    with pytest.raises(InputError, match=r"t\.csv: no header row .*found: a, b"):
        list(read_table(desk.write("t.csv", "a,b\n1,2"), lambda row: "code" in row))


def test_workbook_rows_keep_their_numbers(desk):
    path = desk.write("t.xlsx", xlsx(desk, {"A3": "ID", "B3": "Text", "A5": "007", "B5": "Baker"}))
    assert list(read_table(path, lambda row: "id" in row)) == [(5, {"id": "007", "text": "Baker"})]


def test_a_sheet_with_a_far_off_cell_is_refused(desk):
    assert "stray cells" in desk.refusal("t.xlsx", xlsx(desk, {"A1": "id", "XFD1000000": "x"}))


def test_ods_rows_become_records(desk):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (("id", "text"), ("c1", "Baker"))
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<content><table:table table:name="One">{rows}</table:table></content>',
    }
    record = desk.record("t.ods", desk.zip(members))
    assert (record.id, record.text) == ("c1", "Baker")
    vast = members["content.xml"].replace("<table:table-row>", '<table:table-row table:number-rows-repeated="9000000">')
    assert "stray cells" in desk.refusal("t.ods", desk.zip(members | {"content.xml": vast}))


def test_vacancy_columns_are_known_by_their_usual_names(desk):
    table = (
        "Vacancy ID;Advert Title;No. of Posts;Salary From;Salary To;Pay Period;Job Description;Key Duties;Email\n"
        "j1;Baker;3;14,50;16;Hourly;Night bakery.;Shape loaves.;boss@example.org\n"
    )
    record = desk.record("jobs.csv", table, "job")
    assert (record.id, record.title, record.terms.openings) == ("j1", "Baker", 3)
    assert record.terms.pay == Pay(14.5, 16, period="hour")
    assert record.text == "Night bakery.\n\nKey duties\nShape loaves."


def test_columns_can_be_mapped(desk):
    table = "Nr,Blurb,More,Title\n7,Bakes bread,Drives,Dr\n"
    (record,) = desk.records("t.csv", table, columns={"NR": "id", "Blurb": "text", "More": "text", "Title": "ignore"})
    assert (record.id, record.text, record.title) == ("7", "Bakes bread\n\nMore\nDrives", "")
    assert "--column" in desk.refusal("t.csv", "Nr,Blurb\n7,Bakes\n")
    assert "no column 'blub'" in desk.refusal("t.csv", "id,text\n7,x\n", columns={"Blub": "text"})
    assert "cannot map" in desk.refusal("t.csv", table, columns={"Blurb": "txet"})


def test_bad_rows_fail_alone(desk):
    table = 'id,text,openings\na,Bake,two\nb,Cook, and clean,1\n,Total,3\nc,Drive,1\nd,"Weld,1\ne,Paint,1\n'
    number, ragged, total, good, unclosed = desk.read("t.csv", table, "job")
    assert number.source.endswith("row 2") and number.reason.startswith("openings: 'two' is not a number")
    assert "more cells" in ragged.reason and "'id' cell is empty" in total.reason
    assert json.loads(good.original) == {"id": "c", "text": "Drive", "openings": "1"}
    assert unclosed.source.endswith("row 6") and "not closed" in unclosed.reason


def test_a_column_s_clear_dates_settle_its_ambiguous_ones(desk):
    table = "id,text,deadline\na,Bake,01/02/2031\n"
    assert "may be 2031-01-02 or 2031-02-01" in desk.refusal("t.csv", table, "job")
    first, _ = desk.records("t.csv", table + "b,Cook,25/02/2031\n", "job")
    assert first.terms.expires == datetime.date(2031, 2, 1)


def test_courses_come_from_a_table(desk):
    table = 'Code,Course,Fee (EUR),Places,Duration,Prerequisites\nk1,Forklift,"1,200",8,2 weeks,German A2; maths\n'
    course = desk.record("t.csv", table, "course").course
    assert course == CourseTerms(1200, seats=8, days=10, prerequisites=("German A2", "maths"))


@pytest.mark.parametrize("header", [[["cv_json"]], []])
def test_a_json_cv_in_each_row_is_written_out_as_text(desk, header):
    cv = {
        "Objective | Summary": "Keen baker",
        "EXPERIENCE": [{"Role": "Baker", "Company": "Loaf", "Duration": "2019 - 2021"}],
        "skills": ["baking"],
        "Others": {"Date of birth": "1990-01-01", "Hobby": "chess"},
    }
    buffer = io.StringIO()
    csv.writer(buffer).writerows([*header, [json.dumps(cv)], ['{"Skills": ["SQL"]}']])
    full, sparse = desk.records("t.csv", buffer.getvalue())
    assert full.text == (
        "Summary\nKeen baker\n\nExperience\nBaker, Loaf, 2019 - 2021\n\nSkills\n- baking\n\n"
        "Additional information\nHobby: chess"
    )
    assert sparse.entries[0].names == ("SQL",)


def test_a_first_row_without_its_json_is_not_taken_for_the_header(desk):
    empty, good = desk.read("t.csv", 'id,blob\na,lost\nb,"{""text"": ""Baker""}"\n')
    assert empty.source.endswith("row 2") and good.record.id == "b"


def test_prose_in_an_unknown_column_is_pointed_out(desk):
    record = desk.record("t.csv", f"id,title,blurb\nj1,Baker,{'bake bread ' * 9}\n", "job")
    assert record.warnings == ("the text in 'blurb' was ignored; if it matters, call the field `text`",)


@pytest.mark.parametrize(
    "table",
    [
        "Stellen-Nr.;Stellenbezeichnung;Einsatzort;Gehalt;Anzahl Stellen;Bewerbungsschluss\n"
        "7;Baker;Lyon;2.000 bis 2.500 € monatlich;2;1. März 2031",
        "Référence de l'offre;Intitulé du poste;Lieu de travail;Rémunération;Nombre de postes;Date de clôture\n"
        "7;Baker;Lyon;de 2 000 à 2 500 € par mois;2;1er mars 2031",
        "Código;Título del puesto;Localidad;Sueldo;Número de vacantes;Fecha de cierre\n"
        "7;Baker;Lyon;entre 2.000 y 2.500 € al mes;2;1 de marzo de 2031",
    ],
)
def test_headings_and_values_may_be_german_french_or_spanish(desk, table):
    record = desk.record("jobs.csv", table.encode("cp1252"), "job")
    terms = record.terms
    assert (record.id, record.title, terms.place.name, terms.openings) == ("7", "Baker", "Lyon", 2)
    assert (terms.pay, str(terms.expires)) == (Pay(2000, 2500, "EUR", "month"), "2031-03-01")


def test_a_web_page_that_calls_itself_a_workbook_is_read(desk):
    page = "<html><table><tr><th>id<th>text<tr><td>007<td>Baker<br>Cook</table></html>"
    assert [(own.id, own.text) for own in desk.records("cvs.xls", page)] == [("007", "Baker\nCook")]


def test_a_spreadsheet_s_error_in_a_further_section_is_left_out_with_a_warning(desk):
    record = desk.record("jobs.csv", "id,text,Preferred skills,pay\n1,Baker,ERROR: #NAME?,3.2E+04", "job")
    assert (record.text, record.terms.pay.min) == ("Baker", 32000) and "spreadsheet's error" in record.warnings[0]
