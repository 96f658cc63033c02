"""Every command through the command line, Python and HTTP, as the Markdown table of docs/speed.md.

    python benchmarks/top_text.py load                     # once
    python benchmarks/commands.py [SIZE]... [COMMAND]...   # by default 100, 10000 and 100000, and all commands

It works on copies. A time is the least of three calls, or of fewer if one takes over a second. Python and HTTP are
left out where the whole process takes over `SLOW` seconds, since the interface then makes no difference.
"""

import itertools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from data import APPLICANTS, json_lines, livecareer
from pools import SCRATCH, bulk_load, esco_workspace
from timing import timed
from web import served

from hrmatch import Workspace
from hrmatch.resources import shipped

SIZES, SLOW, CAP = (100, 10_000, 100_000), 8, 100
CV = "c000007"


def copied(size, folder):
    if size > 100:
        return Workspace(shutil.copytree(SCRATCH / f"text-{size}", folder / "workspace"))
    large, small = esco_workspace("text-10000"), esco_workspace(folder / "workspace")
    with large.store.reading() as snapshot:
        bulk_load(small, "cv", itertools.islice(snapshot.profiles("cv"), size))
    jobs = (large.show("job", own.id) for own in large.list("jobs"))
    small.add("jobs", [{"id": job.id, "title": job.title, "text": job.text} for job in jobs])
    return small


