import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from agency import CODER, JOB, files_holding, person, scores, write

from hrmatch import NotFoundError, Workspace, WorkspaceError
from hrmatch.store.schema import DATABASE, FORMAT
from hrmatch.store.writer import Writer

SECRETS = ("quillfeather", "zorvexian", "plimbrook", "drazzle")


def segments(workspace):
    return sorted((workspace.path / "index").iterdir())


def reopened(workspace):
    workspace.store.close()
    return workspace


def traces(workspace):
    return [path for secret in SECRETS for path in files_holding(workspace.path, secret)]


def add_secret_person(workspace, text="Zorvexian"):
    workspace.add("cvs", {"id": "quillfeather", "name": "Ada Plimbrook", "text": f"{CODER}{text} tills\n" * 40})


def test_merging_and_compaction_keep_every_score(plain, tmp_path):
    people = [person(number) | ({"text": CODER} if number % 5 == 0 else {}) for number in range(30)]
    plain.add("jobs", JOB)
    plain.add("cvs", [person(number + 50) | {"id": own["id"]} for number, own in enumerate(people)])
    for own in reversed(people):
        plain.add("cvs", own)
    with Workspace(tmp_path / "at once", encoder="none") as at_once:
        at_once.add("jobs", JOB)
        at_once.add("cvs", people)
        assert scores(plain) == scores(at_once)
    assert len(segments(plain)) <= 5


def test_readers_see_whole_states_while_another_object_writes(staffed):
    def keep_writing():
        with Workspace(staffed.path) as other:
            for start in range(20, 80, 4):
                other.add("cvs", map(person, range(start, start + 4)))

    seen = []
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(keep_writing)
        while not writing.done():
            seen.append(scores(staffed))
        writing.result()
    final = scores(staffed)
    assert len(final) == 80
    assert all(len(state) % 4 == 0 and set(state) <= set(final) for state in seen)


def test_a_snapshot_outlives_the_files_that_a_writer_removes(staffed):
    with staffed.store.reading() as snapshot, Workspace(staffed.path) as other:
        other.add("cvs", [person(number) | {"skills": ["welding"]} for number in range(20)])
        assert snapshot.profile("cv", "c00000").items[0].label != "welding"
        assert len(snapshot.segments("cv")[0].pool.ids) == 20


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "item_starts.npy").unlink(),
        lambda folder: (folder / "id_bytes.npy").unlink(),
        lambda folder: (folder / "items.npy").write_bytes((folder / "items.npy").read_bytes()[:-5]),
        lambda folder: (folder / "keys.npy").write_bytes(b""),
    ],
)
def test_a_damaged_segment_is_rebuilt(staffed, damage):
    before = scores(staffed)
    for folder in segments(reopened(staffed)):
        damage(folder)
    assert scores(staffed) == before


def test_a_file_managers_litter_does_no_harm(staffed):
    for folder in [path for path in reopened(staffed).path.rglob("*") if path.is_dir()]:
        write(folder / ".DS_Store", "litter")
    assert staffed.add("cvs", person(99)).added == 1
    assert len(scores(staffed)) == 21


def test_a_damaged_taxonomy_or_database_is_named(staffed):
    next(reopened(staffed).path.glob("taxonomies/*/names.npy")).unlink()
    with pytest.raises(WorkspaceError, match=r"taxonomy .* is damaged .*names\.npy"):
        staffed.list("cvs")
    write(reopened(staffed).path / DATABASE, "not a database" * 100)
    with pytest.raises(WorkspaceError, match=r"records\.sqlite is damaged"):
        staffed.list("cvs")


def test_a_newer_format_is_refused_and_left_alone(staffed):
    with closing(sqlite3.connect(reopened(staffed).path / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = (staffed.path / DATABASE).read_bytes()
    for verb in (lambda: staffed.list("cvs"), lambda: staffed.add("cvs", person(99))):
        with pytest.raises(WorkspaceError, match="Upgrade hrmatch"):
            verb()
    assert (staffed.path / DATABASE).read_bytes() == before


def test_a_copied_workspace_needs_neither_the_original_nor_the_cache(staffed, tmp_path, monkeypatch):
    before = scores(staffed)
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path / "empty"))
    with Workspace(reopened(staffed).path.rename(tmp_path / "moved")) as moved:
        assert scores(moved) == before
        assert moved.add("cvs", {"id": "new", "text": CODER}).added == 1


def test_a_new_extractor_reads_everything_again_at_the_next_write(staffed, monkeypatch):
    before = scores(staffed)
    monkeypatch.setattr("hrmatch.workspace.generations.EXTRACTOR_VERSION", 1000)
    staffed.add("cvs", person(0))
    with staffed.store.reading() as snapshot:
        assert snapshot.generation.extractor == 1000
    assert scores(staffed) == before


def test_after_erasure_no_byte_holds_the_person(staffed, tmp_path):
    add_secret_person(staffed, "Drazzle")
    staffed.add("cvs", map(person, range(20, 60)))
    staffed.kb_add(write(tmp_path / "ours.csv", "label,synonyms,broader\ncrumb testing,crumb checks,baking\n"))
    add_secret_person(staffed)
    staffed.correct("cv", "quillfeather", add="Drazzle knitting", facet="skills")
    others = [pair for pair in scores(staffed) if pair[0] != "quillfeather"]
    assert all(files_holding(staffed.path, secret) for secret in SECRETS)
    staffed.erase("cv", "quillfeather")
    assert traces(staffed) == []
    assert scores(staffed) == others


def test_the_next_write_completes_an_erasure_that_was_cut_short(staffed, monkeypatch):
    add_secret_person(staffed)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "_scrub", lambda _: None)
        staffed.erase("cv", "quillfeather")
    assert traces(staffed)
    staffed.add("cvs", person(0))
    assert traces(staffed) == []


def test_one_unknown_id_erases_nobody(staffed):
    with pytest.raises(NotFoundError, match="nobody"):
        staffed.erase("cv", "c00000", "nobody")
    assert len(scores(staffed)) == 20


def test_erasing_everyone_leaves_a_working_workspace(staffed):
    staffed.erase("cv", *(record.id for record in staffed.list("cvs")))
    assert scores(staffed) == []
    assert staffed.add("cvs", person(0)).added == 1
