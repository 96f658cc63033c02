import json
import shutil
import time
from pathlib import Path

import pytest
from agency import ADVERT, BAKER, CODER, files_holding, python, serving, write
from huggingface_hub import scan_cache_dir

from hrmatch import EncoderError, InputError, Workspace, match
from hrmatch.encoding.encoder import DEFAULT_ENCODER
from hrmatch.resources import cache_folder
from hrmatch.workspace.workers import LazyEncoder


@pytest.fixture
def files(tmp_path):
    write(tmp_path / "cvs" / "baker.txt", BAKER)
    write(tmp_path / "cvs" / "coder.txt", f"Ada Plimbrook\n{CODER}")
    return write(tmp_path / "advert.txt", ADVERT), tmp_path / "cvs"


@pytest.fixture(scope="module")
def model_folder(taxonomy, tmp_path_factory):
    (model,) = (repo for repo in scan_cache_dir().repos if repo.repo_id == DEFAULT_ENCODER)
    fullest = max(model.revisions, key=lambda revision: revision.nb_files)
    folder = tmp_path_factory.mktemp("model")
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(fullest.snapshot_path / name, folder / Path(name).name)
    return folder


def test_offline_the_error_is_quick_and_its_way_out_works(files, tmp_path):
    offline = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "hub", "HF_HUB_CACHE": tmp_path / "hub"}
    command = ("-m", "hrmatch", "-w", tmp_path / "agency", "add", "cvs", files[1])
    started = time.monotonic()
    failed = python(*command, **offline)
    assert time.monotonic() - started < 30
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "--encoder FOLDER" in failed.stderr and "--encoder none" in failed.stderr
    assert python(*command, "--encoder", "none", **offline).stdout.startswith("2 added")


def test_a_cached_model_needs_no_network(files, taxonomy):
    with serving(b"", 500) as (address, asked):
        done = python("-m", "hrmatch", "match", *files, "--format", "json", HF_ENDPOINT=address, HF_HUB_OFFLINE=0)
    assert json.loads(done.stdout)["results"][0]["cv"] == "coder"
    assert asked == []


def test_a_local_model_folder_scores_as_the_download_does(files, model_folder):
    assert match(*files, encoder=str(model_folder)).results == match(*files).results


def test_a_folder_without_a_model_names_the_ways_out(files, tmp_path):
    with pytest.raises(EncoderError, match="--encoder none"):
        match(*files, encoder=str(tmp_path))


def test_a_model_that_was_swapped_is_refused(model_folder):
    with pytest.raises(EncoderError, match="not the one"):
        LazyEncoder(str(model_folder), "another", 384).encode(["text"])


def test_without_an_encoder_every_verb_works_and_agrees_with_match(files, plain, run):
    run(plain, "--encoder", "none", "add", "cvs", files[1])
    run(plain, "add", "jobs", files[0])
    ranked = run(plain, "top", "--job", "advert", parse=True)["results"]
    assert [result["cv"] for result in ranked] == ["coder", "baker"]
    assert run(None, "match", *files, "--encoder", "none", parse=True)["results"] == ranked
    assert run(plain, "explain", "--job", "advert", "--cv", "coder", parse=True)["score"] == ranked[0]["score"]
    assert run(plain, "link", "skills", input="Java\n", parse=True)[0]["concepts"][0]["label"] == "Java"
    assert "no encoder" in plain.evaluate({"advert": {"coder": 1, "baker": 0}}).warnings[0]


def test_a_workspace_keeps_its_encoder(staffed, files):
    with Workspace(staffed.path, encoder=DEFAULT_ENCODER) as other, pytest.raises(InputError, match="encoder none"):
        other.add("cvs", files[1])


def test_match_keeps_nothing(files, tmp_path, monkeypatch):
    def cached():
        return {path: path.stat().st_mtime_ns for path in cache_folder().rglob("*") if path.is_file()}

    monkeypatch.chdir(tmp_path)
    match(files[0], files[1] / "baker.txt")
    before, cache = sorted(tmp_path.rglob("*")), cached()
    assert match(*files)[0].cv == "coder"
    assert sorted(tmp_path.rglob("*")) == before
    written = [path for path, changed in cached().items() if cache.get(path) != changed]
    assert not [path for path in written if b"web services" in path.read_bytes()]
    assert files_holding(tmp_path, "Plimbrook") == [files[1] / "coder.txt"]


def test_match_accounts_for_what_it_cannot_rank(files, tmp_path):
    ranked = match(files[0], [write(tmp_path / "empty.txt", ""), tmp_path / "absent.pdf"], encoder="none")
    assert (len(ranked), len(ranked.failed)) == (0, 2)
    with pytest.raises(InputError, match="2 adverts"):
        match(files[1], files[1], encoder="none")
    with pytest.raises(InputError, match=r"none\.jsonl"):
        match(write(tmp_path / "none.jsonl", "\n"), files[1], encoder="none")
