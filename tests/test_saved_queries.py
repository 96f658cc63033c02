"""Each saved query on the demo, against plain Python over the profiles, and against rdflib over the export."""

import datetime
import re
from collections import Counter, defaultdict
from functools import cache

import pytest
import rdflib

from hrmatch.rdf.parameters import parameter_terms
from hrmatch.rdf.saved import find_query, saved_queries
from hrmatch.rdf.vocabulary import PREFIXES

PARAMETERS = {
    "candidates-with": {"job": "order-picker", "concept": "forklift certificate"},
    "courses-for-vacancy": {"job": "reach-truck-driver"},
    "expiring-licences": {"before": "2040-01-01"},
    "near-a-concept": {"concept": "Java", "within": 2},
    "one-skill-short": {"job": "order-picker"},
    "people-without-good-vacancy": {"threshold": 0.6},
    "skills-held-together": {"concept": "order picking"},
    "speakers": {"language": "Polish", "level": 3},
    "vacancies-asking-for": {"concept": "forklift certificate"},
    "vacancies-without-good-candidate": {"threshold": 0.8},
    "who-has": {"concept": "driving licence"},
}
NAMES = [query.name for query in saved_queries()]


class Agency:
    """A method for each query, which gives its rows."""

    def __init__(self, workspace):
        self.workspace = workspace
        with workspace.store.reading() as snapshot:
            self.taxonomy = snapshot.taxonomy
            self.cvs, self.jobs, self.courses = (
                {own.id: own for own in snapshot.profiles(kind)} for kind in ("cv", "job", "course")
            )
        self.concepts = {concept.uri: concept for concept in self.taxonomy.concepts}
        self.held = [(id, item) for id, cv in self.cvs.items() for item in cv.items]
        self.needs = [(job, need) for job in self.jobs.values() for need in job.requirements]
        self.holders = Counter(item.concept for _, item in self.held)
        self.above = cache(self._above)
        self.rankings = {job: workspace.top(job=job, k=len(self.cvs), exact=True).results for job in self.jobs}
        pairs = sorted((m for own in self.rankings.values() for m in own), key=lambda m: (-m.score, m.job))
        self.first_choices = {match.cv: match for match in reversed(pairs)}

    def _above(self, uri):
        own = self.concepts.get(uri)
        links = (*own.broader, *(own.implies if own.facet == "licences" else ())) if own else ()
        return {uri}.union(*map(self.above, links))

    def uri(self, name):
        return self.taxonomy.uris[self.taxonomy.require(name)]

    def meeting(self, *concepts):
        return [(id, item) for id, item in self.held if self.above(item.concept) & set(concepts)]

    def skills(self, counts):
        return [(uri, self.concepts[uri].label, n) for uri, n in counts.items() if self._facet(uri) == "skills"]

    def _facet(self, uri):
        return self.concepts[uri].facet if uri in self.concepts else None

    def shortages_by_isco_group(self):
        for group in (own for own in self.concepts.values() if own.group and len(own.code) == 2):
            jobs = [job for job in self.jobs.values() if group.uri in self.above(job.occupation)]
            openings, people = sum(job.terms.openings for job in jobs), len(dict(self.meeting(group.uri)))
            if jobs:
                yield group.code, group.label, openings, people, openings - people

    def one_skill_short(self, job):
        needs = [n for n in self.jobs[job].requirements if n.facet == "skills" and n.priority == "required"]
        holders = [(need.label, dict(self.meeting(*need.concepts))) for need in needs]
        missing = {id: [label for label, own in holders if id not in own] for id in self.cvs}
        return [(id, own[0]) for id, own in missing.items() if len(own) == 1]

    def who_has(self, concept):
        return [(id, own.label, None, own.months, own.expires) for id, own in self.meeting(self.uri(concept))]

    def vacancies_asking_for(self, concept):
        return [
            (job.id, job.title, need.label, PREFIXES["hr"] + need.priority, job.terms.openings)
            for job, need in self.needs
            if any(self.uri(concept) in self.above(own) for own in need.concepts)
        ]

    def unmet_language_needs(self):
        for job, need in ((job, need) for job, need in self.needs if need.facet == "languages"):
            level = need.steps[0].level
            people = {id for id, item in self.meeting(*need.concepts) if (item.level or 0) >= (level or 0)}
            if len(people) < job.terms.openings:
                yield job.id, need.label, level and CEFR[level], job.terms.openings, len(people)

    def speakers(self, language, level):
        for id, item in self.held:
            if item.concept == self.uri(language) and (item.level or 0) >= level:
                yield id, CEFR[item.level], getattr(self.cvs[id].terms.place, "name", None)

    def skills_in_demand(self):
        asking = defaultdict(dict)
        for job, need in self.needs:
            for uri in need.concepts:
                asking[uri][job.id] = job.terms.openings
        return [(label, len(own), sum(own.values()), self.holders[uri]) for uri, label, own in self.skills(asking)]

    def requirements_nobody_meets(self):
        return [
            (job.id, PREFIXES["hr"] + need.facet, need.label)
            for job, need in self.needs
            if need.priority == "required" and not self.meeting(*need.concepts)
        ]

    def skills_nobody_asks_for(self):
        asked = {uri for _, need in self.needs for uri in need.concepts}
        return [(label, n) for uri, label, n in self.skills(self.holders) if n >= 5 and not self.above(uri) & asked]

    def skills_held_together(self, concept):
        people = {id for id, item in self.held if item.concept == self.uri(concept)}
        counts = Counter(item.concept for id, item in self.held if id in people)
        return [(label, count) for uri, label, count in self.skills(counts) if uri != self.uri(concept)]

    def expiring_licences(self, before):
        day = datetime.date.fromisoformat(before)
        return [(id, i.label, i.expires) for id, i in self.held if i.facet == "licences" and (i.expires or day) < day]

    def courses_for_vacancy(self, job):
        return [
            (need.label, own.id, own.title, own.course.price, own.course.per)
            for need in self.jobs[job].requirements
            for own in self.courses.values()
            if any(self.above(item.concept) & set(need.concepts) for item in own.items)
        ]

    def wishes_without_vacancies(self):
        offered = set().union(*(self.above(job.occupation) for job in self.jobs.values()))
        wishes = Counter(wish for cv in self.cvs.values() for wish in set(cv.wishes) if wish in self.concepts)
        return [(self.concepts[uri].label, count) for uri, count in wishes.items() if uri not in offered]

    def people_by_occupation(self):
        months = defaultdict(list)
        for _, item in self.held:
            if self._facet(item.concept) == "occupations":
                months[item.concept].append(item.months or 0)
        return [(self.concepts[uri].label, len(own), max(own)) for uri, own in months.items()]

    def unlinked_phrases(self):
        items = [item for own in (*self.cvs.values(), *self.courses.values()) for item in own.items]
        named = [(item.concept, item.label) for item in items]
        named += [pair for _, need in self.needs for pair in zip(need.concepts, need.labels, strict=True)]
        labels = defaultdict(list)
        for uri, label in named:
            labels[uri].append(label)
        return [(min(own), len(own)) for uri, own in labels.items() if uri not in self.concepts]

    def vacancies_without_good_candidate(self, threshold):
        for job, ranking in self.rankings.items():
            if not ranking or ranking[0].score < threshold:
                yield job, self.jobs[job].title, *((ranking[0].cv, ranking[0].score) if ranking else (None, None))

    def people_without_good_vacancy(self, threshold):
        for id in self.cvs:
            if not (best := self.first_choices.get(id)) or best.score < threshold:
                yield id, best and best.job, best and best.score

    def mutual_first_choices(self):
        return [(m.job, m.cv, m.score) for m in self.first_choices.values() if self.rankings[m.job][0].cv == m.cv]

    def gaps_to_first_choice(self):
        alignments = (self.workspace.explain(job=m.job, cv=m.cv).alignment for m in self.first_choices.values())
        lacking = (
            {edit.need for edit in own if (edit.op, edit.priority) == ("insert", "required")} for own in alignments
        )
        return Counter(label for own in lacking for label in own).items()

    def candidates_with(self, job, concept):
        for match in self.rankings[job]:
            if match.cv in dict(self.meeting(self.uri(concept))):
                criteria = self.workspace.explain(job=job, cv=match.cv).criteria
                yield match.cv, match.score, next(own.mismatch for own in criteria if own.name == "skills")

    def near_a_concept(self, concept, within):
        having, skills = dict(self.meeting(self.uri(concept))), self.skills(self.holders)
        lengths = {uri: self.workspace.kb_path(uri, concept).length for uri, _, _ in skills}
        near = {uri: length for uri, length in lengths.items() if length is not None and length <= within}
        return [(id, i.label, near[i.concept]) for id, i in self.held if i.concept in near and id not in having]


