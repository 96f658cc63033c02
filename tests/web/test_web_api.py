import io
import threading
import zipfile

import msgspec
import pytest
import rdflib
from rdflib.query import Result

from hrmatch import Workspace

PAIR = {"job": "warehouse-lead", "cv": "marta-kowal"}
COUNT = "SELECT (COUNT(*) AS ?cvs) { ?cv a hr:CV }"
LOCAL_VERBS = {
    *("check", "demo", "encoder_drop", "encoder_use", "kb_add"),  # an administrator's
    *("costs_of", "networkx_graph", "rdflib_graph", "scorer", "scoring"),  # they return Python objects
}


def plain(result):
    return msgspec.json.decode(msgspec.json.encode(result))


def test_the_api_has_every_verb_of_the_python_api(site):
    paths = site.client.get("/api/openapi.json").json()["paths"]
    served = {path.removeprefix("/api/").replace("/", "_").replace("-", "_") for path in paths}
    verbs = {name for name in dir(Workspace) if name[0] != "_" and callable(getattr(Workspace, name))}
    assert verbs - served == LOCAL_VERBS


@pytest.mark.parametrize(
    ("path", "asked"),
    [
        ("top", {"job": "warehouse-lead", "k": 3, "has": ["forklift certificate"], "costs": "concepts"}),
        ("top", {"cv": "marta-kowal", "among": ["warehouse-lead", "order-picker"], "as_of": "2026-01-31"}),
        ("explain", PAIR),
        ("skyline", {"job": "warehouse-lead", "by": ["skills", "distance"]}),
        ("gaps", PAIR),
        ("gaps", {}),
        ("letter", PAIR),
        ("assign", {"objective": "placements", "pin": [["marta-kowal", "warehouse-lead"]]}),
        ("list", {"kind": "jobs", "search": "driver", "limit": 2}),
        ("show", {"kind": "cv", "id": "marta-kowal"}),
        ("older-than", {"kind": "cv", "age": "0d"}),
        ("kb/search", {"text": "forklif"}),
        ("kb/path", {"have": "PostgreSQL", "need": "SQL"}),
        ("link", {"facet": "skills", "texts": ["bakes bread"]}),
        ("costs/diff", {"before": "default", "after": "concepts", "job": ["warehouse-lead"]}),
        ("costs/range", {"job": "warehouse-lead", "parameter": ["employer.role"], "k": 3}),
        ("costs/suggest", {"job": ["warehouse-lead"], "k": 3, "seed": 1}),
        ("classify/predict", {"cv": ["marta-kowal"]}),
        ("audit", {"groups": {"marta-kowal": {"shift": "late"}}, "job": ["warehouse-lead"]}),
    ],
)
def test_a_verb_answers_as_in_python(site, path, asked):
    verb = getattr(site.workspace, path.replace("/", "_").replace("-", "_"))
    assert site.api(path, **asked) == plain(verb(**asked))


def test_changes_are_laid_over_a_model_and_checked(site):
    changes = {"insertion": {"licences": 5}}
    expected = site.workspace.top(job="warehouse-lead", costs=site.workspace.costs_show().changed(**changes))
    assert site.api("top", job="warehouse-lead", changes=changes) == plain(expected)
    assert "licences" in site.api("costs/check", 400, changes={"insertion": {"licenses": 5}})["detail"]


def test_mistakes_are_named(site):
    assert "'nobody'" in site.api("explain", 404, job="warehouse-lead", cv="nobody")["detail"]
    assert "either a job or a CV" in site.api("top", 400)["detail"]
    assert site.api("top", 422, job="warehouse-lead", kk=3)["detail"].startswith("kk: ")
    for body in (b'{"job": "\\ud800"}', b'{"job": "j", "min_score": NaN}', b"[" * 100_000, b"\xff"):
        response = site.client.post("/api/top", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422) and response.json()["detail"]


def test_a_workspace_is_built_corrected_and_erased_over_http(serve):
    site = serve()
    site.api("top", 404, job="j1")
    added = site.api("add", kind="jobs", records=[{"id": "j1", "skills": ["Java", "SQL"]}, {"skills": ["Java"]}])
    assert (added["added"], len(added["failed"])) == (1, 1)
    files = [("files", ("../people.csv", b"key,skills\nc1,Java\n")), ("files", ("empty.pdf", b""))]
    added = site.client.post("/api/add/files?kind=cvs&column=key=id", files=files).json()
    assert (added["added"], [failure["source"] for failure in added["failed"]]) == (1, ["empty.pdf"])
    assert site.api("top", job="j1")["results"][0]["missing"] == ["SQL"]
    site.api("correct", kind="cv", id="c1", add=["SQL"], months=12)
    assert site.api("top", job="j1")["results"][0]["missing"] == []
    assert zipfile.is_zipfile(io.BytesIO(site.client.post("/api/export-person", json={"cv": "c1"}).content))
    assert rdflib.Graph().parse(data=site.client.post("/api/export", json={"only": ["cvs"]}).text)
    assert site.api("erase", kind="cv", ids=["c1"]) == {"erased": ["c1"]}
    assert site.api("count", kind="cvs") == 0


