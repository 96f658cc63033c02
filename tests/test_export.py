"""The export: its formats, what it leaves out, its ontology, and the way back in."""

import io
import shutil

import networkx as nx
import pyoxigraph
import pytest
import rdflib
from msgspec.structs import replace

from hrmatch import InputError, Workspace, match
from hrmatch.profiles import KINDS
from hrmatch.rdf.vocabulary import PREFIXES, ontology_names
from hrmatch.resources import shipped

CV_TEXT = """Ines Holtmann
ines.holtmann@example.org, +44 113 496 0123

Experience
Warehouse supervisor, Zorvex Depot, 2018 - present
Led order picking and stock control with Excel on the night shift.

Languages
German B2
"""
JOB_TEXT = "Warehouse lead\nYou need two years of stock control. French or Spanish is welcome. Excel is essential."


@pytest.fixture(scope="module")
def agency(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("export") / "agency") as own:
        full = {
            "id": "a/b é",
            "name": "Bo Quarle",
            "title": "Bo Quarle, baker",
            "skills": ["React", "Zorvex tills", {"concept": "SQL", "months": 0, "last_used": "2019-05-01"}],
            "licences": [{"concept": "forklift certificate", "expires": "2021-01-31"}],
            "education": ["BSc in Physics"],
            "wishes": ["baker", "cook"],
            "place": {"name": "Leeds", "lat": 0, "lon": -1.549},
            "radius_km": 30,
            "pay": {"min": 12.5, "currency": "GBP", "period": "hour"},
            "hours": ["full-time", "part-time"],
            "right_to_work": ["GB"],
        }
        own.add("cvs", {"id": "c1", "text": CV_TEXT}, full, as_of="2024-02-29")
        own.correct("cv", "c1", add=["welding"])
        degrees = [{"level": "bachelor"}, {"level": "master", "priority": "preferred"}]
        job = {"id": "j2", "skills": [{"any_of": ["SQL", "Java"], "weight": 2}], "education": degrees, "openings": 3}
        own.add(
            "jobs", {"id": "j1", "text": JOB_TEXT}, job | {"licences": [{"concept": "first aid", "mandatory": True}]}
        )
        own.add("courses", {"id": "t", "price": 0, "seats": 4, "skills": ["SQL"], "prerequisites": ["English A2"]})
        yield own


def written(workspace, **options):
    output = io.BytesIO()
    workspace.export(output, **options)
    return output.getvalue()


def profiles(workspace):
    """With the lists that RDF holds as sets in one order."""
    with workspace.store.reading() as snapshot:
        return {
            (kind, own.id): replace(
                own,
                wishes=frozenset(own.wishes),
                warnings=frozenset(own.warnings),
                terms=replace(own.terms, hours=frozenset(own.terms.hours)),
            )
            for kind in KINDS
            for own in snapshot.profiles(kind)
        }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_format_holds_the_same_graph(agency):
    options = {"only": "cvs,jobs,courses", "best": 1, "personal": True}
    expected = set(agency.rdflib_graph(**options))
    for format, theirs in (("turtle", "turtle"), ("ntriples", "nt"), ("jsonld", "json-ld")):
        assert set(rdflib.Graph().parse(data=written(agency, format=format, **options), format=theirs)) == expected


def test_queries_see_the_exported_graph(agency):
    exported = pyoxigraph.Store()
    exported.load(written(agency, best=1), pyoxigraph.RdfFormat.TURTLE)
    answer = agency.sparql("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", best=1)
    assert list(answer) == [{"n": len(exported)}]


def test_personal_details_are_left_out_unless_asked_for(agency):
    plain, personal = (written(agency, only="cvs,jobs", best=2, personal=own).decode() for own in (False, True))
    for detail in ("Holtmann", "Quarle", "example.org", "496 0123", "night shift", "is essential"):
        assert detail in personal
        assert detail not in plain


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".jsonld"])
def test_profiles_import_again_unchanged(agency, workspace, tmp_path, run, suffix):
    path = tmp_path / f"agency{suffix}"
    run(agency, "export", "-o", path, "--personal", "--only", "cvs,jobs,courses")
    assert path.stat().st_mode & 0o077 == 0
    for kind in KINDS:
        assert not workspace.add(kind, path).failed
    assert profiles(workspace) == profiles(agency)
    assert workspace.top(job="j1") == agency.top(job="j1")
    assert workspace.add("cvs", path).unchanged == 2


@pytest.mark.parametrize("personal", [True, False])
def test_match_scores_an_export_as_an_import_of_it_does(agency, workspace, tmp_path, personal):
    with Workspace(shutil.copytree(agency.path, tmp_path / "one")) as own:
        own.erase("job", "j2")
        own.correct("job", "j1", remove="Microsoft Excel")
        own.export(path := tmp_path / "agency.ttl", only="cvs,jobs", personal=personal)
        for kind in ("cvs", "jobs"):
            workspace.add(kind, path)
        assert match(path, path).results == (own if personal else workspace).top(job="j1").results


