import json
import os
import signal
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hostile import bombs, greedy_pdf, slow_pdf, zipped
from test_reading_pdf import pdf, text

import hrmatch
from hrmatch.documents import Document, Failure, Upload, isolation, limits, read_file

BOMBS = bombs()


@pytest.fixture
def strict(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1)
    monkeypatch.setattr(limits, "PARSE_BYTES", 150 * limits.MEGABYTE)
    isolation._close_idle()  # one that has run OCR has more room


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_with_its_cause(desk, name):
    content, cause = BOMBS[name]
    assert cause in desk.refusal(name, content)


def test_the_other_members_of_an_archive_go_in(desk, strict):
    members = {
        "a.txt": "Baker",
        "b.txt": b" " * 11 * limits.MEGABYTE,
        "c.pdf": greedy_pdf(),
        "d.pdf": slow_pdf(),
        "e.pdf": pdf(text("Cook")),
    }
    baker, bomb, greedy, slow, cook = desk.read("cvs.zip", zipped(members))
    assert (baker.record.text, cook.record.text) == ("Baker", "Cook")
    assert bomb.source.endswith("cvs.zip/b.txt") and "archive bomb" in bomb.reason
    assert greedy.source.endswith("cvs.zip/c.pdf") and "limit of 150 MB of memory" in greedy.reason
    assert slow.source.endswith("cvs.zip/d.pdf") and "limit of 1 s" in slow.reason


def test_add_and_match_name_the_bad_file_and_take_the_rest(desk, strict, tmp_path):
    desk.write("in/bad.pdf", greedy_pdf())
    desk.write("in/good.pdf", pdf(text("Skills: baking")))
    with hrmatch.Workspace(tmp_path / "workspace", encoder="none") as own:
        added = own.add("cvs", tmp_path / "in")
    ranked = hrmatch.match({"id": "j", "skills": ["baking"]}, tmp_path / "in", encoder="none")
    assert (added.added, [match.cv for match in ranked]) == (1, ["good"])
    assert [failure.source for failure in (*added.failed, *ranked.failed)] == [str(tmp_path / "in/bad.pdf")] * 2


def test_a_parser_that_dies_fails_its_file_and_one_that_died_idle_fails_none(desk, monkeypatch):
    good = pdf(text("Baker"))
    desk.record("cv.pdf", good)
    isolation._idle[os.getpid()][-1]._process.kill()
    assert desk.record("cv.pdf", good).text == "Baker"

    isolation._close_idle()
    read = isolation._Parser.read

    def crashing(parser, *request):
        threading.Timer(0.1, parser._process.send_signal, [signal.SIGSEGV]).start()
        return read(parser, *request)

    monkeypatch.setattr(isolation._Parser, "read", crashing)
    assert "crashed its parser" in desk.refusal("cv.pdf", slow_pdf())


def test_threads_may_read_pdfs_at_once():
    uploads = [Upload("cv.pdf", pdf(text(f"Baker {number}"))) for number in range(30)]
    with ThreadPoolExecutor(3) as threads:
        texts = list(threads.map(lambda upload: next(read_file(upload, "cv")).record.text, uploads))
    assert texts == [f"Baker {number}" for number in range(30)]


def test_a_reading_that_is_abandoned_does_not_spill_into_the_next(desk):
    next(read_file(desk.write("a.csv", "id,text\n1,Baker\n2,Cook"), "cv"))
    assert [record.id for record in desk.records("b.csv", "id,text\n3,Porter")] == ["3"]


def test_a_module_in_the_current_folder_is_not_run_by_the_parser(desk, monkeypatch):
    desk.write("msgspec.py", "raise SystemExit")
    monkeypatch.chdir(desk.folder)
    isolation._close_idle()
    assert desk.record("cv.csv", "id,text\n1,Baker").text == "Baker"


def test_a_record_s_fields_cannot_stall_the_reader(desk):
    sheet = "<style>nav " + "div " * 30 + "b {color: red} .x {display: none}</style>"
    page = sheet + "<div>" * 200 + "<p>Baker<b class=x>crane licence</b>"
    lines = [{"id": 1, "text": page}, {"id": 2, "skills": ["Java"] * 5001}]
    baker, endless = desk.read("cvs.jsonl", "\n".join(map(json.dumps, lines)))
    assert baker.record.text == "Baker" and "5,000 entries" in endless.reason


def test_an_endless_run_of_bad_records_stops_the_file(desk, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_IN_A_ROW", 5)
    good, *bad = desk.read("cvs.jsonl", '{"id": 1, "text": "Baker"}\n' + "{}\n" * 100)
    assert isinstance(good, Document) and len(bad) == 6 and "reading stopped" in bad[-1].reason


def test_an_archive_with_too_long_a_list_of_members_is_refused_unopened(desk, monkeypatch):
    content = zipped({f"{number}.txt": "Baker" for number in range(50)})
    monkeypatch.setattr(limits, "ARCHIVE_DIRECTORY_BYTES", 1000)
    monkeypatch.setattr(zipfile, "ZipFile", None)
    assert "split the archive" in desk.refusal("cvs.zip", content)


def test_layers_of_packing_count_together(desk):
    noise = "".join(f"{number:x}" for number in range(3000))
    inner = zipped({f"{number}.txt": noise + " " * 900_000 for number in range(40)})
    results = desk.read("outer.zip", zipped({"inner.zip": inner}))
    assert all(isinstance(result, Failure) and "archive bomb" in result.reason for result in results)