def commands(workspace, folder):
    """By name: the command line's words, the verb and its options. A function gives fresh ones for each call."""
    job = json_lines(APPLICANTS / "jobs.jsonl")[0]["id"]
    pair, both = {"job": job, "cv": CV}, f"--job {job} --cv {CV}"
    jobs = [own.id for own in workspace.list("jobs")]
    grades = {id: {own.cv: 3 - at // 3 for at, own in enumerate(workspace.top(job=id))} for id in jobs[:20]}
    rows = (f"{id} 0 {cv} {grade}\n" for id, own in grades.items() for cv, grade in own.items())
    (folder / "qrels").write_text("".join(rows))
    ids = [own.id for own in workspace.list("cvs")]
    groups = {id: {"group": "ab"[at % 2]} for at, id in enumerate(ids)}
    (folder / "groups.csv").write_text("cv,group\n" + "".join(f"{id},{own['group']}\n" for id, own in groups.items()))
    categories = {id: "abcd"[at % 4] for at, id in enumerate(ids[:500])}
    (folder / "categories.csv").write_text("id,category\n" + "".join(f"{a},{b}\n" for a, b in categories.items()))
    texts, added, doomed = iter(livecareer()), [], iter(ids[50:])

    def ten():
        added[:] = ({"id": cv["id"], "text": cv["text"]} for cv in itertools.islice(texts, 10))
        (folder / "ten.jsonl").write_text("\n".join(map(json.dumps, added)))
        return added

    sentence = "Operate a forklift and keep stock records"
    (folder / "line.txt").write_text(sentence)
    return {
        "top --job": (f"top --job {job}", "top", {"job": job}),
        "top --cv": (f"top --cv {CV}", "top", {"cv": CV}),
        "explain": (f"explain {both}", "explain", pair),
        "skyline": (f"skyline --job {job}", "skyline", {"job": job}),
        "gaps, a pair": (f"gaps {both}", "gaps", pair),
        "gaps, a person": (f"gaps --cv {CV}", "gaps", {"cv": CV}),
        "gaps, a vacancy": (f"gaps --job {job}", "gaps", {"job": job}),
        "gaps, the market": ("gaps", "gaps", {}),
        "assign": ("assign", "assign", {}),
        "plan": ("plan --budget 5000", "plan", {"budget": 5000}),
        "letter": (f"letter {both}", "letter", pair),
        "list, 100 rows": ("list cvs --limit 100", "list", {"kind": "cvs", "limit": 100}),
        "show": (f"show cv {CV}", "show", {"kind": "cv", "id": CV}),
        "kb search": ("kb search welding", "kb_search", {"text": "welding"}),
        "kb path": ("kb path Java Python", "kb_path", {"have": "Java", "need": "Python"}),
        "link": ("link skills line.txt", "link", {"facet": "skills", "texts": [sentence]}),
        "costs check": ("costs check hops", "costs_check", {"costs": "hops"}),
        "costs diff, 1 job": (
            f"costs diff default concepts --job {job}",
            "costs_diff",
            {"before": "default", "after": "concepts", "job": [job]},
        ),
        "costs range": (
            f"costs range --job {job} --parameter paths.decay",
            "costs_range",
            {"job": job, "parameter": ["paths.decay"]},
        ),
        "costs suggest": ("costs suggest", "costs_suggest", {}),
        "costs learn, 200 labels": ("costs learn qrels", "costs_learn", {"labels": grades}),
        "label": (f"label accept {both}", "label", pair | {"accept": True}),
        "log": ("log", "log", {}),
        "evaluate, 200 labels": ("evaluate qrels --no-baselines", "evaluate", {"qrels": grades, "baselines": []}),
        "audit, 1 job": (f"audit groups.csv --job {job}", "audit", {"groups": groups, "job": [job]}),
        "classify predict": (f"classify predict --cv {CV}", "classify_predict", {"cv": [CV]}),
        "classify train, up to 500": ("classify train categories.csv", "classify_train", {"labels": categories}),
        "export-person": (f"export-person {CV} -o person.zip", "export_person", {"cv": CV}),
        "sparql, the first": ("sparql skills-in-demand", None, None),
        "sparql": ("sparql skills-in-demand", "sparql", {"query": "skills-in-demand"}),
        "export": ("export -o graph.nt", None, None),
        "add, 10 CVs": (lambda: ten() and "add cvs ten.jsonl", "add", lambda: {"kind": "cvs", "records": ten()}),
        "correct": (
            lambda: f"correct cv {added[0]['id']} --add welding",
            "correct",
            lambda: {"kind": "cv", "id": added[0]["id"], "add": ["welding"]},
        ),
        "erase": (lambda: f"erase cv {next(doomed)} --yes", "erase", lambda: {"kind": "cv", "ids": [next(doomed)]}),
        "check": ("check", "check", {}),
    }


def in_python(workspace, verb, options, folder):
    """The options that Python takes by position."""
    options = dict(options)
    first = [options.pop(name) for name in ("kind", "records") if name in options and verb in ("add", "erase")]
    first += options.pop("ids", []) + ([options.pop("labels")] if verb == "costs_learn" else [])
    return getattr(workspace, verb)(*first, **options, **({"output": folder / "p.zip"} if "person" in verb else {}))


def over_http(client, verb, options):
    if verb == "sparql":
        return client.post("/api/saved-queries/run", json={"name": options["query"]}).raise_for_status()
    path = "export-person" if verb == "export_person" else verb.replace("_", "/")
    return client.post(f"/api/{path}", json=options).raise_for_status()


def least(call, given, once=False):
    def one():
        return timed(call, given() if callable(given) else given)[0]

    first = one()
    return first if once or first > SLOW / 2 else min(first, one(), *([one()] if first < 1 else []))


def measure(size, wanted):
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder, found = Path(name), {}
        workspace = copied(size, folder)
        workspace.add("courses", shipped("kb", "demo", "courses.jsonl"))

        def process(words):
            command = [sys.executable, "-m", "hrmatch", "-w", workspace.path, *shlex.split(words)]
            subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=CAP)

        with served(workspace.path) as (address, token):
            client = httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=CAP)
            for name, (words, verb, options) in commands(workspace, folder).items():
                if wanted and not name.startswith(wanted):
                    continue
                if name == "sparql" and found.get("sparql, the first", [0])[0] > CAP:
                    found[name] = found["sparql, the first"]
                    continue
                try:
                    found[name] = [least(process, words, once=not verb)]
                except subprocess.TimeoutExpired:
                    found[name] = [float("inf")]
                if verb and found[name][0] < SLOW:
                    found[name].append(least(lambda own, verb=verb: in_python(workspace, verb, own, folder), options))
                    if verb != "check":
                        found[name].append(least(lambda own, verb=verb: over_http(client, verb, own), options))
                print(size, name, cell(found[name]), file=sys.stderr, flush=True)
        return found


def cell(seconds):
    if seconds[0] > CAP:
        return f"over {CAP * 1000:,}"
    return " / ".join(f"{1000 * own:,.0f}" if own > 0.01 else f"{1000 * own:.1f}" for own in seconds)


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:] if word.isdecimal()] or SIZES
    results = [measure(size, tuple(word for word in sys.argv[1:] if not word.isdecimal())) for size in sizes]
    print("| Command |", " | ".join(f"{size:,} CVs" for size in sizes), "|\n|---" + "|---" * len(sizes) + "|")
    for name in results[0]:
        print(f"| {name} |", " | ".join(cell(own[name]) for own in results), "|")
