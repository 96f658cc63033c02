"""SPARQL: forms, parameters, functions, stored matches, limits, and the stores behind them."""

import datetime
import io
import math
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from rdflib.query import Result

from hrmatch import HrmatchError, InputError, NotFoundError, Workspace
from hrmatch.rdf import query_text, stores

JOB = "warehouse-lead"
EVERYTHING = "SELECT * { ?s ?p ?o FILTER(STRSTARTS(STR(?s), 'urn:hrmatch:') && !CONTAINS(STR(?s), ':core:')) }"
ODD = 'x" } <b>/é#\\ $job'


@pytest.fixture
def small(workspace):
    workspace.add("jobs", {"id": "j", "skills": ["Java", "SQL"]})
    workspace.add("cvs", {"id": "ann", "skills": ["Java"]}, {"id": ODD, "title": "=1+1", "skills": ["Zorvex tills"]})
    return workspace


def column(answer):
    return [next(iter(row.values())) for row in answer]


def test_the_four_forms(demo, run):
    assert run(demo, "sparql", "ASK { ?cv a hr:CV }", parse=True)["boolean"] is True
    assert run(demo, "sparql", "ASK { ?cv a hr:CV, hr:Offer }").stdout == "false\n"
    assert f"job:{JOB} " in run(demo, "sparql", f"DESCRIBE job:{JOB}").stdout
    built = demo.sparql("CONSTRUCT { ?job a hr:Profile } WHERE { ?job hr:asks ?anything }")
    assert len(built) == len(demo.list("jobs"))
    text = run(demo, "sparql", "SELECT ?j ?n ?no ('a'@en AS ?l) { ?j hr:openings ?n }", "--format", "json").stdout
    read = Result.parse(io.StringIO(text), format="json")
    assert {(type(row.n.toPython()), row.no, row.l.language) for row in read} == {(int, None, "en")}


def test_a_query_comes_from_a_file_or_standard_input(demo, run, tmp_path):
    text = "SELECT (COUNT(*) AS ?n) { ?course a hr:Course }"
    (tmp_path / "q.rq").write_text(text, encoding="utf-8-sig")
    for arguments in ([tmp_path / "q.rq"], ["-"], []):
        printed = run(demo, "sparql", *arguments, "--format", "csv", input=text).stdout
        assert printed == f"n\n{len(demo.list('courses'))}\n"
    assert run(demo, "sparql", "SELECT ?a ?b { ?a hr:id 1 }", "--format", "csv").stdout == "a,b\n"


def test_values_are_terms_and_stay_text(small, run):
    assert column(small.sparql("SELECT ?title { ?cv hr:id $id ; hr:title ?title }", {"id": ODD})) == ["=1+1"]
    assert column(small.sparql("SELECT ?id { $cv hr:id ?id }", {"cv": f"cv:{ODD}"})) == [ODD]
    assert run(small, "sparql", "SELECT ?t { [] hr:title ?t }", "--format", "csv").stdout == "t\n'=1+1\n"
    given = {"a": "7", "b": "007", "c": "text:7", "d": "date:2024-02-29", "e": 0.5, "f": "hr:CV", "g": True}
    (row,) = small.sparql("SELECT $a $b $c $d $e $f $g ('$a' AS ?h) {} # $z", given)
    assert [*row.values()] == [7, "007", "7", datetime.date(2024, 2, 29), 0.5, "urn:hrmatch:ontology#CV", True, "$a"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ?n { { SELECT (COUNT(*) AS ?n) { ?cv hr:id $id } } }", [1]),
        ("SELECT ?n { { SELECT $id (COUNT(*) AS ?n) { ?cv a hr:CV } GROUP BY $id } }", [2]),
        ("SELECT ?i { ?cv a hr:CV; hr:id ?i FILTER NOT EXISTS { ?cv hr:id $id } }", [ODD]),
        ("SELECT ?i { ?cv a hr:CV; hr:id ?i MINUS { ?cv hr:id $id } }", [ODD]),
        ("SELECT ?i { ?cv hr:id ?i } GROUP BY ?i HAVING (?i = $id)", ["ann"]),
        ("SELECT * { [ hr:id ?id ; a ?class ] }", ["urn:hrmatch:ontology#CV"]),
        ("SELECT ?i { ?cv hr:id ?i FILTER(?i<=$id&&?i>='a') }", ["ann"]),
        ("SELECT ?i { ?cv hr:id ?i { FILTER(true) } ?cv hr:id $id. }", ["ann"]),
    ],
)
def test_a_parameter_holds_in_every_scope(shared_small, query, expected):
    assert column(shared_small.sparql(query, {"id": "ann"})) == expected


