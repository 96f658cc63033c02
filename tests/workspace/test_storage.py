import json
import os
import shutil
import sqlite3
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from agency import CODER, JOB, files_holding, person, python, scores, write
from filelock import FileLock

from hrmatch import NotFoundError, Workspace, WorkspaceError
from hrmatch.arrays import seal_arrays, stamp_of
from hrmatch.store.locks import is_taken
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


def flip(path, place=-1):
    with path.open("r+b") as file:
        file.seek(place, os.SEEK_END if place < 0 else os.SEEK_SET)
        (byte,) = file.read(1)
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda folder: (folder / "item_starts.npy").unlink(),
        lambda folder: (folder / "checksums").unlink(),
        lambda folder: (folder / "items.npy").write_bytes((folder / "items.npy").read_bytes()[:-5]),
        lambda folder: (folder / "keys.npy").write_bytes(b""),
        lambda folder: flip(folder / "keys.npy"),
        lambda folder: flip(folder / "id_bytes.npy"),
        lambda folder: flip(folder / "items.npy", 12),
    ],
)
def test_a_damaged_segment_is_rebuilt(staffed, damage, monkeypatch):
    monkeypatch.setattr("hrmatch.arrays._SETTLED", 0)
    before, old = scores(staffed), segments(reopened(staffed))
    for folder in old:
        damage(folder)
    assert scores(staffed) == before
    assert set(old).isdisjoint(segments(staffed))


def test_a_server_notices_damage_to_files_that_it_has_open(staffed, monkeypatch):
    monkeypatch.setattr("hrmatch.store.files._TRUSTED_SECONDS", 0)
    before = scores(staffed)
    for folder in segments(staffed):
        flip(folder / "keys.npy")
    assert scores(staffed) == before


@pytest.mark.parametrize("finder", ["check", "merge", "week"])
def test_decay_that_leaves_a_files_times_alone_is_found(staffed, monkeypatch, finder):
    before, staffed = scores(staffed), reopened(staffed)
    folder = max(segments(staffed), key=lambda own: (own / "id_bytes.npy").stat().st_size)
    flip(folder / "id_bytes.npy", -3)
    (folder / "verified").write_text(stamp_of(folder))
    with staffed.store.reading() as snapshot:
        assert snapshot.segments("cv")[0].pool.ids != snapshot.ids("cv")
    if finder == "check":
        assert len(staffed.check().repaired) == 1
    elif finder == "merge":
        staffed.erase("cv", before.pop()[0])
    else:
        later = time.time() + 7 * 24 * 3600
        monkeypatch.setattr("hrmatch.arrays.time", SimpleNamespace(time=lambda: later))
    assert scores(reopened(staffed)) == before


def test_check_rebuilds_an_index_that_disagrees_with_the_profiles(staffed, run):
    before = scores(staffed)
    assert run(staffed, "check", parse=True) == {"records": 21, "repaired": []}
    for folder in segments(reopened(staffed)):
        flip(folder / "keys.npy")
        seal_arrays(folder)
    assert "The index of cvs disagreed" in run(staffed, "check").stdout
    assert scores(staffed) == before


def test_only_the_damaged_segment_is_rebuilt(staffed):
    staffed.add("cvs", person(0) | {"skills": ["welding"]}, person(50))
    before, (damaged, *others) = (
        scores(staffed),
        sorted(segments(reopened(staffed)), key=lambda f: f.stat().st_mtime_ns)[::-1],
    )
    flip(damaged / "id_bytes.npy")
    assert scores(staffed) == before
    assert set(others) < set(segments(staffed))


def test_a_half_read_listing_pins_no_thread_to_the_past(staffed):
    with staffed.store.reading() as snapshot:
        listing = snapshot.profiles("cv")
        next(listing)
    with Workspace(staffed.path) as other:
        other.add("cvs", person(99))
    assert len(scores(staffed)) == 21


def test_a_nested_block_has_the_outer_snapshot(staffed):
    with staffed.store.reading() as outer, Workspace(staffed.path) as other:
        other.add("cvs", person(99))
        with staffed.store.reading() as inner:
            assert inner is outer and inner.count("cv") == 20


def test_a_file_managers_litter_does_no_harm(staffed):
    for folder in [path for path in reopened(staffed).path.rglob("*") if path.is_dir()]:
        write(folder / ".DS_Store", "litter")
    assert staffed.add("cvs", person(99)).added == 1
    assert len(scores(staffed)) == 21