def test_match_ranks_uploads_and_keeps_nothing(serve):
    site = serve()
    cvs = b'{"id": "a", "skills": ["SQL"]}\n{"id": "b", "skills": ["Java"]}'
    files = {"job": ("job.json", b'{"id": "j", "skills": ["Java"]}'), "cvs": ("cvs.jsonl", cvs)}
    assert [row["cv"] for row in site.client.post("/api/match", files=files).json()["results"]] == ["b", "a"]
    assert not site.workspace.path.exists()


def test_long_work_blocks_no_other_request_and_can_be_followed_and_stopped(site, monkeypatch):
    begun, released = threading.Event(), threading.Event()

    def slow(**_):
        site.workspace.progress("Solving", 1, 4)
        begun.set()
        released.wait(60)
        site.workspace.progress("Solving", 2, 4)
        return {"additional": 7}

    monkeypatch.setattr(site.workspace, "plan", slow)
    first, second = (site.api("plan?background=true", 202, budget=1)["id"] for _ in range(2))
    assert begun.wait(60)
    assert site.api("top", job="warehouse-lead")["results"] and site.api("gaps", **PAIR)["gaps"]
    state = site.client.get(f"/api/tasks/{first}").json()
    assert (state["state"], state["stage"], state["done"], state["total"]) == ("running", "Solving", 1, 4)
    site.api(f"tasks/{second}/stop")
    released.set()
    for id in (first, second):
        site.service.tasks.find(id, of_page=False).future.exception(60)
    assert site.client.get(f"/api/tasks/{first}").json()["result"] == {"additional": 7}
    assert "stopped" in site.client.get(f"/api/tasks/{second}").json()["error"]


def test_sparql_takes_the_protocols_three_requests(site):
    direct = {"content": COUNT, "headers": {"Content-Type": "application/sparql-query; charset=utf-8"}}
    for response in (
        site.client.get("/api/sparql", params={"query": COUNT}),
        site.client.post("/api/sparql", data={"query": COUNT}),
        site.client.post("/api/sparql", **direct),
    ):
        assert response.headers["content-type"] == "application/sparql-results+json"
        assert response.json()["results"]["bindings"][0]["cvs"]["value"] == str(site.workspace.count("cvs"))


@pytest.mark.parametrize(
    ("accept", "format"),
    [("application/sparql-results+xml, */*;q=0.5", "xml"), ("text/csv", "csv"), ("text/tab-separated-values", "tsv")],
)
def test_sparql_results_come_in_the_format_asked_for(site, accept, format):
    response = site.client.get("/api/sparql", params={"query": COUNT}, headers={"Accept": accept})
    ((count,),) = Result.parse(io.BytesIO(response.content), format=format)
    assert int(count) == site.workspace.count("cvs")


def test_sparql_gives_graphs_binds_parameters_and_runs_saved_queries(site):
    query = {"query": "CONSTRUCT { $job hr:id ?id } { $job hr:id ?id }", "$job": "job:warehouse-lead"}
    for accept in ("text/turtle", "application/rdf+xml", "application/n-triples", "application/ld+json"):
        response = site.client.post("/api/sparql", data=query, headers={"Accept": accept})
        graph = rdflib.Graph().parse(data=response.text, format=response.headers["content-type"].partition(";")[0])
        assert list(map(str, graph.objects())) == ["warehouse-lead"]
    asked = {"name": "who-has", "params": {"concept": "forklift certificate"}}
    assert site.api("saved-queries/run", **asked) == site.workspace.sparql(*asked.values()).as_json()


def test_sparql_has_the_command_lines_guards(site):
    def refusal(**fields):
        response = site.client.post("/api/sparql?timeout=0.5", data=fields)
        assert response.status_code == 400
        return response.json()["detail"]

    assert "SERVICE" in refusal(query=f"ASK {{ SERVICE <{site.server.address}/health> {{ ?a ?b ?c }} }}")
    assert "only read" in refusal(query="DELETE WHERE { ?a ?b ?c }")
    assert "only read" in refusal(update="CLEAR ALL")
    assert "only read" in refusal(**{"query": COUNT, "default-graph-uri": "urn:other"})
    assert "stopped after" in refusal(query="SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }")
    assert not site.client.post("/api/sparql", data={"query": "ASK { ?cv hr:name ?name }"}).json()["boolean"]


def test_a_sparql_result_is_never_cut_unasked(site):
    everything = {"query": "SELECT ?a { ?a ?b ?c }"}
    assert "limit=N" in site.client.get("/api/sparql", params=everything).json()["detail"]
    cut = site.client.get("/api/sparql", params=everything | {"limit": 2}, headers={"Accept": "text/csv"})
    assert (len(cut.text.splitlines()), cut.headers["hrmatch-truncated"]) == (3, "true")
