import datetime
import json
import signal
import subprocess
import sys

import pytest
from agency import BAKER, CODER, JOB, environment, person, scores, write

from hrmatch import HrmatchError, NotFoundError, Workspace, WorkspaceError


def counts(done):
    return done.added, done.updated, done.unchanged, len(done.failed)


def ids(workspace):
    return [record.id for record in workspace.list("cvs")]


def test_every_input_is_added_or_named_with_its_reason(plain, tmp_path):
    folder = tmp_path / "in"
    write(folder / "good.txt", BAKER)
    write(folder / "empty.txt", "")
    write(folder / "broken.pdf", "%PDF-1.4 and no more")
    lines = [json.dumps(person(1)), "{oops", json.dumps(person(1) | {"skills": ["welding"]}), json.dumps(person(1))]
    write(folder / "many.jsonl", "\n".join(lines))
    done = plain.add("cvs", folder, tmp_path / "absent.txt", {"text": CODER})
    assert counts(done) == (2, 0, 1, 6)
    sources = " ".join(failure.source for failure in done.failed)
    assert all(name in sources for name in ("empty.txt", "broken.pdf", "line 2", "line 3", "absent.txt", "record 3"))
    assert all(failure.reason for failure in done.failed)
    assert ids(plain) == ["c00001", "good"]


def test_files_of_one_name_are_two_people_in_one_import_or_several(plain, tmp_path):
    paths = [write(tmp_path / name / "cv.txt", f"{CODER}{name}") for name in ("a", "b", "c")]
    assert any("b/cv" in warning for warning in plain.add("cvs", paths[:2]).warnings)
    plain.add("cvs", paths[2])
    assert ids(plain) == ["b/cv", "c/cv", "cv"]
    write(paths[1], BAKER)
    assert counts(plain.add("cvs", reversed(paths))) == (0, 1, 2, 0)
    assert ["Baker" in plain.show("cv", id).text for id in ids(plain)] == [True, False, False]


def test_an_explicit_id_updates_its_record(staffed):
    before = dict(scores(staffed))
    assert counts(staffed.add("cvs", person(0) | {"skills": ["Java", "SQL", "Git"]}, person(1))) == (0, 1, 1, 0)
    after = scores(staffed)
    assert len(after) == 20
    assert [cv for cv, score in after if score != before[cv]] == ["c00000"]


def test_a_moved_folder_adds_nobody_twice(plain, tmp_path):
    write(tmp_path / "old" / "a" / "cv.txt", BAKER)
    write(tmp_path / "old" / "b" / "cv.txt", CODER)
    plain.add("cvs", tmp_path / "old")
    assert counts(plain.add("cvs", (tmp_path / "old").rename(tmp_path / "new"))) == (0, 0, 2, 0)
    write(tmp_path / "new" / "a" / "cv.txt", f"{BAKER}\nWelding")
    assert counts(plain.add("cvs", tmp_path / "new")) == (0, 1, 1, 0)


def test_the_day_of_import_may_be_a_date_a_time_or_text(plain):
    for number, day in enumerate((datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 9), "29 Feb 2024")):
        plain.add("cvs", person(number), as_of=day)
        assert plain.show("cv", person(number)["id"]).added == datetime.date(2024, 2, 29)


_STALLING_IMPORT = """
import sys
from hrmatch import Workspace
from hrmatch.store import index
from hrmatch.workspace import importing

def stall_before_the_second_commit(*arguments, save=index.save_arrays, calls=[]):
    save(*arguments)
    calls.append(arguments)
    if len(calls) == 2:
        print("stalled", flush=True)
        sys.stdin.read()

importing._BATCH = 200
index.save_arrays = stall_before_the_second_commit
Workspace(sys.argv[1]).add("cvs", sys.argv[2])
"""


def test_an_import_that_is_killed_leaves_readers_a_whole_state_and_can_be_repeated(plain, tmp_path):
    people = map(person, range(450))
    source = write(tmp_path / "cvs.jsonl", "\n".join(map(json.dumps, people)))
    plain.add("jobs", JOB)
    command = [sys.executable, "-c", _STALLING_IMPORT, plain.path, source]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), **pipes) as importer:
        assert importer.stdout.readline().strip() == b"stalled"
        stored = len(scores(plain))
        importer.kill()
    assert importer.returncode == -signal.SIGKILL
    assert 0 < stored == len(ids(plain)) < 450
    assert counts(plain.add("cvs", source)) == (450 - stored, 0, stored, 0)
    with Workspace(tmp_path / "unbroken", encoder="none") as unbroken:
        unbroken.add("jobs", JOB)
        unbroken.add("cvs", source)
        assert scores(plain) == scores(unbroken)
    with plain.store.reading() as snapshot:
        named = {segment.name for kind in ("cv", "job") for segment in snapshot.segments(kind)}
    assert {folder.name for folder in (plain.path / "index").iterdir()} == named


def test_progress_counts_towards_all_the_documents(plain, monkeypatch):
    monkeypatch.setattr("hrmatch.workspace.importing._BATCH", 200)
    told = []
    plain.progress = lambda *report: told.append(report)
    plain.add("cvs", map(person, range(450)))
    assert [report[1:] for report in told if report[0] == "Reading cvs"] == [(n, 450) for n in range(1, 451)]


def test_a_bad_number_of_workers_is_named(plain, monkeypatch):
    monkeypatch.setenv("HRMATCH_WORKERS", "many")
    with pytest.raises(HrmatchError, match="HRMATCH_WORKERS"):
        plain.add("cvs", person(1))


def test_a_new_workspace_spares_the_folders_that_were_there(tmp_path):
    ours = write(tmp_path / "taxonomies" / "ours" / "skills.csv", "label\nZorvex\n")
    with pytest.raises(WorkspaceError, match="taxonomies"):
        Workspace(tmp_path, encoder="none").add("cvs", person(1))
    assert ours.exists()


def test_reading_a_missing_workspace_says_how_to_start_and_creates_nothing(plain):
    for verb in (lambda: plain.list("cvs"), lambda: plain.erase("cv", "x"), lambda: plain.correct("cv", "x", add="C")):
        with pytest.raises(NotFoundError, match="hrmatch add cvs"):
            verb()
    assert not plain.path.exists()


def test_only_its_owner_can_read_a_workspace(plain):
    plain.add("cvs", person(1))
    assert not [path for path in (plain.path, *plain.path.rglob("*")) if path.stat().st_mode & 0o077]
