import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from agency import CODER, JOB, files_holding, person, scores, write

from hrmatch import EncoderError, InputError, NotFoundError, Workspace, WorkspaceError
from hrmatch.encoding.encoder import DEFAULT_ENCODER
from hrmatch.extraction.extractor import Extractor

SECRET = {"id": "quillfeather", "text": f"{CODER}Zorvexian tills\n"}


class Stop(BaseException):
    pass


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr("hrmatch.workspace.relinking._BATCH", 8)
    monkeypatch.setattr("hrmatch.store.writer._PURGE_BATCH", 8)


@pytest.fixture
def read(monkeypatch):
    """The ids that the extractor is given."""
    ids, profile = [], Extractor.profile
    monkeypatch.setattr(
        Extractor, "profile", lambda own, r, *rest, **named: ids.append(r.id) or profile(own, r, *rest, **named)
    )
    return ids


def at_record(workspace, number, act):
    """Act once, from another thread, while a build is reading its `number`th record."""
    waiting = [act]

    def progress(task, done, _):
        if task.startswith("Linking the") and done == number and waiting:
            with ThreadPoolExecutor(1) as thread:
                thread.submit(waiting.pop()).result(timeout=30)

    workspace.progress = progress


def stopped_at(workspace, number, command):
    def stop():
        raise Stop

    at_record(workspace, number, stop)
    with pytest.raises(Stop):
        command()


def states(workspace):
    return [(own.state, own.encoder, own.linked, own.pending) for own in workspace.encoder_show().generations]


def change(workspace):
    """Each sort of change, to records early and late in the order of ids."""
    workspace.add(
        "cvs", {"id": "a", "text": CODER}, person(99), *(person(60) | {"id": f"c000{n}"} for n in ("01", "19"))
    )
    workspace.correct("cv", "c00002", add="German", level="C1")
    workspace.correct("cv", "c00010", add="Git")
    workspace.erase("cv", "c00003", "c00011")


def built_afresh(folder, encoder):
    with Workspace(folder, encoder=encoder) as fresh:
        fresh.add("jobs", JOB)
        fresh.add("cvs", map(person, range(20)))
        change(fresh)
        return scores(fresh)


def test_queries_and_writers_go_on_during_a_build_and_no_change_is_lost(staffed, tmp_path):
    before = scores(staffed)

    def meanwhile():
        assert scores(staffed) == before
        assert states(staffed) == [("in use", "none", 21, 0), ("building", DEFAULT_ENCODER, 8, 13)]
        with pytest.raises(WorkspaceError, match="Another program is building"):
            staffed.encoder_use(DEFAULT_ENCODER)
        change(staffed)

    at_record(staffed, 10, meanwhile)
    assert staffed.encoder_use("default").encoder == DEFAULT_ENCODER
    assert scores(staffed) == built_afresh(tmp_path / "fresh", DEFAULT_ENCODER)
    assert states(staffed) == [("in use", DEFAULT_ENCODER, 21, 0), ("kept", "none", 21, 0)]
    assert staffed.check().repaired == ()


@pytest.mark.parametrize("command", ["encoder use", "kb add"])
def test_a_build_resumes_where_it_stopped(staffed, tmp_path, read, command):
    table, before = write(tmp_path / "ours.csv", "label\nZorvex\n"), scores(staffed)
    build = {"encoder use": lambda: staffed.encoder_use("default"), "kb add": lambda: staffed.kb_add(table)}[command]
    stopped_at(staffed, 18, build)
    assert scores(staffed) == before and states(staffed)[1][::2] == ("half built", 16)
    staffed.correct("cv", "c00002", add="Git")
    read.clear()
    build()
    assert read == ["c00002", "c00016", "c00017", "c00018", "c00019", "job"]
    assert len(states(staffed)) == (2 if command == "encoder use" else 1)


def test_undo_reads_only_what_changed_since_and_can_itself_be_undone(staffed, tmp_path, read):
    staffed.encoder_use("default")
    change(staffed)
    assert states(staffed)[1] == ("kept", "none", 15, 6)
    new, _ = scores(staffed), read.clear()
    assert staffed.encoder_use(undo=True).encoder == "none"
    assert sorted(read) == ["a", "c00001", "c00002", "c00010", "c00019", "c00099"]
    assert scores(staffed) == built_afresh(tmp_path / "fresh", "none")
    read.clear()
    staffed.encoder_use("default")
    assert (scores(staffed), read) == (new, [])