CEFR = dict(enumerate(("A1", "A2", "B1", "B2", "C1", "C2"), 1))


@pytest.fixture(scope="module")
def agency(demo):
    return Agency(demo)


@pytest.fixture(scope="module")
def exported(demo, tmp_path_factory):
    """Without the predicates that no saved query names, which would only take time to load."""
    path = tmp_path_factory.mktemp("export") / "agency.nt"
    demo.export(path, best=1)
    texts = " ".join(query.text for query in saved_queries())
    used = {"type", *re.findall(r":(\w+)", texts)}
    with path.open(encoding="utf-8") as file:
        lines = [line for line in file if line.split(" ", 2)[1].rpartition("#")[2][:-1] in used]
    return rdflib.Graph().parse(data="".join(lines), format="nt")


def rows_of(demo, name):
    return [tuple(row.values()) for row in demo.sparql(name, PARAMETERS.get(name))]


@pytest.mark.parametrize("name", NAMES)
def test_the_answer_is_that_of_plain_python(demo, agency, name):
    expected = getattr(agency, name.replace("-", "_"))(**PARAMETERS.get(name, {}))
    rows = rows_of(demo, name)
    assert Counter(rows) == Counter(expected)
    assert rows or name in ("unlinked-phrases", "expiring-licences")


def test_the_queries_for_which_the_demo_may_have_no_rows(workspace):
    licences = [
        {"concept": "forklift certificate", "expires": "2024-02-28"},
        {"concept": "driving licence", "expires": "2024-02-29"},
    ]
    workspace.add("cvs", {"id": "c", "licences": licences, "skills": ["Zorvex tills"]})
    workspace.add("jobs", {"id": "j", "skills": [{"any_of": ["zorvex till", "Java"]}], "languages": ["Welsh B1"]})
    assert [(row["language"], row["people"]) for row in workspace.sparql("unmet-language-needs")] == [("Welsh", 0)]
    assert list(workspace.sparql("unlinked-phrases")) == [{"words": "Zorvex tills", "uses": 2}]
    assert [row["expires"].day for row in workspace.sparql("expiring-licences", as_of="2024-02-29")] == [28]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("candidates-with", "near-a-concept")])
def test_rdflib_gives_the_same_rows(demo, exported, today, name):
    query = find_query(name)
    with demo.store.reading() as snapshot:
        terms = parameter_terms(query, PARAMETERS.get(name, {}), snapshot, today)
    text = query.text
    for parameter, term in terms.items():
        text = text.replace(f"${parameter}", str(term))
    rows = [
        tuple(term if term is None else term.toPython() for term in row)
        for row in exported.query(text, initNs=PREFIXES)
    ]
    assert Counter(rows) == Counter(rows_of(demo, name))


def test_they_are_listed_without_a_workspace(run):
    listed = run(None, "sparql", "--list", parse=True)
    assert [own["name"] for own in listed] == NAMES
    assert len(listed) >= 15
    assert all(own["summary"].endswith(".") for own in listed)
    assert "[level=4]" in run(None, "sparql", "--list").stdout
    assert run(None, "sparql", "--list", "speakers").stdout == find_query("speakers").text
