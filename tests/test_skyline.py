"""Skylines against brute force: every pair is explained, and every two are compared."""

import csv
import datetime
import gzip
import io
import json
import random
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paretoset import paretoset

from hrmatch import InputError, NotFoundError, Workspace, load_costs
from hrmatch.profiles import FACETS, LADDERS, Item, Profile, Requirement, Step
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, Scorer
from hrmatch.search.skyline import layers_of, skyline_cvs, skyline_jobs
from hrmatch.store.snapshot import Segment

JOB = "warehouse-lead"
MODELS = {
    "plain": {},
    "penalties": {"deletion": {"skills": 0.3, "languages": 0.1, "occupations": 2.0}},
    "rewards": {"deletion": {"skills": -0.05, "licences": 0.2}},
    "hops": {"paths": {"metric": "hops"}},
}


def plain_layers(points, layers):
    """The layer of each key, by comparing every two points."""
    left, found = dict(points), {}
    for layer in range(1, layers + 1):
        distinct = set(left.values())
        beaten = {
            a for a in distinct if any(b != a and all(x <= y for x, y in zip(b, a, strict=True)) for b in distinct)
        }
        found |= {key: layer for key, point in left.items() if point not in beaten}
        left = {key: point for key, point in left.items() if point in beaten}
    return found


class Market:
    """Random profiles over a few neighbouring concepts, so that substitutes and ties are common."""

    def __init__(self, taxonomy, seed):
        self.random, self.jobs = random.Random(seed), {}
        self.concepts = {facet: [] for facet in FACETS}
        for facet in FACETS:
            own = [number for number, concept in enumerate(taxonomy.concepts) if concept.facet == facet]
            for start in self.random.sample(own, 3):
                parents = taxonomy.concepts[start].broader
                family = taxonomy.subtree(taxonomy.numbers[parents[0]] if parents else start)[:4]
                self.concepts[facet] += [taxonomy.uris[number] for number in family]

    def _draw(self):
        for facet in FACETS:
            own = sorted(set(self.concepts[facet]))
            for uri in self.random.sample(own, min(self.random.randint(0, 5 if facet == "skills" else 2), len(own))):
                yield facet, uri, self.random.choice([None, *LADDERS[facet]]), self.random.choice([None, None, 6, 40])

    def person(self, id):
        expires = [None, None, None, datetime.date(2020, 1, 1)]
        items = [
            Item(f, uri, uri, level, months, None, self.random.choice(expires))
            for f, uri, level, months in self._draw()
        ]
        return Profile(id, items=tuple(items))

    def job(self, id):
        needs = []
        for facet, uri, level, months in self._draw():
            options = tuple(dict.fromkeys([uri, *self.random.sample(self.concepts[facet], self.random.randint(0, 1))]))
            step = Step(self.random.choice(["required", "preferred"]), self.random.choice([1.0, 2.5]), level, months)
            needs.append(Requirement(facet, options, options, (step,)))
        self.jobs[id] = Profile(id, requirements=tuple(needs))
        return self.jobs[id]

    def profile(self, kind, id):
        return self.jobs[id]

    def segments(self, scorer, profiles):
        cut = self.random.randint(1, len(profiles) - 1)
        return [
            Segment("", scorer.pack(*own), np.array([self.random.random() < 0.9 for _ in own]))
            for own in (profiles[:cut], profiles[cut:])
        ]


@pytest.fixture(scope="module")
def scorers(taxonomy, today):
    return {name: Scorer(taxonomy, load_costs("concepts").changed(**own), today) for name, own in MODELS.items()}


cases = given(
    seed=st.integers(0, 10**6),
    model=st.sampled_from(sorted(MODELS)),
    by=st.lists(st.sampled_from(CONCEPT_CRITERIA), min_size=1, max_size=6, unique=True),
    layers=st.integers(1, 3),
)


def scored(offer, segments, by):
    points = {}
    for _, pool, live in segments:
        found = offer.score(pool, pool.rows, tuple(by)).mismatches
        points |= {pool.id(row): tuple(found[name][row] for name in by) for row in np.flatnonzero(live)}
    return points


@settings(max_examples=80)
@cases
def test_pruned_cvs_equal_brute_force(scorers, seed, model, by, layers):
    scorer = scorers[model]
    market = Market(scorer.taxonomy, seed)
    segments = market.segments(scorer, [market.person(f"c{number:03}") for number in range(80)])
    offer = scorer.offer(market.job("j"))
    points = scored(offer, segments, by)
    placed, _ = skyline_cvs(offer, segments, by, layers)
    assert {one.id: one.layer for one in placed} == plain_layers(points, layers)
    assert all(one.values == points[one.id] for one in placed)


def test_pools_of_many_blocks_equal_paretoset(scorers):
    market = Market(scorers["plain"].taxonomy, 7)
    segments = market.segments(scorers["plain"], [market.person(f"c{number:04}") for number in range(7000)])
    for number, scorer in enumerate([*scorers.values()] * 4):
        offer, by = scorer.offer(market.job(f"j{number}")), market.random.sample(CONCEPT_CRITERIA, 3)
        points = scored(offer, segments, by)
        front = paretoset(np.array([*points.values()]), sense=["min"] * 3, distinct=False, use_numba=False)
        assert {one.id for one in skyline_cvs(offer, segments, by, 1)[0]} == set(np.array([*points])[front])