def test_a_damaged_taxonomy_comes_from_the_cache_or_its_own_sources(staffed, tmp_path, monkeypatch):
    before = scores(staffed)
    flip(next(reopened(staffed).path.glob("taxonomies/*/keys.npy")))
    assert scores(staffed) == before and staffed.check().repaired == ()
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path / "cache"))
    staffed.kb_add(write(tmp_path / "ours.csv", "label\nZorvex\n"))
    (folder,) = reopened(staffed).path.glob("taxonomies/*")
    shutil.rmtree(tmp_path / "cache")
    (folder / "names.npy").unlink()
    assert staffed.kb_search("Zorvex", k=1)[0].label == "Zorvex"
    shutil.rmtree(tmp_path / "cache")
    (folder / "sources.npy").unlink()
    with pytest.raises(WorkspaceError, match=r"taxonomy .* is damaged .*sources\.npy.*backup"):
        reopened(staffed).list("cvs")


def test_a_damaged_database_is_named(staffed):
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


def test_a_workspace_of_format_1_opens_whole(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "scores.json").read_text())
    with Workspace(tmp_path / "format-1") as old:
        index = segments(old)
        found = old.top(job="job", k=100, costs="concepts", as_of="2024-02-29")
        assert [[match.cv, match.score] for match in found] == expected
        assert segments(old) == index and old.check().repaired == ()
        assert old.store.connection.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        assert old.add("cvs", {"id": "new", "skills": ["crumb checks"]}).added == 1
        assert "crumb testing" in [item.label for item in old.show("cv", "new").items]
        assert "corrected" in [item.origin for item in old.show("cv", "c00003").items]
        assert old.check().records == 16


def test_everything_is_private_whatever_the_umask(tmp_path):
    before = os.umask(0)
    try:
        (tmp_path / "made before").mkdir()
        with Workspace(tmp_path / "made before", encoder="none") as own:
            own.add("jobs", JOB)
            own.add("cvs", person(6))
            own.assign()
            own.encoder_use("default")
            assert not [path for path in (own.path, *own.path.rglob("*")) if path.stat().st_mode & 0o077]
    finally:
        os.umask(before)


def test_a_new_workspace_spares_a_folder_of_models(tmp_path):
    ours = write(tmp_path / "models" / "ours" / "weights.txt", "1")
    with pytest.raises(WorkspaceError, match="models"):
        Workspace(tmp_path, encoder="none").add("cvs", person(1))
    assert ours.exists()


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


def test_an_erasure_completes_while_threads_keep_asking(staffed):
    add_secret_person(staffed)
    before, done = scores(staffed), threading.Event()
    after = [pair for pair in before if pair[0] != "quillfeather"]

    def keep_asking():
        while not done.is_set():
            assert scores(staffed) in (before, after)
        assert scores(staffed) == after

    with ThreadPoolExecutor(6) as threads:
        asking = [threads.submit(keep_asking) for _ in range(6)]
        try:
            staffed.erase("cv", "quillfeather")
        finally:
            done.set()
        for own in asking:
            own.result()
        assert traces(staffed) == []


def test_an_erasure_does_not_wait_for_the_end_of_an_import(staffed, monkeypatch):
    monkeypatch.setattr("hrmatch.workspace.importing._BATCH", 5)
    add_secret_person(staffed)
    with ThreadPoolExecutor(1) as thread:

        def people():
            erasure = thread.submit(staffed.erase, "cv", "quillfeather")
            while not is_taken(FileLock(staffed.path / "door.lock")):
                time.sleep(0.01)
            yield from map(person, range(20, 32))
            erasure.result(timeout=20)

        monkeypatch.setattr("hrmatch.workspace.opening._MOST_WAITING", 5)
        assert staffed.add("cvs", people()).added == 12
    assert traces(staffed) == [] and len(scores(staffed)) == 32


def test_a_few_seeded_kills_full_files_and_a_crowd_lose_nothing():
    done = python(Path(__file__).parents[2] / "benchmarks" / "faults.py", "kills", "limit", "crowd", "-n", 6)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("no fault") == 3


def test_one_unknown_id_erases_nobody(staffed):
    with pytest.raises(NotFoundError, match="nobody"):
        staffed.erase("cv", "c00000", "nobody")
    assert len(scores(staffed)) == 20


def test_erasing_everyone_leaves_a_working_workspace(staffed):
    staffed.erase("cv", *(record.id for record in staffed.list("cvs")))
    assert scores(staffed) == []
    assert staffed.add("cvs", person(0)).added == 1
