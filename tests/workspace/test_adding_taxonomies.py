import csv
import io
import re
import shutil
import zipfile
from collections import Counter

import pytest
from agency import items, scores, serving, write

from hrmatch import InputError, Workspace
from hrmatch.encoding.encoder import NoEncoder
from hrmatch.resources import shipped
from hrmatch.taxonomy.compiler import compile_taxonomy
from hrmatch.workspace.generations import sources_of

ESCO = "http://data.europa.eu/esco/"
PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <urn:example:> .
"""
SKOS = """:tills skos:prefLabel "till systems"@en, "Kassen"@de ; skos:narrower :zorvex .
:zorvex skos:prefLabel "Zorvex"@en ; skos:altLabel "ZVX till"@en ."""
SKOS_XL = """:tills xl:prefLabel [ xl:literalForm "till systems"@en ] .
:zorvex xl:prefLabel :name ; xl:altLabel [ xl:literalForm "ZVX till"@en ] ; skos:broader :tills .
:name xl:literalForm "Zorvex"@en ."""
TABLE = 'Our skills\nLabel;Broader;Synonyms;Notes\ntill systems;;;\nZorvex;Till systems;"ZX9; ZVX till";ask Jo\n'
SOURCES = {"skos.ttl": PREFIXES + SKOS, "xl.ttl": PREFIXES + SKOS_XL, "ours.csv": TABLE}


def concepts(workspace):
    with workspace.store.reading() as snapshot:
        return snapshot.taxonomy.concepts


def repeated(found):
    """Core concepts that stand beside a concept of their facet with the same label, or beside their exact match."""
    own = {(concept.facet, concept.uri) for concept in found}
    labels = Counter((c.facet, c.label.casefold()) for c in found if not c.group)
    return [
        c.label
        for c in found
        if c.uri.startswith("urn:hrmatch:core:")
        and (labels[c.facet, c.label.casefold()] > 1 or any((c.facet, uri) in own for uri in c.same_as))
    ]


def small_esco():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        rows = f'{ESCO}skill/1,Java,"Java SE\nJava EE",\n{ESCO}skill/2,tune harps,,Tunes harps.\n'
        archive.writestr("skills_en.csv", f"conceptUri,preferredLabel,altLabels,description\n{rows}")
        archive.writestr("broaderRelationsSkillPillar_en.csv", "conceptUri,broaderUri\n")
    return buffer.getvalue()


def test_the_core_is_large_enough_for_an_agency_and_has_no_loose_link(taxonomy):
    assert sum(concept.facet == "skills" for concept in taxonomy.concepts) >= 1500
    assert taxonomy.summary.warnings == []
    assert repeated(taxonomy.concepts) == []


def test_the_core_has_an_occupation_in_every_isco_minor_group(taxonomy):
    found = taxonomy.concepts
    groups = [n for n, c in enumerate(found) if c.facet == "occupations" and c.group and len(c.code) == 3]
    assert len(groups) == 130
    assert [found[n].code for n in groups if all(found[below].group for below in taxonomy.subtree(n))] == []


def test_the_core_defines_no_label_twice():
    labels = Counter()
    for path in shipped("kb", "vocabulary").glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            kind = re.split(r"\W", path.name)[0]
            labels.update((kind, row.get("facet"), row["label"].casefold()) for row in csv.DictReader(file))
    assert [label for label, count in labels.items() if count > 1] == []


@pytest.mark.parametrize("name", SOURCES)
def test_each_form_of_taxonomy_gives_labels_synonyms_and_links(tmp_path, name):
    (source,) = sources_of([write(tmp_path / name, SOURCES[name])])
    tills, zorvex = source.concepts
    assert (tills.label, zorvex.label, zorvex.broader) == ("till systems", "Zorvex", (tills.uri,))
    assert "ZVX till" in zorvex.synonyms


def test_added_taxonomies_merge_and_link_what_was_stored(plain, tmp_path):
    plain.add("jobs", {"id": "job", "skills": ["till systems"]})
    plain.add("cvs", {"id": "a", "skills": ["welding"]}, {"id": "b", "skills": ["ZVX till"]})
    assert not items(plain, "cv", "b")["ZVX till"].linked
    before = plain.kb_show().concepts["skills"]
    found = plain.kb_add(*(write(tmp_path / name, content) for name, content in SOURCES.items()))
    assert found.concepts["skills"] == before + 2 and found.sources.keys() == {"core", *SOURCES}
    assert list(items(plain, "cv", "b")) == ["Zorvex"]
    assert plain.kb_path("Zorvex", "till systems").path == ("Zorvex", "till systems")
    assert scores(plain)[0][0] == "b"
    assert len(list((plain.path / "taxonomies").iterdir())) == 1


def test_a_table_extends_a_core_concept_and_its_next_edition_replaces_it(plain, tmp_path):
    table = write(tmp_path / "ours.csv", "label,synonyms,broader\nJava,Oakspeak,\nZorvex,,no such thing\n")
    first = plain.kb_add(table)
    assert "'Zorvex' to skills:no_such_thing" in first.warnings[0]
    assert plain.kb_search("Oakspeak", k=1)[0].label == "Java"
    assert repeated(concepts(plain)) == []
    assert plain.kb_add(table) == first
    second = plain.kb_add(write(table, "label,synonyms,broader\ncrumb testing,crumb checks,baking\n"))
    assert second.warnings == ("ours.csv replaces the source of that name.",)
    assert second.concepts == first.concepts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ours.csv", "label,broader\na,b\nb,a\n", "cycle"),
        ("ours.csv", "label,synonym\na,b\n", "Head it 'synonyms'"),
        ("ours.csv", "label,parent\na,b\n", "Head it 'broader'"),
        ("ours.csv", "label,facet\na,hobbies\n", "row 2"),
        ("ours.csv", "name\na\n", "ours.csv"),
        ("ours.ttl", "<urn:a> is broken", "not valid RDF"),
        ("esco.zip", "not an archive", "damaged"),
        ("skills_en.csv", "conceptUri\n", "relations"),
    ],
)
def test_a_bad_source_is_named_and_changes_nothing(staffed, tmp_path, name, content, message):
    before = staffed.kb_show(), scores(staffed)
    with pytest.raises(InputError, match=message):
        staffed.kb_add(write(tmp_path / name, content))
    assert (staffed.kb_show(), scores(staffed)) == before


def test_two_sources_of_one_name_are_refused(plain, tmp_path):
    tables = [write(tmp_path / name / "ours.csv", f"label\n{name}\n") for name in ("a", "b")]
    with pytest.raises(InputError, match="Rename one"):
        plain.kb_add(*tables)


def test_esco_is_downloaded_once_and_a_failure_says_what_to_do(plain, tmp_path, monkeypatch, run):
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path / "cache"))
    for answer in ((b"", 404), (b"<html>Sign in</html>", 200)):
        with serving(*answer) as (address, _), pytest.raises(InputError, match="hrmatch kb add ARCHIVE"):
            monkeypatch.setenv("HRMATCH_ESCO_URL", f"{address}/")
            plain.kb_add("esco")
    with serving(small_esco()) as (address, asked):
        monkeypatch.setenv("HRMATCH_ESCO_URL", f"{address}/")
        plain.kb_add("esco")
        assert "European Commission" in run(plain, "kb", "add", "esco").stdout
    assert asked == ["/ESCO%20dataset%20-%20v1.2.0%20-%20classification%20-%20en%20-%20csv.zip"]
    assert plain.kb_search("tune harps", k=1)[0].uri == f"{ESCO}skill/2"


def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch):
    compiled = compile_taxonomy([], NoEncoder())
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path))
    (shutil.copytree(compiled.folder, tmp_path / "taxonomies" / compiled.version) / "names.npy").unlink()
    assert compile_taxonomy([], NoEncoder()).find("Java") == compiled.find("Java")


@pytest.mark.parametrize(("release", "skills"), [("esco-1.1.1", 13_000), ("esco-1.2.0-partial", 2000)])
def test_the_core_overlays_esco_and_a_second_workspace_reuses_the_work(
    plain, shared_data, tmp_path, monkeypatch, release, skills
):
    plain.add("cvs", {"id": "c", "occupations": ["baker"], "skills": ["Docker"], "education": [f"{ESCO}isced-f/011"]})
    (field,) = (item for item in plain.show("cv", "c").items if item.facet == "education")
    plain.correct("cv", "c", add="baker", months=9)
    found = plain.kb_add(shared_data / "taxonomies" / release)
    assert found.concepts["skills"] > skills and found.concepts["occupations"] > 3000
    assert "European Commission" in found.notices[0]
    assert repeated(concepts(plain)) == []
    held = items(plain, "cv", "c")
    assert held["baker"].concept.startswith(ESCO) and held["baker"].months == 9 and held["Docker"].linked
    assert field in plain.show("cv", "c").items
    monkeypatch.delattr("hrmatch.taxonomy.compiler._compile")
    with Workspace(tmp_path / "second", encoder="none") as second:
        assert second.kb_add(shared_data / "taxonomies" / release) == found
