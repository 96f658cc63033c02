import datetime
import io
import json
import os
import threading
import zipfile

import pytest
from agency import ADVERT, BAKER, CODER, files_holding, person, write
from fastapi.testclient import TestClient

from hrmatch import InputError, NotFoundError, Workspace, WorkspaceError
from hrmatch.store import erasure, log, schema
from hrmatch.users import acting_as
from hrmatch.web.app import create_app
from hrmatch.web.settings import Settings
from hrmatch.workspace import generations
from hrmatch.workspace.privacy import cutoff_of

ID = "quillfeather"
CV = f"Oriel Vantablack\noriel@example.org\n\n{CODER}\nProjects\nRestored the Zumbrella organ.\n"
SECRETS = (ID, "Vantablack", "oriel@", "Zumbrella", "Drazzle", "Snorkelwick")


def traces(workspace):
    return [(secret, path.name) for secret in SECRETS for path in files_holding(workspace.path, secret)]


def holding_bytes(workspace, data):
    return [path for path in workspace.path.rglob("*") if path.is_file() and data in path.read_bytes()]


def decide_about(own, job="job"):
    own.top(job=job, k=100)
    own.top(cv=ID)
    own.skyline(job=job, layers=30)
    own.assign(pin=[(ID, job)])
    own.assign(forbid=[(ID, job)])
    own.letter(job=job, cv=ID)
    own.label(job=job, cv=ID, accept=False, reason="Snorkelwick says no; c00002 is nearer")
    own.label(job=job, cv="c00001", accept=True, reason=f"Quicker than {ID}. Oriel Vantablack's slow.")


