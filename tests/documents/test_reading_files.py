import gzip
import json
import subprocess
import sys

import pytest

from hrmatch.documents import Failure, find_files, limits, read_file, read_text
from hrmatch.errors import InputError


def test_folders_expand_in_order_and_every_path_is_accounted_for(desk):
    for name in ("in/b/cv.txt", "in/a.xyz", "in/.hidden", "in/~$cv.docx", "in/Thumbs.db", "empty/.keep"):
        desk.write(name, "x")
    (desk.folder / "in/b/loop").symlink_to(desk.folder / "in")
    files, failures = find_files(desk.folder / name for name in ("in", "in/a.xyz", "empty", "missing"))
    assert files == [desk.folder / "in/a.xyz", desk.folder / "in/b/cv.txt"]
    assert [failure.source for failure in failures] == [str(desk.folder / "empty"), str(desk.folder / "missing")]


def test_a_gzipped_file_is_named_without_its_extensions(desk):
    (document,) = desk.read("ada.v2.TXT.gz", gzip.compress(b"Baker"))
    assert (document.record.id, document.explicit_id, document.original) == ("ada.v2", False, b"Baker")
    assert document.path == str((desk.folder / "ada.v2.TXT.gz").resolve())


def test_a_bad_line_fails_alone_and_each_record_keeps_only_its_own_bytes(desk):
    first, broken, empty, last = desk.read(
        "cvs.jsonl", '{"id": 1, "text": "Baker"}\n\n{"id": \n{"id": 3, "text": " "}\n{"id": 4, "text": "Cook"}'
    )
    assert (first.record.id, first.explicit_id, first.original) == ("1", True, b'{"id": 1, "text": "Baker"}')
    assert broken.source.endswith("cvs.jsonl, line 3") and "not valid JSON" in broken.reason
    assert "no text" in empty.reason
    assert last.record.text == "Cook"


@pytest.mark.parametrize("layout", ["[{0}, {1}]", '{{"count": 2, "data": [{0}, {1}]}}', "{0}\n{1}\n"])
def test_json_may_hold_several_records(desk, layout):
    content = layout.format(*(json.dumps({"id": name, "text": "Baker"}) for name in "ab"))
    assert [record.id for record in desk.records("cvs.json", content)] == ["a", "b"]


def test_records_without_ids_are_numbered_with_a_warning(desk):
    documents = desk.read("cvs.jsonl", '{"text": "Baker"}\n{"text": "Cook"}')
    assert [(item.record.id, item.explicit_id) for item in documents] == [("cvs-1", False), ("cvs-2", False)]
    assert "no id" in documents[0].record.warnings[0]


def test_an_archive_gives_each_member_its_own_identity(desk):
    members = {"b/cv.txt": "Cook", "a/cv.txt": "Baker", "__MACOSX/._cv.txt": "x", "c.exe": "MZ"}
    first, second, third = desk.read("cvs.zip", desk.zip(members))
    assert (first.record.text, first.original, second.record.text) == ("Baker", b"Baker", "Cook")
    assert first.path.endswith("cvs.zip/a/cv.txt") and second.path.endswith("cvs.zip/b/cv.txt")
    assert third.source.endswith("cvs.zip/c.exe") and "not supported" in third.reason


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("cv.txt", b"", "empty"),
        ("cv.txt", b" \n", "no text"),
        ("cv.txt", bytes(range(256)) * 4 + b"\0" * 301, "not text"),
        ("cv.doc", b"\xd0\xcf\x11\xe0", "save it as DOCX"),
        ("cv.docx", b"plain words", "damaged"),
        ("cv.txt.gz", gzip.compress(b"Baker" * 99)[:-9], "damaged"),
        ("cv.json", b"[]", "no records"),
        ("cv.json", b"[" * 100_000, "nested too deeply"),
        ("cv.json", b'{"experience": ' + b"[" * 50 + b"1" + b"]" * 50 + b"}", "nested more than"),
        ("cv.xml", b'<!DOCTYPE a [<!ENTITY e "x">]><SkillsPassport>&e;</SkillsPassport>', "entities"),
        ("cv.xml", b"<a>" * 500 + b"</a>" * 500, "limits"),
        ("cv.xml", b"<Jobs/>", "only as a Europass CV"),
        ("cv.html", b"<div>" * 5000 + b"Baker", "nested too deeply"),
        ("cv.rtf", b"{\\rtf1" + b"{" * 500, "nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_are_refused_with_the_cause(desk, name, content, reason):
    assert reason in desk.refusal(name, content)


def test_bombs_and_oversized_files_are_refused(desk, monkeypatch):
    assert "archive bomb" in desk.refusal("cvs.zip", desk.zip({"cv.txt": b"a" * 11 * limits.MEGABYTE}))
    assert "nested" in desk.refusal("cvs.zip", desk.zip({"a.zip": desk.zip({"b.zip": desk.zip({"c.txt": "x"})})}))
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.MEGABYTE)
    assert "limit of 1 MB" in desk.refusal("cv.rtf.gz", gzip.compress(b"a" * 2 * limits.MEGABYTE))


def test_a_missing_file_is_a_failure_to_read_file_and_an_error_to_read_text(tmp_path):
    (result,) = read_file(tmp_path / "gone.txt", "cv")
    assert isinstance(result, Failure) and "check the path" in result.reason
    with pytest.raises(InputError, match=r"gone\.txt: cannot be opened"):
        read_text(tmp_path / "gone.txt")


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, hrmatch.documents; print({'numpy', 'lxml', 'ftfy', 'pypdfium2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
