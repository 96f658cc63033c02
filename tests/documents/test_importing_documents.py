"""Dry runs, uploads, browsing, and the cases of reading that need a workspace."""

import datetime
import gzip
import json
import pickle
from itertools import islice

import msgspec
import pytest
from click.testing import CliRunner
from hostile import zipped
from test_reading_pdf import column, pdf, text

from hrmatch import InputError, Workspace
from hrmatch.cli import cli
from hrmatch.documents import Upload
from hrmatch.workspace.passages import Passages

VACANCIES = """Ref;Job Title;Working Title;Blurb;Skills;Salary;Email;Opennings;Languages
1;Baker;Night baker;Bakes bread;baking;30000;a@example.org;2;German B2
2;Cook;;Cooks;cooking;a lot or 1.2.3;b@example.org;1;
3;Porter;;Carries;cleaning;;;;German (Z9)
"""
WORK = ["Baker at Rye Mill from 2018 to 2022", "Shaped sourdough by hand and trained two apprentices"]


@pytest.fixture
def agency(tmp_path):
    with Workspace(tmp_path / "agency", encoder="none") as own:
        yield own


def test_a_dry_run_shows_columns_counts_and_errors_and_creates_nothing(desk, agency):
    file = desk.write("jobs.csv", VACANCIES)
    preview = agency.add("jobs", file, columns={"Blurb": "text"}, dry_run=True)
    assert {own.name: (own.field, own.note) for own in preview.columns} == {
        "Ref": ("id", ""),
        "Job Title": ("title", ""),
        "Working Title": ("title", "where 'Job Title' is empty"),
        "Blurb": ("text", ""),
        "Skills": ("skills", ""),
        "Salary": ("pay", ""),
        "Email": (None, "personal, so never read"),
        "Opennings": (None, "did you mean openings?"),
        "Languages": ("languages", ""),
    }
    assert "example.org" not in repr(preview) and not agency.path.exists()
    assert [failure.source for failure in preview.failed] == [f"{file}, row 3", f"{file}, row 4"]
    done = agency.add("jobs", file, columns={"Blurb": "text"})
    assert (done.added, done.failed) == (preview.added, preview.failed)


def test_a_dry_run_counts_against_what_is_stored_and_changes_nothing(desk, agency):
    agency.add("cvs", desk.write("cvs.csv", "id,text\n1,Baker\n2,Cook"))
    changed = desk.write("cvs.csv", "id,text\n1,Baker\n2,Chef\n3,Porter")
    printed = CliRunner().invoke(cli, ["-w", str(agency.path), "add", "cvs", str(changed), "--dry-run"]).stdout
    assert "nothing stored" in printed and "1 added, 1 updated, 1 unchanged, 0 failed" in printed
    assert (agency.count("cvs"), agency.show("cv", "2").text) == (2, "Cook")


@pytest.mark.parametrize("days", [("2031-03-01", "2031-04-01"), ("2031-04-01", "2031-03-01")])
def test_a_vacancy_posted_twice_is_one_and_open_until_the_later_day(desk, agency, days):
    rows = "".join(f"7,{board},Baker,{day}\n" for board, day in zip(("staff", "public"), days, strict=True))
    file = desk.write("jobs.csv", f"id,Board,title,Closing date\n{rows}7,public,Cook,\n")
    done = agency.add("jobs", file, as_of="2031-05-01")
    assert (done.added, done.unchanged, [failure.source for failure in done.failed]) == (1, 1, [f"{file}, row 4"])
    assert "repeat an earlier one" in done.warnings[0] and "closed before 2031-05-01: 1" in done.warnings[1]
    assert agency.show("job", "7").terms.expires == datetime.date(2031, 4, 1)
    assert agency.add("jobs", file).updated == 0


def test_the_city_s_table_is_read_with_pay_and_openings(shared_data, desk):
    with gzip.open(shared_data / "documents/jobs/nyc-jobs.csv.gz") as table:
        records = desk.records("jobs.csv", b"".join(islice(table, 120)), "job")
    assert all(record.terms.pay and "â€" not in record.text for record in records)
    assert {record.terms.pay.period for record in records} >= {"year", "hour"}
    assert max(record.terms.openings for record in records) > 1


