import csv
import io
import json
import math
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from agency import ADVERT, CODER, environment, person, python, write

from hrmatch import load_costs
from hrmatch.scoring.costs import presets

ODD_COSTS = """extends = "hops"
[insertion]
skills = 2.5
[insertion.concepts]
"C#" = 3
".NET" = 0.7
[deletion.subtrees]
"programming languages" = -0.1
[calibration]
role = [0.2, 0.6]
"""
_LOADED = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from hrmatch.cli import main
main()
"""


def modules_loaded(*arguments):
    done = python("-c", _LOADED, *arguments)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_json_has_the_keys_that_scripts_rely_on(staffed, run, tmp_path):
    source = write(tmp_path / "ada.txt", CODER)
    added = run(staffed, "add", "cvs", source, tmp_path / "absent", status=1, parse=True)
    assert [added[key] for key in ("added", "updated", "unchanged")] == [1, 0, 0]
    assert added["failed"][0].keys() >= {"source", "reason"}
    ranked = run(staffed, "top", "--job", "job", parse=True)
    assert ranked["exact"] is True and ranked["results"][0].keys() >= {"cv", "job", "score"}
    why = run(staffed, "explain", "--job", "job", "--cv", "ada", parse=True)
    assert why["criteria"][0].keys() >= {"name", "side", "mismatch", "penalty"}
    assert sum(criterion["penalty"] for criterion in why["criteria"]) == pytest.approx(-math.log(why["score"]))
    assert why["alignment"][0].keys() >= {"op", "facet", "have", "need", "cost", "path"}
    staffed.correct("job", "job", terms={"right_to_work": "DE"})
    (constraint,) = run(staffed, "explain", "--job", "job", "--cv", "ada", parse=True)["constraints"]
    assert (constraint["name"], constraint["status"]) == ("right to work", "unknown")
    shown = run(staffed, "show", "cv", "ada", parse=True)
    assert shown.keys() >= {"id", "text", "warnings"}
    assert shown["items"][0].keys() >= {
        *("facet", "concept", "label", "level"),
        "months",
        "priority",
        "origin",
        "evidence",
    }


def test_link_answers_every_line_in_any_encoding(staffed, run):
    linked = run(staffed, "link", "skills", "-k", 2, input="Java\r\n\r\ncafé work\r\n".encode("utf-16"), parse=True)
    assert [line["text"] for line in linked] == ["Java", "", "café work"]
    assert linked[0]["concepts"][0].keys() >= {"uri", "label", "score"}
    assert linked[1]["concepts"] == []


@pytest.mark.parametrize(
    ("status", "command"),
    [
        (1, "show cv nobody"),
        (1, "show cv \udcff"),
        (1, "top --job nothing"),
        (1, "top --job job --costs nothing"),
        (1, "top --job job --as-of someday"),
        (1, "top --job job --among absent.txt"),
        (1, "kb add absent.ttl"),
        (1, "kb path Java Zorvex"),
        (1, "link skills absent.txt"),
        (1, "erase cv c00001"),
        (2, "top"),
        (2, "top --job job -k 0"),
        (2, "list pets"),
        (2, "list cvs --format xml"),
        (2, "correct cv c00001 --term hours"),
    ],
)
def test_failure_is_1_and_wrong_usage_is_2(staffed, run, status, command):
    done = run(staffed, *command.split(), status=status, input="")
    assert done.stdout.strip() == "" and done.stderr
    assert len(staffed.list("cvs")) == 20


@pytest.mark.parametrize("format", ["table", "json", "csv"])
def test_every_listing_prints_in_every_format(staffed, run, format):
    for command, expected in {
        "list cvs": "c00019",
        "show job job": "German",
        "correct cv c00001 --add German --level B2": "B2",
        "kb show": "licences",
        "kb search pyton": "Python",
        "kb path PostgreSQL databases": "PostgreSQL",
        "costs show": "reward_cap",
        "costs check": "default",
        "erase cv c00002 --yes": "c00002",
    }.items():
        assert expected in run(staffed, *command.split(), "--format", format).stdout


def test_names_stay_text(staffed, run):
    names = ("=1+1", "<b>x</b>", "[bold]x[/nothing]", ":smile:", "@SUM(A1)")
    staffed.add("cvs", ({"id": text, "title": text, "skills": ["Java", f"{text} zorvex"]} for text in names))
    for text in names:
        for command in (("list", "cvs"), ("show", "cv", text), ("top", "--job", "job", "-k", 30)):
            assert text in run(staffed, *command).stdout
            cells = csv.reader(io.StringIO(run(staffed, *command, "--format", "csv").stdout))
            assert not [cell for row in cells for cell in row if cell.startswith(("=", "@"))]
        assert text in run(staffed, "explain", "--job", "job", "--cv", text).stdout
        assert run(staffed, "show", "cv", text, parse=True)["id"] == text


def in_terminal(*arguments, **variables):
    import pty

    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "hrmatch", *map(str, arguments)]
    variables = environment(TERM="xterm", COLUMNS=100, **variables)
    drawn = b""
    with subprocess.Popen(command, env=variables, stdout=terminal, stderr=terminal), suppress(OSError):
        os.close(terminal)
        while part := os.read(screen, 65536):
            drawn += part
    os.close(screen)
    return drawn.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_obeys_no_code_from_a_file(staffed, tmp_path):
    folder = tmp_path / "in"
    write(
        folder / "cvs.jsonl",
        "\n".join(json.dumps(person(number) | {"title": "\x1b]0;title\x07"}) for number in range(100, 160)),
    )
    write(folder / "a\x1b]0;title\x07.txt", CODER)
    write(folder / "b\x1b]0;title\x07.txt", "")
    drawn = in_terminal("-w", staffed.path, "add", "cvs", folder)
    assert re.search(r"Reading cvs.*61/61", drawn) and "61 added" in drawn and "Failed" in drawn
    assert "\x1b]0;" not in drawn + in_terminal("-w", staffed.path, "list", "cvs")


def test_help_imports_no_numeric_library():
    assert not modules_loaded("--help") & {"numpy", "scipy", "numba", "onnxruntime", "sklearn"}


def test_top_loads_no_encoder(workspace):
    workspace.add("cvs", {"id": "ada", "text": CODER})
    workspace.add("jobs", {"id": "job", "text": ADVERT})
    loaded = modules_loaded("-w", workspace.path, "top", "--job", "job")
    assert not loaded & {"onnxruntime", "tokenizers", "huggingface_hub", "sklearn", "scipy.stats", "rdflib"}


def test_the_workspace_module_imports_no_statistics():
    loaded = python("-c", "import sys, hrmatch.workspace; print(*sys.modules)").stdout.split()
    assert "hrmatch.workspace" in loaded and not {"scipy.stats", "scipy.sparse", "sklearn", "bm25s"} & set(loaded)


def test_the_workspace_is_the_option_else_the_variable_else_the_current_folder(staffed, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ".hrmatch" in run(None, "list", "cvs", status=1).stderr
    monkeypatch.setenv("HRMATCH_WORKSPACE", str(staffed.path))
    assert len(run(None, "list", "cvs", parse=True)) == 20
    assert "other" in run(None, "-w", "other", "list", "cvs", status=1).stderr


def test_a_shown_cost_model_loads_as_the_same_model(run, tmp_path):
    for name in (*presets(), write(tmp_path / "odd.toml", ODD_COSTS)):
        shown = run(None, "costs", "show", name).stdout
        assert "# " in shown
        assert load_costs(write(tmp_path / "shown.toml", shown)).version == load_costs(name).version


def test_costs_check_lists_all_mistakes_together(staffed, run, tmp_path):
    text = """[insertion]\nskils = 2\neducation = -1\n[insertion.concepts]\nJvaa = 2\n[prices]\nweighting = "both"\n"""
    message = run(staffed, "costs", "check", write(tmp_path / "bad.toml", text), status=1).stderr
    assert all(part in message for part in ("Did you mean skills?", "education = -1", "'Jvaa'", "additive"))


def test_one_concept_cannot_have_two_costs(staffed, run, tmp_path):
    twice = write(tmp_path / "twice.toml", "[insertion.concepts]\nJava = 2\njava = 3\n")
    assert "one concept" in run(staffed, "costs", "check", twice, status=1).stderr