@pytest.fixture(scope="module")
def shared_small(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("small") / "workspace") as own:
        own.add("cvs", {"id": "ann", "skills": ["Java"]}, {"id": ODD, "skills": ["SQL"]})
        yield own


@pytest.mark.parametrize("costs", ["default", "concepts"])
def test_functions_agree_with_top_and_explain(demo, costs):
    query = """SELECT ?id (hr:score($job, ?cv) AS ?score) (hr:criterion($job, ?id, "skills") AS ?skills)
               { ?cv a hr:CV ; hr:id ?id FILTER(hr:eligible($job, ?cv)) } ORDER BY DESC(?score) ?id"""
    rows = list(demo.sparql(query, {"job": f"job:{JOB}"}, costs=costs))
    ranked = demo.top(job=JOB, k=10_000, costs=costs)
    assert [(row["id"], row["score"]) for row in rows] == [(match.cv, match.score) for match in ranked]
    for row in rows[::25]:
        assert row["skills"] == demo.explain(job=JOB, cv=row["id"], costs=costs).criteria[0].mismatch


def test_distance_is_that_of_kb_path(demo):
    query = "SELECT (hr:distance($a, $b) AS ?length) (hr:similarity($a, $b) AS ?similarity) {}"
    for have, need in (("PostgreSQL", "databases"), ("databases", "PostgreSQL"), ("German", "Java")):
        path = demo.kb_path(have, need)
        (row,) = demo.sparql(query, {"a": f"concept:{have}", "b": need})
        assert row == {"length": path.length, "similarity": path.similarity}


def test_stored_matches_are_the_best_with_their_parts(workspace):
    skills = ["Java", "SQL", "Python", "welding", "Excel"]
    for kind in ("cvs", "jobs"):
        for ids in ("ca", "bde"):
            pay = {"c": {"pay": {"min": 90_000} if kind == "cvs" else {"min": 10, "max": 20}}}
            workspace.add(kind, [{"id": id, "skills": skills[ord(id) % 3 :][:3]} | pay.get(id, {}) for id in ids])
    for side, rank in (("job", "rankForJob"), ("cv", "rankForCV")):
        query = f"""SELECT ?j ?c ?s {{ ?m hr:{side} $x ; hr:{rank} ?r ; hr:score ?s ;
                                       hr:job/hr:id ?j ; hr:cv/hr:id ?c }}
                    ORDER BY ?r"""
        for id in "abcde":
            answer = workspace.sparql(query, {"x": f"{side}:{id}"}, best=3)
            assert [(*row.values(),) for row in answer] == [
                (m.job, m.cv, m.score) for m in workspace.top(**{side: id}, k=3)
            ]
    assert "only each job's and each CV's best 3" in answer.warnings[0]
    assert not workspace.sparql("ASK { ?m hr:job job:c ; hr:cv cv:c }", best=5)
    own = {"job": "job:a", "cv": "cv:b"}
    total = "SELECT (SUM(?x) AS ?sum) {{ ?m hr:job $job ; hr:cv $cv ; {} ?part . ?part {} ?x }}"
    found = workspace.explain(job="a", cv="b")
    assert column(workspace.sparql(total.format("hr:edit", "hr:cost"), own, best=5)) == [pytest.approx(found.distance)]
    penalties = column(workspace.sparql(total.format("hr:criterion", "hr:penalty"), own, best=5))
    assert penalties == [pytest.approx(-math.log(found.score))]