def test_uploads_keep_their_names_and_never_overwrite_each_other(agency):
    done = agency.add("cvs", Upload("..\\..\\C\0V.txt", b"Baker"), Upload("a/notes.xyz", b"x"), Upload("", b"x"))
    assert [failure.source for failure in done.failed] == ["notes.xyz", "upload"]
    again = agency.add("cvs", [Upload("CV.txt", b"Cook"), Upload("CV.txt", b"Baker")])
    assert (again.added, again.unchanged) == (1, 1)
    assert {own.id: agency.show("cv", own.id).text for own in agency.list("cvs")} == {"CV": "Baker", "CV-2": "Cook"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_of_one_name_stay_two_people(desk, agency):
    class Twice(dict):
        def items(self):
            return [("cv.txt", "Baker"), ("cv.txt", "Cook")]

    file = desk.write("cvs.zip", zipped(Twice()))
    assert (agency.add("cvs", file).added, agency.add("cvs", file).unchanged) == (2, 2)


def test_a_document_from_a_worker_is_stored_as_one_read_here(desk):
    (document,) = desk.read("cv.json", json.dumps({"id": "c", "skills": ["Java"], "pay": 100}))
    assert msgspec.msgpack.encode(pickle.loads(pickle.dumps(document))) == msgspec.msgpack.encode(document)


def test_the_same_person_as_pdf_and_docx_is_flagged(desk, agency):
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in WORK)
    footer = '<w:ftr xmlns:w="w"><w:p><w:r><w:t>Ada Holt | Page 2</w:t></w:r></w:p></w:ftr>'
    word = zipped({"word/document.xml": f'<w:document xmlns:w="w">{body}</w:document>', "word/footer1.xml": footer})
    printed = pdf(*column(WORK, 50), text("Ada Holt | Page 1 of 1", y=40))
    done = agency.add("cvs", desk.write("ada.docx", word), desk.write("ada.pdf", printed))
    assert done.added == 2 and any("ada.pdf: Likely a duplicate of 'ada'" in own for own in done.warnings)


def test_hidden_text_earns_no_item_and_a_name_alone_is_too_thin(desk, agency):
    hiding = pdf(text("Skills: baking"), text("crane licence", y=600, style="1 g"))
    agency.add("cvs", desk.write("a.pdf", hiding), desk.write("b.txt", "Ada Holt"))
    hider, bare = agency.show("cv", "a"), agency.show("cv", "b")
    assert not any("crane" in item.label for item in hider.items) and "hidden text" in hider.warnings[0]
    assert not bare.items and "Too thin" in bare.warnings[0]


def test_a_list_can_be_searched_and_paged(agency):
    people = [{"id": f"c{n}", "name": f"Zoë {n}", "skills": ["baking" if n % 2 else "Java"]} for n in range(9)]
    agency.add("cvs", people)
    assert [own.id for own in agency.list("cvs", offset=7, limit=5)] == ["c7", "c8"]
    assert [own.id for own in agency.list("cvs", search="ZOË bak", offset=1, limit=2)] == ["c3", "c5"]
    agency.add("cvs", {"id": "d", "text": "Zoë likes baking"})
    assert (agency.count("cvs"), agency.count("cvs", search="ZOË bak"), agency.count("cvs", search="%")) == (10, 5, 0)
    agency.add("cvs", {"id": "e", "text": "Straßenbau"})
    assert agency.count("cvs", search="STRASSE") == 1
    with pytest.raises(InputError, match="negative"):
        agency.list("cvs", offset=-1)


@pytest.mark.parametrize("anonymous", [False, True])
def test_each_passage_is_placed_in_the_text_that_is_shown(agency, anonymous):
    agency.add("cvs", {"id": "c", "name": "Ada Holt", "text": "Ada Holt\nada@example.org\nSkills\nJava, SQL"})
    shown = agency.show("cv", "c", anonymous=anonymous)
    ((start, end),) = next(item.places for item in shown.items if item.label == "SQL")
    assert "SQL" in shown.text[start:end] and ("Ada" in shown.text + shown.name) != anonymous


def test_a_passage_is_found_across_lines_and_redactions_or_not_at_all():
    text = "JavaScript\nRan a bakery\nwith Ada Holt in Leeds. Java"
    found = [[text[a:b] for a, b in Passages(text).places(own)] for own in ("Ran a bakery with in Leeds", "Java")]
    assert found == [["Ran a bakery\nwith", "in Leeds"], ["Java"]] and Passages(text).places("Java")[0][0] > 0
    assert Passages(text).places("implied by a course") == Passages(text).places("") == ()
