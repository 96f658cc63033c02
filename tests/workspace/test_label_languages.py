"""ESCO's other languages and multilingual SKOS: finding concepts by their labels, and showing those."""

import io
import zipfile

import pytest
from agency import files_holding, serving, write

from hrmatch import InputError, Workspace
from hrmatch.taxonomy.esco_languages import joined
from hrmatch.taxonomy.translations import genders
from hrmatch.workspace.generations import sources_of

ESCO = "http://data.europa.eu/esco/"
BAKER = f"{ESCO}occupation/1aadb308-432a-4d01-b54b-b4f7f76dd419"
HEADER = "conceptUri,preferredLabel,altLabels,description\n"
GERMAN = {
    "skills_de.csv": f'{HEADER}{ESCO}skill/2,Harfen stimmen,"Harfenstimmung\nHarfe einstimmen",\n{ESCO}skill/9,Neu,,\n',
    "occupations_de.csv": f"{HEADER}{BAKER},Bäcker/Bäckerin,,\n{ESCO}occupation/7,Glöckner/Glöcknerin,,\n",
    "broaderRelationsSkillPillar_de.csv": f"conceptUri,broaderUri\n{ESCO}skill/2,{ESCO}skill/9\n",
}
ENGLISH = {
    "skills_en.csv": f"{HEADER}{ESCO}skill/2,tune harps,,\n",
    "occupations_en.csv": f"{HEADER}{BAKER},baker,,\n{ESCO}occupation/7,bell ringer,,\n",
    "broaderRelationsSkillPillar_en.csv": "conceptUri,broaderUri\n",
}
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:example:kites> skos:prefLabel "kite repair"@en, "إصلاح الطائرات الورقية"@ar, "Drachenbau"@de-AT ;
    skos:altLabel "Drachenpflege"@de ."""


def archive(tables):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, text in tables.items():
            packed.writestr(name, text)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    own = tmp_path_factory.mktemp("labels")
    for name, tables in (("de.zip", GERMAN), ("en.zip", ENGLISH)):
        (own / name).write_bytes(archive(tables))
    write(own / "kites.ttl", SKOS)
    write(own / "skills_it.csv", "label,label_de\nZorvex,Zorvex-Kasse\n")
    return own


@pytest.fixture(scope="module")
def agency(folder):
    """German comes first, and English later."""
    with Workspace(folder / "agency", encoder="none") as own:
        alone = own.kb_add(folder / "de.zip")
        assert "English ESCO" in alone.warnings[0]
        assert own.kb_path("Harfen stimmen", "Neu").path == ("Harfen stimmen", "Neu")
        own.add("cvs", {"id": "a", "skills": ["Harfen stimmen", "Zorvex"], "occupations": ["Glöcknerin"]})
        own.kb_add(folder / "en.zip", folder / "kites.ttl", folder / "skills_it.csv")
        yield own


def test_beside_english_another_language_brings_only_names(agency):
    found = agency.kb_show()
    assert found.warnings[-1] == "ESCO (de): 1 concepts of another release than the English are left out."
    assert len(found.notices) == 1
    assert "Neu" not in [concept.label for concept in agency.kb_search("Neu")]


@pytest.mark.parametrize(
    ("text", "label"),
    [("Glocknerin", "bell ringer"), ("Harfenstimmung", "tune harps"), ("اصلاح الطائرات الورقيه", "kite repair")],
)
def test_search_finds_a_name_in_any_language(agency, text, label):
    assert agency.kb_search(text, k=1)[0].label == label


def test_a_line_links_by_its_own_languages_labels(agency):
    (line,) = agency.link("skills", "Ich kann Harfen stimmen", k=1, written_in="de")
    assert line.concepts[0].label == "tune harps" and line.concepts[0].score > 0.4
    with pytest.raises(InputError, match="esco:pl"):
        agency.link("skills", "strojenie harf", written_in="pl")


def test_labels_follow_the_language_and_scores_and_files_do_not(agency, run):
    with Workspace(agency.path, language="de-CH") as german:
        german.add("jobs", {"id": "j", "skills": ["tune harps", "kite repair", "Zorvex", "Kubernetes"]})
        shown, plain = (own.explain(job="j", cv="a") for own in (german, agency))
    assert {edit.need for edit in shown.alignment} >= {"Harfen stimmen", "Drachenbau", "Zorvex-Kasse", "Kubernetes"}
    assert {edit.need for edit in plain.alignment} >= {"tune harps", "kite repair", "Zorvex", "Kubernetes"}
    assert (shown.score, shown.criteria) == (plain.score, plain.criteria)
    assert not [file for file in files_holding(agency.path, "Drachenbau") if "taxonomies" not in str(file)]
    assert "Glöckner/Glöcknerin" in run(agency, "show", "cv", "a", "--language", "de").stdout
    assert "bell ringer" in run(agency, "show", "cv", "a", "--language", "fi").stdout
    assert "no language" in run(agency, "kb", "show", "--language", "Deutsh", status=1).stderr


def test_a_language_is_downloaded_by_its_code(tmp_path, monkeypatch):
    monkeypatch.setenv("HRMATCH_CACHE", str(tmp_path))
    with serving(archive(GERMAN)) as (address, asked):
        monkeypatch.setenv("HRMATCH_ESCO_URL", f"{address}/")
        assert [source.name for source in joined(sources_of(["esco:de"]))] == ["ESCO (de)"]
    assert asked == ["/ESCO%20dataset%20-%20v1.2.0%20-%20classification%20-%20de%20-%20csv.zip"]


def test_a_table_without_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="preferredLabel"):
        sources_of([write(tmp_path / "skills_fr.csv", f"conceptUri,name\n{ESCO}skill/2,accorder\n")])


@pytest.mark.parametrize(
    ("title", "forms"),
    [
        ("خباز / خبازة", ["خباز", "خبازة"]),
        ("Maler/-in", ["Maler", "Malerin"]),
        ("Leiter Ein/Verkauf/Leiterin Ein/Verkauf", ["Leiter Ein/Verkauf", "Leiterin Ein/Verkauf"]),
        ("Techniker Heizung/Klima", ["Techniker Heizung/Klima"]),
    ],
)
def test_a_title_is_split_into_its_genders(title, forms):
    assert genders(title) == forms