def test_stored_matches_are_never_stale(small):
    def stored(**options):
        (row,) = small.sparql(
            "SELECT ?id ?score { ?m hr:rankForJob 1 ; hr:score ?score ; hr:cv/hr:id ?id }", best=1, **options
        )
        assert [tuple(row.values())] == [(match.cv, match.score) for match in small.top(job="j", k=1, **options)]
        return row["id"]

    assert stored() == stored(costs="concepts") == "ann"
    small.add("cvs", {"id": "bo", "skills": ["Java", {"concept": "SQL", "expires": "2030-01-01"}]})
    assert stored(as_of="2029-01-01", costs="concepts") == "bo"
    assert stored(as_of="2031-01-01", costs="concepts") == "ann"
    small.correct("job", "j", remove=["Java", "SQL"], add=["Zorvex tills"], facet="skills")
    assert stored() == ODD


@pytest.mark.parametrize(
    ("query", "params", "error", "message"),
    [
        (f"SELECT (hr:score(job:{JOB}, cv:nobody) AS ?s) {{}}", {}, NotFoundError, "no CV with the id 'nobody'"),
        ("ASK { ?cv a hr:CV FILTER(hr:score('nope', ?cv) > 0) }", {}, NotFoundError, "no job with the id 'nope'"),
        ("ASK { ?cv a hr:CV FILTER(hr:score(?cv, ?cv) > 0) }", {}, NotFoundError, "job first"),
        ("SELECT (hr:score('j') AS ?s) {}", {}, InputError, r"hr:score\(job, cv\)"),
        ("SELECT (hr:distance('Java', 'Jvaaa') AS ?s) {}", {}, NotFoundError, "no concept 'Jvaaa'"),
        ("SELECT (hr:criterion('j', 'c', 'charm') AS ?s) {}", {}, InputError, "'charm' is no criterion"),
        ("SELECT (hr:scor('j', 'c') AS ?s) {}", {}, InputError, "not supported"),
        ("SELECT * { ?m a hr:BestMatch }", {}, InputError, "--best N"),
        ("PREFIX x: <urn:hrmatch:ontology#> SELECT * { ?m x:score ?s }", {}, InputError, "--best N"),
        ("SELECT * {\n  ?s ?p ?o .\n  ?s ?p ] }", {}, InputError, r"line 3, column \d+: Syntax error"),
        ("ASK { ?s foo:bar ?o }", {}, InputError, "Prefix not found"),
        ("who-has", {}, InputError, "--param concept=CONCEPT"),
        ("who-hs", {}, NotFoundError, "Did you mean who-has"),
        ("one-skill-short", {"job": "nope"}, NotFoundError, "no job with the id 'nope'"),
        ("speakers", {"language": "German", "level": "high"}, InputError, "level cannot be 'high'"),
        ("speakers", {"language": "German", "levle": 3}, InputError, r"no variable \?levle"),
        ("ASK { $cv a hr:CV }", {}, InputError, "--param cv=VALUE"),
        ("SELECT (1 AS $x) {}", {"x": 1}, InputError, "only a variable may stand"),
        ("DELETE WHERE { ?s ?p ?o }", {}, InputError, "queries only read"),
    ],
)
def test_mistakes_are_errors(demo, query, params, error, message):
    with pytest.raises(error, match=message):
        demo.sparql(query, params)


def test_names_that_match_nothing_are_pointed_out(demo):
    warnings = " ".join(demo.sparql("ASK { cv:nobody hr:levelname ?x ; hr:name ?y }").warnings)
    assert all(said in warnings for said in ("'nobody'", "Did you mean hr:levelName", "--personal"))
    assert demo.sparql("ASK { ?cv hr:name ?name }", personal=True)


