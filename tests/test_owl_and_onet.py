"""OWL ontologies and O*NET as sources of the knowledge base."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hrmatch import InputError, Workspace
from hrmatch.documents import read_table
from hrmatch.taxonomy.concepts import Concept, Source
from hrmatch.taxonomy.overlay import overlay
from hrmatch.taxonomy.sources import read_sources

HEAD = """@prefix : <http://example.org/trade#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
TRADE = """
:Glasswork a owl:Class ; rdfs:label "glasswork"@en, "Glasarbeit"@de ; rdfs:subClassOf owl:Thing .
:LampWorking a owl:Class ; rdfs:subClassOf :Glasswork,
    [ a owl:Restriction ; owl:onProperty :uses ; owl:someValuesFrom :Torch ] .
:Fusing a owl:Class ; rdfs:label "glass fusing" ;
    rdfs:comment "Köln \\"style\\",\\nin a kiln." ; owl:equivalentClass :Warm .
:Warm a owl:Class ; rdfs:label "warm glass" ; rdfs:subClassOf :Glasswork .
:Slumping a owl:Class ; owl:equivalentClass [ owl:intersectionOf ( :Warm [ a owl:Restriction ] ) ] .
:Cold a owl:Class ; owl:equivalentClass [ owl:unionOf ( :Etching :Bevelling ) ] .
:Etching a owl:Class . :Bevelling a owl:Class . :Old a owl:Class ; owl:deprecated true .
:Occupation a owl:Class . :Gaffer a owl:Class ; rdfs:subClassOf :Occupation .
"""
OWL_XML = """<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://example.org/trade" ontologyIRI="http://example.org/trade">
  <Declaration><Class IRI="#Glasswork"/></Declaration>
  <Declaration><Class IRI="#LampWorking"/></Declaration>
  <SubClassOf><Class IRI="#LampWorking"/><Class IRI="#Glasswork"/></SubClassOf>
</Ontology>"""
NO_CORE = Source("core", ())