@settings(max_examples=30)
@cases
def test_pruned_jobs_equal_brute_force(scorers, seed, model, by, layers):
    scorer = scorers[model]
    market = Market(scorer.taxonomy, seed)
    segments = market.segments(scorer, [market.job(f"j{number:02}") for number in range(25)])
    person = market.person("c")
    own = [Segment("", scorer.pack(person), np.ones(1, bool))]
    ids = [pool.id(row) for _, pool, live in segments for row in np.flatnonzero(live)]
    points = {id: scored(scorer.offer(market.jobs[id]), own, by)["c"] for id in ids}
    placed, _ = skyline_jobs(scorer, person, market, segments, by, layers)
    assert {one.id: one.layer for one in placed} == plain_layers(points, layers)


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), max_size=40), st.integers(1, 4))
def test_layers_keep_ties(points, layers):
    found = layers_of(np.array(points, float).reshape(-1, 3), layers)
    assert {place: layer for place, layer in enumerate(found) if layer} == plain_layers(enumerate(points), layers)


def explained(workspace, pairs, by):
    """Each eligible pair's point and score."""
    points, scores = {}, {}
    for job, cv in pairs:
        found = workspace.explain(job=job, cv=cv)
        if all(constraint.status != "fail" for constraint in found.constraints):
            values = {criterion.name: criterion.mismatch for criterion in found.criteria}
            for side in ("employer", "applicant"):
                values[side] = round(sum(own.penalty for own in found.criteria if own.side == side), 9)
            points[job, cv], scores[job, cv] = tuple(values[name] for name in by), found.score
    return points, scores


@pytest.mark.parametrize("by", [FACETS, ("skills", "role", "distance"), ("employer", "applicant")])
@pytest.mark.parametrize("side", ["job", "cv"])
def test_the_demo_agrees_with_explain(demo, side, by):
    people = [own.id for own in demo.list("cvs")][::4]
    pairs = [(JOB, cv) for cv in people] if side == "job" else [(own.id, people[3]) for own in demo.list("jobs")]
    found = demo.skyline(**({"job": JOB, "among": people} if side == "job" else {"cv": people[3]}), by=by, layers=2)
    points, scores = explained(demo, pairs, by)
    assert {(p.job, p.cv): p.layer for p in found} == plain_layers(points, 2)
    assert all(p.score == scores[p.job, p.cv] for p in found)
    assert [(p.layer, -p.score) for p in found] == sorted((p.layer, -p.score) for p in found)
    if side == "job":
        assert found.excluded == len(pairs) - len(points) > 0


def test_real_cvs_agree_with_paretoset(shared_data, tmp_path):
    with gzip.open(shared_data / "documents" / "cvs" / "livecareer.jsonl.gz", "rt", encoding="utf-8") as file:
        cvs = [{"id": cv["id"], "text": cv["text"]} for cv in map(json.loads, islice(file, 0, None, 120))]
    with (shared_data / "evaluation" / "applicants" / "jobs.jsonl").open(encoding="utf-8") as file:
        job = json.loads(next(file))
    with Workspace(tmp_path / "real", encoder="none") as real:
        real.add("cvs", cvs)
        real.add("jobs", job)
        pairs = [(job["id"], own.id) for own in real.list("cvs")]
        for by in (("skills", "occupations", "education"), ("skills", "lexical")):
            points, _ = explained(real, pairs, by)
            front = paretoset(np.array([*points.values()]), sense=["min"] * len(by), distinct=False, use_numba=False)
            expected = {cv for (_, cv), stands in zip(points, front, strict=True) if stands}
            assert {point.cv for point in real.skyline(job=job["id"], by=by)} == expected
        with pytest.raises(InputError, match="needs an encoder"):
            real.skyline(job=job["id"], by="role")


def test_ties_stay_and_each_result_says_where_it_leads(workspace, run):
    skills = ["Java", "SQL"]
    workspace.add("jobs", {"id": "j", "skills": skills, "languages": ["German"]})
    assert run(workspace, "skyline", "--job", "j").stdout == "No matches.\n"
    workspace.add(
        "cvs",
        [{"id": id, "skills": skills} for id in ("=twin", "twin")],
        {"id": "speaker", "skills": ["welding"], "languages": ["German"], "place": "Leeds"},
        {"id": "behind", "skills": ["Java"]},
    )
    found = run(workspace, "skyline", "--job", "j", "--by", "skills, Languages", "--layers", 9, parse=True)
    assert found["exact"]
    assert {own["cv"]: (own["layer"], own["best_in"]) for own in found["results"]} == {
        "=twin": (1, ["skills"]),
        "twin": (1, ["skills"]),
        "speaker": (1, ["languages"]),
        "behind": (2, ["skills", "languages"]),
    }
    rows = csv.DictReader(io.StringIO(run(workspace, "skyline", "--job", "j", "--format", "csv").stdout))
    assert {row["cv"] for row in rows} == {"'=twin", "twin", "speaker"}
    assert [point.cv for point in workspace.skyline(job="j", place="Leeds")] == ["speaker"]


def test_a_front_is_drawn(demo, run, tmp_path):
    run(demo, "skyline", "--job", JOB, "--by", "employer,applicant", "--layers", 2, "--plot", tmp_path / "front.svg")
    drawn = (tmp_path / "front.svg").read_text()
    assert all(point.cv in drawn for point in demo.skyline(job=JOB, by="employer,applicant").results[:1])
    assert "layer 2" in drawn


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"by": "skils"}, InputError, "no criterion. Choose from skills"),
        ({"by": ","}, InputError, "at least one criterion"),
        ({"plot": "front.png"}, InputError, "two criteria, not 5"),
        ({"by": "skills,pay", "plot": "front.txt"}, InputError, "no kind of image"),
        ({"job": "nobody"}, NotFoundError, "no job with the id 'nobody'"),
        ({"cv": "someone"}, InputError, "either a job or a CV"),
    ],
)
def test_mistakes_are_named(demo, options, error, message):
    with pytest.raises(error, match=message):
        demo.skyline(**{"job": JOB} | options)