@pytest.fixture
def endpoint():
    """A server of the test's own, and the requests that it has had."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)
            return super().parse_request()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", requests
        server.shutdown()


@pytest.mark.parametrize("keywords_seen", [True, False])
def test_queries_make_no_network_call(shared_small, endpoint, monkeypatch, keywords_seen):
    address, requests = endpoint
    if not keywords_seen:
        monkeypatch.setattr(query_text, "_REFUSALS", {})
    for query in (
        f"ASK {{ SERVICE <{address}> {{ ?s ?p ?o }} }}",
        f"PREFIX : <{address}> SELECT * {{ OPTIONAL {{ ?s ?p 1sErViCe:a {{ ?s ?p ?o }} }} }}",
        f"SELECT * FROM <{address}> {{ ?s ?p ?o }}",
        f"LOAD <{address}>",
    ):
        with pytest.raises(InputError, match="line 1"):
            shared_small.sparql(query)
    assert not requests
    assert shared_small.sparql("ASK { ?service skos:prefLabel 'customer service' } # from a SERVICE")


def test_limits(demo, run):
    count = len(demo.list("jobs"))
    assert not demo.sparql("SELECT * { ?job a hr:Offer }", limit=count).truncated
    cut = run(demo, "sparql", "SELECT * { ?job a hr:Offer }", "--limit", count - 1, "--format", "json")
    assert '"truncated": true' in cut.stdout
    assert "Raise --limit" in cut.stderr
    started = time.monotonic()
    with pytest.raises(InputError, match=r"stopped after 0\.3 s"):
        demo.sparql("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", timeout=0.3)
    assert time.monotonic() - started < 10
    assert demo.sparql("ASK {}")


def test_only_what_changed_is_loaded(small, monkeypatch):
    small.sparql("ASK {}")
    loaded, original = [], stores.stored_quads
    monkeypatch.setattr(stores, "taxonomy_quads", None)
    monkeypatch.setattr(stores, "stored_quads", lambda *given: loaded.append(given[2][0].id) or original(*given))
    files = {path: path.stat().st_mtime_ns for path in (small.path / "derived").rglob("*")}
    assert Workspace(small.path).sparql("ASK { cv:ann a hr:CV }")
    assert files == {path: path.stat().st_mtime_ns for path in (small.path / "derived").rglob("*")}
    small.add("cvs", {"id": "bo", "skills": ["SQL"]})
    assert small.sparql("ASK { cv:bo a hr:CV }")
    small.add("cvs", {"id": ODD, "skills": ["welding", "Java"]})
    small.add("jobs", {"id": "j", "skills": [{"any_of": ["Java", "SQL"]}]})
    updated = set(small.sparql(EVERYTHING).terms)
    assert loaded == ["bo", ODD, "j"]
    stores.shutil.rmtree(small.path / "derived")
    assert updated == set(small.sparql(EVERYTHING).terms)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [small.path / "derived", *small.path.glob("derived/**/*")])


def test_an_erasure_during_a_build_leaves_nothing(small, monkeypatch):
    eraser, original = threading.Thread(target=Workspace(small.path).erase, args=("cv", "ann")), stores._digests

    def digests_with_an_erasure_waiting(snapshot):
        if eraser.ident is None:
            eraser.start()
            time.sleep(0.3)
        return original(snapshot)

    monkeypatch.setattr(stores, "_digests", digests_with_an_erasure_waiting)
    small.sparql("ASK {}", personal=True)
    eraser.join()
    for folder in small.path.glob("derived/graph/*"):
        assert not stores.Store.read_only(str(folder)).query("ASK { ?s ?p 'ann' }")
    assert not small.sparql("ASK { ?s ?p 'ann' }", personal=True)


def test_a_damaged_store_is_reported(small):
    small.sparql("ASK {}")
    for manifest in small.path.glob("derived/graph/*/MANIFEST*"):
        manifest.unlink()
    with pytest.raises(HrmatchError, match=r"Delete .*derived"):
        small.sparql("ASK {}")
    small.add("cvs", {"id": "bo", "skills": ["SQL"]})
    with pytest.raises(HrmatchError, match=r"Delete .*derived"):
        small.sparql("ASK {}")


def test_graph_libraries_load_on_first_use():
    heavy = "{'rdflib', 'pyoxigraph', 'networkx', 'matplotlib', 'owlready2'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, hrmatch.workspace; assert not {heavy} & set(sys.modules)"], check=True
    )