def read(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return read_sources([folder / name for name in files], read_table)


def hierarchy(concepts):
    labels = {concept.uri: concept.label for concept in concepts}
    return {concept.label: [labels[uri] for uri in concept.broader] for concept in concepts}


def test_axioms_and_labels_become_concepts_and_edges(tmp_path):
    concepts, warnings = overlay(NO_CORE, read(tmp_path, **{"trade.ttl": HEAD + TRADE}))
    assert not warnings
    assert hierarchy(concepts) == {
        "glasswork": [],
        "Lamp Working": ["glasswork"],
        "glass fusing": ["glasswork"],
        "Slumping": ["glass fusing"],
        "Cold": [],
        "Etching": ["Cold"],
        "Bevelling": ["Cold"],
        "Occupation": [],
        "Gaffer": ["Occupation"],
    }
    fusing = next(concept for concept in concepts if concept.label == "glass fusing")
    assert (fusing.synonyms, fusing.description) == (("warm glass",), 'Köln "style", in a kiln.')
    assert {concept.label for concept in concepts if concept.facet == "occupations"} == {"Occupation", "Gaffer"}


def test_owl_xml(tmp_path):
    (source,) = read(tmp_path, **{"trade.owl": OWL_XML})
    assert hierarchy(source.concepts) == {"Glasswork": [], "Lamp Working": ["Glasswork"]}
    with pytest.raises(InputError, match=r"cut\.owx is not valid OWL"):
        read(tmp_path, **{"cut.owx": OWL_XML[:-30]})


def test_an_added_ontology_is_matched_on(tmp_path, run):
    (tmp_path / "trade.ttl").write_text(
        HEAD + TRADE + ":Etching rdfs:subClassOf <http://example.org/art#Art> .", "utf-8"
    )
    with Workspace(tmp_path / "workspace", encoder="none") as own:
        own.add("cvs", {"id": "c", "skills": ["slumping"]})
        own.add("jobs", {"id": "j", "skills": ["warm glass"]})
        assert "'Etching' to http://example.org/art#Art" in run(own, "kb", "add", tmp_path / "trade.ttl").output
        assert own.explain(job="j", cv="c").alignment[0].path == ("Slumping", "glass fusing")


def test_imports_are_never_fetched(tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/more.owl"
        sources = read(
            tmp_path,
            **{
                "trade.ttl": f"{HEAD} <http://example.org/trade> a owl:Ontology ; owl:imports <{address}> . {TRADE}",
                "trade.owx": OWL_XML.replace("<Declaration>", f"<Import>{address}</Import><Declaration>", 1),
            },
        )
        server.shutdown()
    assert not requests
    assert all(f"imports are not fetched ({address})" in source.warnings[0] for source in sources)


@pytest.mark.parametrize(("label", "link"), [("rdfs:label", "rdfs:subClassOf"), ("skos:prefLabel", "skos:broader")])
def test_a_cycle_is_named(tmp_path, label, link):
    text = "".join(
        f':{a} {label} "{a}" ; {link} :{b} .' for a, b in (("ash", "birch"), ("birch", "elm"), ("elm", "ash"))
    )
    with pytest.raises(InputError, match="ash > birch > elm > ash"):
        overlay(NO_CORE, read(tmp_path, **{"trees.ttl": HEAD + text}))


def test_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "owlready2", None)
    with pytest.raises(InputError, match=r"hrmatch\[owl\]"):
        read(tmp_path, **{"trade.ttl": HEAD + TRADE})


ESCO = "http://data.europa.eu/esco/"
ONET = {
    "Alternate Titles.txt": "O*NET-SOC Code\tTitle\tAlternate Title\tShort Title\n"
    "00-0001.00\tKiln Tenders\tGlost Oven Minder (GOM)\tGOM\n00-0002.00\tClay Workers\tJigger Hand\tn/a\n",
    "Technology_Skills.csv": "O*NET-SOC Code,Title,Example,Commodity Code,Commodity Title\n"
    "00-0001.00,Kiln Tenders,Zorvex FireLog,1,Kiln software\n",
    "Tools Used.csv": "O*NET-SOC Code,Title,Example,Commodity Code,Commodity Title\n"
    "00-0002.00,Clay Workers,Kick wheels,2,Potters wheels\n",
}
CROSSWALK = f"""Mapping project name,Example,,,
O*NET Id,O*NET Title,ESCO or ISCO URI,ESCO or ISCO Title,Type of Match
00-0001.00,Kiln Tenders,{ESCO}occupation/kiln,kiln firer,exactMatch
00-0002.00,Clay Workers,{ESCO}occupation/thrower,pot thrower,broadMatch
00-0003.00,Throwers,{ESCO}isco/C7314,potters,exactISCO
"""


def test_the_crosswalk_joins_onet_to_esco(tmp_path):
    names = {"occupation/kiln": "kiln firer", "occupation/thrower": "pot thrower", "isco/C7314": "potters"}
    names |= {f"occupation/{number}": f"other {number}" for number in range(5)}
    esco = Source("ESCO", tuple(Concept(ESCO + uri, "occupations", label) for uri, label in names.items()))
    sources = [*read(tmp_path, **ONET), *read(tmp_path, **{"crosswalk_esco_onet.csv": CROSSWALK})]
    concepts, warnings = overlay(NO_CORE, [esco, *sources])
    by_label, above = {concept.label: concept for concept in concepts}, hierarchy(concepts)
    assert not warnings
    assert "Kiln Tenders" not in by_label
    assert by_label["kiln firer"].hints == ("GOM", "Glost Oven Minder")
    assert by_label["kiln firer"].may_use == (by_label["Zorvex FireLog"].uri,)
    assert by_label["Clay Workers"].hints == ("Jigger Hand",)
    assert by_label["Potters wheels"].hints == ("Kick wheels",)
    assert [above[own] for own in ("pot thrower", "Throwers")] == [["Clay Workers"], ["potters"]]
    assert above["Zorvex FireLog"] == ["Kiln software"]


def test_a_table_without_its_columns_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Tools Used\.csv: no header"):
        read(tmp_path, **{"Tools Used.csv": "a,b\n1,2\n"})


def test_the_published_onet(shared_data):
    folders = [shared_data / "taxonomies" / name for name in ("onet-29.2", "esco-onet-crosswalk")]
    sources = read_sources(folders, read_table)
    concepts, warnings = overlay(NO_CORE, sources)
    assert not warnings
    assert "CC BY 4.0" in sources[0].notice
    assert sum(concept.uri.startswith("urn:onet:occupation:") for concept in concepts) >= 1016
    assert sum(concept.uri.startswith("urn:onet:software:") for concept in concepts) > 8000
    assert "general practitioner" in hierarchy(concepts)["General Internal Medicine Physicians"]