def test_a_half_built_generation_is_not_thrown_away_unasked(staffed, tmp_path):
    before, table = scores(staffed), write(tmp_path / "ours.csv", "label\nZorvex\n")
    stopped_at(staffed, 18, lambda: staffed.encoder_use("default"))
    with pytest.raises(WorkspaceError, match=f"encoder use {DEFAULT_ENCODER}.*--undo"):
        staffed.kb_add(table)
    staffed.encoder_use(undo=True)
    assert states(staffed) == [("in use", "none", 21, 0)] and scores(staffed) == before
    assert len(list(staffed.path.glob("taxonomies/*"))) == 1
    assert staffed.store.connection.execute("SELECT count(*) FROM profiles").fetchone() == (21,)


def test_a_running_build_can_be_called_off(staffed):
    at_record(staffed, 10, lambda: staffed.encoder_use(undo=True))
    with pytest.raises(WorkspaceError, match="called this build off"):
        staffed.encoder_use("default")
    assert states(staffed) == [("in use", "none", 21, 0)]


@pytest.mark.parametrize("other", ["kept", "half built"])
def test_erasure_reaches_every_generation(staffed, other):
    staffed.add("cvs", SECRET | {"id": "a-quillfeather"})
    if other == "kept":
        staffed.encoder_use("default")
        staffed.correct("cv", "a-quillfeather", add="baking")
    else:
        stopped_at(staffed, 18, lambda: staffed.encoder_use("default"))
    assert len([path for path in files_holding(staffed.path, "quillfeather") if path.suffix == ".npy"]) >= 2
    staffed.erase("cv", "a-quillfeather")
    assert files_holding(staffed.path, "quillfeather") + files_holding(staffed.path, "zorvexian") == []
    staffed.encoder_use(*["default"][other == "kept" :], undo=other == "kept")
    assert len(scores(staffed)) == 20


def test_a_record_that_the_new_encoder_cannot_read_stops_the_switch(staffed, monkeypatch, read):
    german = (
        "Berufserfahrung\nIch habe in der Bäckerei mit dem Team das Brot und die Brötchen für den Laden gebacken.\n"
    )
    with monkeypatch.context() as multilingual:
        multilingual.setattr(Extractor, "_objection", lambda *_: None)
        staffed.add("cvs", {"id": "b", "text": german})
    before = scores(staffed)
    with pytest.raises(WorkspaceError, match=r"1 record cannot be read .* cv 'b'.*German"):
        staffed.encoder_use("default")
    assert scores(staffed) == before and states(staffed)[1] == ("half built", DEFAULT_ENCODER, 21, 1)
    staffed.add("cvs", {"id": "b", "text": CODER})
    read.clear()
    assert staffed.encoder_use("default").encoder == DEFAULT_ENCODER and read == ["b"]


def test_a_new_taxonomy_ends_the_way_back_which_would_lose_it(staffed, tmp_path):
    staffed.encoder_use("default")
    staffed.encoder_use(undo=True)
    staffed.kb_add(write(tmp_path / "ours.csv", "label\nZorvex\n"))
    with pytest.raises(InputError, match="nothing to undo"):
        staffed.encoder_use(undo=True)


def test_damage_to_the_kept_generation_is_repaired_before_it_is_used(staffed):
    before, old = scores(staffed), [*staffed.path.glob("index/*"), *staffed.path.glob("taxonomies/*")]
    staffed.encoder_use("default")
    for folder in old:
        shutil.rmtree(folder)
    staffed.encoder_use(undo=True)
    assert scores(staffed) == before


def test_the_commands(staffed, run):
    assert "Queries use the encoder none" in run(staffed, "encoder", "show").stdout
    assert "encoder drop" in run(staffed, "encoder", "use", "default").stdout
    assert run(staffed, "encoder", "show", "--format", "csv").stdout.splitlines()[2].startswith("kept,none")
    assert [own["state"] for own in run(staffed, "encoder", "drop", parse=True)["generations"]] == ["in use"]
    assert len(list(staffed.path.glob("taxonomies/*"))) == 1
    assert "nothing to undo" in run(staffed, "encoder", "use", "--undo", status=1).stderr
    run(staffed, "encoder", "use", status=2)


def test_a_bad_model_or_a_missing_workspace_changes_nothing(staffed, plain, tmp_path):
    with pytest.raises(EncoderError):
        staffed.encoder_use(str(write(tmp_path / "model" / "empty.txt", "").parent))
    assert states(staffed) == [("in use", "none", 21, 0)]
    for verb in (plain.encoder_show, plain.encoder_drop, plain.check, lambda: plain.encoder_use(undo=True)):
        with pytest.raises(NotFoundError):
            verb()
    assert not plain.path.exists()