@pytest.fixture
def known(staffed, tmp_path):
    """The person is stored, and decisions have been made."""
    staffed.add("cvs", write(tmp_path / f"{ID}.txt", CV))
    staffed.correct("cv", ID, add="Drazzle knitting", facet="skills")
    with acting_as("caseworker-mira"):
        decide_about(staffed)
    return staffed


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def use_every_feature(own, tmp_path, monkeypatch):
    """Returns the vector of a passage that only this person's CV has."""
    own.add("jobs", {"id": "job", "text": ADVERT}, {"id": "oven", "skills": ["baking", "food hygiene"]})
    own.add("courses", {"id": "git", "price": 100, "skills": ["Git"]})
    own.add("cvs", write(tmp_path / f"{ID}.txt", CV.replace("Restored", "Drazzle tuned")))
    others = {f"c{n:05}": ("code", CODER) if n % 2 else ("bread", BAKER) for n in range(20)}
    own.add("cvs", [{"id": id, "text": f"{text}Room {id}"} for id, (_, text) in others.items()])
    own.add("cvs", write(tmp_path / f"{ID}.txt", CV))
    own.correct("cv", ID, add="Drazzle knitting", facet="skills")
    own.kb_add(write(tmp_path / "ours.csv", "label,synonyms,broader\ncrumb testing,crumb checks,baking\n"))
    decide_about(own)
    own.gaps()
    own.plan(budget=200, curve=False)
    grades = {
        job: {id: int((kind == "code") == (job == "job")) for id, (kind, _) in others.items()}
        for job in ("job", "oven")
    }
    for job, own_grades in grades.items():
        for id, grade in own_grades.items():
            if id != "c00001":
                own.label(job=job, cv=id, accept=bool(grade))
    own.costs_learn(name="learned")
    own.costs_use("hops", name="ours")
    own.classify_train({id: kind for id, (kind, _) in others.items()} | {ID: "code"})
    own.top(job="job", costs="hybrid", k=30)
    own.evaluate(grades, baselines=())
    own.audit({ID: {"sex": "Snorkelwick"}})
    own.audit_swaps(cv=ID)
    own.sparql("SELECT * { ?s ?p ?o } LIMIT 1", personal=True, best=2)
    own.export(io.BytesIO(), only="cvs", personal=True)
    own.export_person(ID, io.BytesIO())
    with own.store.reading() as snapshot:
        profile = snapshot.profile("cv", ID)
        size, place = snapshot.taxonomy.dimensions, ["Zumbrella" in chunk.text for chunk in profile.chunks].index(True)
    own.encoder_use("none")  # the generation with vectors is kept
    with monkeypatch.context() as patch:
        patch.setattr(generations, "EXTRACTOR_VERSION", 1000)
        patch.setattr("hrmatch.store.writer.Writer.switch_to", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            own.encoder_use("none")
    return profile.vectors[place * size : (place + 1) * size]


def use_the_web_application(server):
    settings = Settings()
    headers = {"Authorization": f"Bearer {settings.token}"}
    with TestClient(create_app(server, settings), "http://127.0.0.1", headers=headers) as client:
        upload = json.dumps({"id": ID, "text": f"{CV}Sings.\n"})
        added = client.post("/api/add/files", params={"kind": "cvs"}, files={"files": (f"{ID}.json", upload)})
        assert added.json()["updated"] == 1
        client.post("/api/top", json={"job": "job", "k": 30}).raise_for_status()
        client.post("/api/export-person", json={"cv": ID}).raise_for_status()
        client.get("/").raise_for_status()


def test_after_every_feature_all_files_are_private_and_erasure_leaves_no_byte(tmp_path, monkeypatch, open_umask):
    with Workspace(tmp_path / "agency") as own, Workspace(own.path) as server:
        vector = use_every_feature(own, tmp_path, monkeypatch)
        use_the_web_application(server)
        assert [path for path in (own.path, *own.path.rglob("*")) if path.stat().st_mode & 0o077] == []
        assert all(files_holding(own.path, secret) for secret in SECRETS)
        assert any(own.path.glob("models/*/cvs.json"))
        assert {shown.state for shown in own.encoder_show().generations} == {"in use", "half built", "kept"}
        assert holding_bytes(own, vector)
        entries = len(own.log(limit=None))

        own.erase("cv", ID)

        assert traces(own) == []
        assert holding_bytes(own, vector) == list(own.path.rglob(f"*{ID}*")) == []
        assert not (own.path / "derived").exists()  # compressed, so a search would prove nothing
        assert list(own.path.glob("models/*")) == []
        assert len([server.log(entry.number) for entry in server.log(limit=None)]) == entries
        assert [label.reason for label in server.labels(cv="c00001")] == ["Quicker than (erased). (erased)'s slow."]
        assert len(server.top(job="job", k=30)) == 20
        own.encoder_use(undo=True)
        own.encoder_use(undo=True)
        assert len(server.top(job="job", k=30, costs="hybrid")) == 20
        assert not server.sparql(f'ASK {{ ?s ?p ?o FILTER CONTAINS(STR(?s), "{ID}") }}', personal=True).boolean
        assert traces(own) == []


@pytest.mark.parametrize("step", ["vacuum", "_clear", "learned_from"])
def test_an_erasure_that_is_cut_short_ends_before_the_log_is_read(known, monkeypatch, step):
    write(known.path / "models" / "old" / "cvs.json", json.dumps([ID]))
    with monkeypatch.context() as patch:
        patch.setattr(erasure, step, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            known.erase("cv", ID)
    assert traces(known)
    with Workspace(known.path) as later:
        assert later.log(1).entry.erased == 1
    assert traces(known) == []


def test_only_models_that_learned_from_others_stay(known):
    for name, cvs in (("theirs", json.dumps(["c00001", ID])), ("others", '["c00001"]'), ("torn", '["c0')):
        write(known.path / "models" / name / "cvs.json", cvs)
    write(known.path / "models" / "draft" / "words.npy", "Zumbrella")
    known.erase("cv", ID)
    assert [folder.name for folder in known.path.glob("models/*")] == ["others"]


@pytest.mark.parametrize(
    "decide", [lambda own: own.top(job="job", k=99), lambda own: own.label(job="job", cv=ID, accept=True)]
)
def test_a_decision_made_before_an_erasure_and_written_after_it_is_erased(known, monkeypatch, decide):
    waiting, vacuum = threading.Event(), erasure.vacuum
    monkeypatch.setattr(erasure, "vacuum", lambda database: waiting.set() or vacuum(database))
    eraser = threading.Thread(target=Workspace(known.path).erase, args=("cv", ID))
    with known.store.reading():
        eraser.start()
        assert waiting.wait(30)
        eraser.join(0.2)
        assert eraser.is_alive()
        decide(known)
    eraser.join()
    assert known.log(limit=1)[0].erased == 1
    assert traces(known) == []


def test_a_reader_that_never_ends_is_reported_and_the_erasure_ends_later(known, monkeypatch):
    monkeypatch.setattr(schema, "_PATIENCE", 0)
    with Workspace(known.path) as stuck, stuck.store.reading():
        with pytest.raises(WorkspaceError, match="still reading"):
            known.erase("cv", ID)
        stuck.top(job="job", k=99)
    with pytest.raises(NotFoundError):
        known.erase("cv", ID)
    assert traces(known) == []


def test_nothing_is_logged_outside_its_snapshot(staffed):
    with staffed.scoring() as (snapshot, scorer):
        pass
    with pytest.raises(RuntimeError, match="inside"):
        log.record(staffed.store.journal, snapshot, scorer.costs, "label", {})


def test_erasure_by_age_previews_asks_and_spares_the_cutoff_day(staffed, run):
    cutoff = cutoff_of("24m")
    staffed.add("cvs", person(30), as_of=cutoff - datetime.timedelta(days=1))
    staffed.add("cvs", person(31), as_of=cutoff)
    staffed.add("cvs", person(32), person(33), as_of="2019-01-01")
    staffed.add("cvs", person(32), person(33) | {"skills": ["welding"]})
    command = ("erase", "cv", "--older-than", "24m")
    assert [old["id"] for old in run(staffed, *command, "--dry-run", parse=True)] == ["c00032", "c00030"]
    assert "c00032 (imported 2019-01-01)" in run(staffed, *command, input="n\n", status=1).stderr
    assert len(staffed.list("cvs")) == 24
    assert staffed.erase("cv", "c00030", "c00031", older_than=cutoff).erased == ("c00030",)
    assert "Erased c00032." in run(staffed, *command, input="y\n").stdout
    assert run(staffed, *command, parse=True) == {"erased": []}
    assert len(staffed.list("cvs")) == 22
    for wrong in (("erase", "cv"), (*command, "c00001"), ("erase", "cv", "c00001", "--dry-run", "--yes")):
        run(staffed, *wrong, status=2)


@pytest.mark.parametrize("age", ["24", "2024", "2024-03", "01/02/2024", "-3m", "1.5y", "9999y", "2999-01-01", ""])
def test_a_doubtful_age_erases_nobody(staffed, age):
    with pytest.raises(InputError):
        staffed.erase("cv", older_than=age)


def test_the_export_holds_all_on_the_person_and_nobody_else(known, run, tmp_path, open_umask):
    known.store.journal.connection.execute("INSERT INTO categories VALUES (?, 'code')", (ID,))
    run(known, "export-person", ID, "-o", tmp_path / "out.zip")
    assert not (tmp_path / "out.zip").stat().st_mode & 0o077
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files["original.txt"] == CV
    assert [name for name, text in files.items() if "c000" in text or "mira" in text] == []
    assert all(secret in files["summary.html"] for secret in SECRETS)
    parts = {name.removesuffix(".json"): json.loads(text) for name, text in files.items() if name.endswith(".json")}
    assert "Java" in [item["label"] for item in parts["profile"]["items"]]
    assert parts["corrections"][0]["added"][0]["names"] == ["Drazzle knitting"]
    assert parts["category"]["category"] == "code"
    assert [label["reason"] for label in parts["labels"]] == ["Snorkelwick says no; (another person) is nearer"]
    assert [e["action"] for e in parts["log"]] == ["top", "top", "skyline", "assign", "assign", "letter", "override"]
    (row,) = parts["log"][0]["result"]["results"]
    assert known.log(1).result[row["place"] - 1].cv == ID


def test_the_export_of_a_tables_row_is_that_row_and_stays_text(plain, tmp_path):
    plain.add("cvs", write(tmp_path / "all.csv", "id,text\nann,<script>Java</script> and SQL\nbob,Zumbrella welding\n"))
    file = io.BytesIO()
    assert "original.json" in plain.export_person("ann", file)
    with zipfile.ZipFile(file) as archive:
        assert not any(b"Zumbrella" in archive.read(name) for name in archive.namelist())
        assert b"<script>" not in archive.read("summary.html")
