import datetime

import pytest
from agency import CODER, JOB, items, scores, write

from hrmatch import HrmatchError
from hrmatch.profiles import LADDERS

LINKED_TO_GERMAN = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:example:de> skos:prefLabel "German"@en ; <urn:hrmatch:ontology#facet> "languages" .
<urn:example:java> skos:prefLabel "Java"@en .
<urn:example:tills> skos:prefLabel "Zorvex tills"@en .
"""


@pytest.fixture
def coder(plain, tmp_path):
    plain.add("jobs", JOB)
    plain.add("cvs", write(tmp_path / "ada.txt", CODER))
    return plain


def test_a_correction_moves_the_score(coder):
    ((_, before),) = scores(coder)
    coder.correct("cv", "ada", add="German", level="B2")
    ((_, raised),) = scores(coder)
    coder.correct("cv", "ada", remove=["German", "Java"])
    assert scores(coder)[0][1] < before < raised


def test_corrections_survive_reimport_and_a_new_taxonomy(coder, tmp_path):
    coder.correct("cv", "ada", add=["German"], level="A2", months=7, remove=["Java"], terms={"hours": "part-time"})
    coder.correct("cv", "ada", add=["German"], level="C1", terms={"right_to_work": "Germany"})
    coder.correct("cv", "ada", add=["Zorvex tills"], facet="skills")
    assert coder.add("cvs", write(tmp_path / "ada.txt", f"{CODER}Python\n")).updated == 1
    coder.kb_add(write(tmp_path / "ours.ttl", LINKED_TO_GERMAN))
    found, terms = items(coder, "cv", "ada"), coder.show("cv", "ada").terms
    german = found["German"]
    assert (german.concept, german.level, german.months, german.origin) == ("urn:example:de", "C1", 7, "corrected")
    assert "Java" not in found and "Python" in found
    assert found["Zorvex tills"].concept == "urn:example:tills"
    assert (terms.hours, terms.right_to_work) == (("part-time",), ("DE",))


def test_an_empty_term_is_unknown_again(coder):
    coder.correct("job", "job", terms={"expires": "2031-05-01", "openings": "3"})
    assert coder.show("job", "job").terms.expires == datetime.date(2031, 5, 1)
    coder.correct("job", "job", terms={"expires": ""})
    terms = coder.show("job", "job").terms
    assert (terms.expires, terms.openings) == (None, 3)


def test_changing_a_requirement_keeps_its_alternatives_and_its_preferred_step(plain):
    either = {"any_of": ["French", "Spanish"]}
    steps = [either | {"level": "B1"}, either | {"level": "C1", "priority": "preferred"}]
    plain.add("jobs", {"id": "j", "languages": steps})
    plain.correct("job", "j", add="French", level="B2")
    (need,) = plain.show("job", "j").items
    assert (need.label, need.level, need.preferred_level) == ("French or Spanish", "B2", "C1")
    plain.correct("job", "j", remove="French")
    assert list(items(plain, "job", "j")) == ["Spanish"]


@pytest.mark.parametrize(("facet", "concept"), [("education", "physics"), ("skills", "Java"), ("languages", "German")])
def test_changing_one_detail_keeps_any_level(coder, facet, concept):
    for level in LADDERS[facet].values():
        coder.correct("cv", "ada", add=concept, facet=facet, level=level)
        coder.correct("cv", "ada", add=concept, facet=facet, months=5)
        (item,) = (item for item in coder.show("cv", "ada").items if item.origin == "corrected")
        assert (item.level, item.months) == (level, 5)


def test_changing_a_licence_keeps_its_expiry(coder):
    coder.correct("cv", "ada", add="driving licence", expires="2031-05-01")
    coder.correct("cv", "ada", add="driving licence", months=12)
    assert items(coder, "cv", "ada")["driving licence"].expires == datetime.date(2031, 5, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to correct"),
        ({"remove": "welding"}, "has no 'welding'"),
        ({"add": "Zorvex tills"}, "Zorvex tills"),
        ({"add": "German", "level": "Z9"}, "Z9"),
        ({"add": "Java", "priority": "preferred"}, "has no priority"),
        ({"add": "Java", "facet": "hobbies"}, "no facet"),
        ({"terms": {"colour": "red"}}, "no term"),
        ({"terms": {"hours": "whenever"}}, "whenever"),
        ({"terms": {"pay": "lots"}}, "lots"),
    ],
)
def test_a_correction_that_cannot_be_applied_changes_nothing(staffed, options, message):
    before = staffed.show("cv", "c00000")
    with pytest.raises(HrmatchError, match=message):
        staffed.correct("cv", "c00000", **options)
    assert staffed.show("cv", "c00000") == before