def test_a_category_survives_the_export(workspace, tmp_path):
    workspace.add("jobs", {"id": "j", "skills": ["SQL"], "category": "Data"})
    workspace.export(tmp_path / "one.ttl", only="jobs")
    with Workspace(tmp_path / "copy") as copy:
        copy.add("jobs", tmp_path / "one.ttl")
        with copy.store.reading() as snapshot:
            assert snapshot.profile("job", "j").category == snapshot.stored("job", "j").record.category == "Data"


def test_a_plain_export_keeps_the_concepts_and_never_overwrites_its_source(agency, workspace, tmp_path):
    path = tmp_path / "agency.ttl"
    agency.export(path)
    for kind in KINDS:
        assert agency.add(kind, path).unchanged == workspace.add(kind, path).added > 0
    assert written(workspace, only="cvs,jobs,courses") == written(agency, only="cvs,jobs,courses")
    for job in ("j1", "j2"):
        ours, theirs = (own.top(job=job, costs="concepts") for own in (workspace, agency))
        assert [(match.cv, match.score) for match in ours] == [(match.cv, match.score) for match in theirs]
    before = {item.concept for item in workspace.show("cv", "c1").items}
    workspace.correct("cv", "c1", terms={"remote": True})
    assert {item.concept for item in workspace.show("cv", "c1").items} == before
    assert "Rebuilt from an RDF export" in workspace.show("cv", "c1").warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("hr:level 4", "hr:level 40", "has a level that"),
        ("hr:facet hr:languages", "hr:facet hr:charms", "does not follow the ontology"),
        ('hr:id "c1"', 'hr:id "c1", "c2"', "2 values"),
        ("core:languages:german", "core:languages:elvish", "kb add"),
        ("hr:CV", "hr:Person", "holds no hr:CV"),
        ("hr:item ", "hr:item } ", "not valid RDF"),
    ],
)
def test_a_damaged_export_is_reported(agency, tmp_path, old, new, reason):
    text = written(agency, only="cvs").decode()
    assert old in text
    (tmp_path / "damaged.ttl").write_text(text.replace(old, new), encoding="utf-8")
    added = agency.add("cvs", tmp_path / "damaged.ttl")
    assert reason in added.failed[0].reason
    assert added.added == added.updated == 0


def test_the_taxonomy_as_graphml(agency, taxonomy, tmp_path):
    agency.export(tmp_path / "taxonomy.graphml")
    graph = nx.read_graphml(tmp_path / "taxonomy.graphml")
    assert dict(graph.nodes(data="label")) == dict(zip(taxonomy.uris, taxonomy.labels, strict=True))
    broader = {(a, b) for a, b, relation in graph.edges(data="relation") if relation == "broader"}
    assert broader == {(concept.uri, parent) for concept in taxonomy.concepts for parent in concept.broader}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.xyz", {}, "End the file's name"),
        ("a.ttl", {"only": "people"}, "no part of the graph"),
        ("a.graphml", {"best": 1}, "only the taxonomy"),
        ("missing/a.ttl", {}, "cannot be written"),
    ],
)
def test_mistakes_leave_no_file(agency, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        agency.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_ontology_defines_every_name_in_use(agency):
    quads = pyoxigraph.parse(written(agency, best=2, personal=True), pyoxigraph.RdfFormat.TURTLE)
    iris = {term.value for quad in quads for term in quad.triple if isinstance(term, pyoxigraph.NamedNode)}
    assert {iri.removeprefix(PREFIXES["hr"]) for iri in iris if iri.startswith(PREFIXES["hr"])} <= ontology_names()


@pytest.mark.skipif(not shutil.which("java"), reason="the reasoner needs Java")
def test_a_reasoner_finds_the_ontology_consistent_with_an_export(agency):
    owlready2 = pytest.importorskip("owlready2")

    def reason(data):
        turtle = shipped("ontologies", "hrmatch.ttl").read_bytes() + data
        triples = pyoxigraph.serialize(
            pyoxigraph.parse(turtle, pyoxigraph.RdfFormat.TURTLE), format=pyoxigraph.RdfFormat.N_TRIPLES
        )
        world = owlready2.World()
        world.get_ontology("urn:hrmatch:ontology#").load(fileobj=io.BytesIO(triples), format="ntriples")
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        return list(world.inconsistent_classes())

    assert reason(written(agency, only="cvs,jobs,courses", best=1, personal=True)) in ([], [owlready2.Nothing])
    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason(b"<urn:x:a> a hr:CV ; hr:requirement <urn:x:b> .")
