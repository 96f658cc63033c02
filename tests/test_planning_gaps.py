"""Gaps of a pair, a person, a vacancy and the market equal brute force."""

import pytest
from msgspec.structs import replace
from planning_cases import Dice, coverage, most_placed, qualifies, scorer_for, subsets

from hrmatch.planning.additions import addition, name_of, teachable, wants_of
from hrmatch.planning.market import market_gaps
from hrmatch.planning.pair import candidates, pair_gaps
from hrmatch.planning.person import person_gaps
from hrmatch.planning.qualifying import Agency, Judge
from hrmatch.planning.vacancy import vacancy_gaps, within_reach
from hrmatch.profiles import Item, Profile, Requirement, Step


@pytest.fixture(scope="module")
def scorer(taxonomy):
    return scorer_for(taxonomy)


def item(taxonomy, name, **details):
    number = taxonomy.require(name)
    return Item(taxonomy.facet(number), taxonomy.uris[number], name, **details)


def need(taxonomy, name, level=None, **details):
    own = item(taxonomy, name)
    return Requirement(own.facet, (own.concept,), (name,), (Step(level=level),), **details)


@pytest.mark.parametrize("seed", range(10))
def test_the_pruned_search_finds_exactly_those_who_qualify(taxonomy, scorer, seed):
    agency = Dice(scorer, seed).agency(15, 2)
    penalising = Judge(scorer_for(taxonomy, deletion={"skills": 0.4}))
    for job in agency.jobs:
        expected = [id for id in agency.pool.ids if qualifies(agency.judge, job, agency.person(id))]
        for judge in (agency.judge, penalising):
            assert sorted(map(agency.pool.id, judge.gate(job).qualified(agency.pool))) == expected


@pytest.mark.parametrize("seed", range(40))
def test_a_pair_gets_every_minimal_set_cheapest_first(scorer, seed):
    dice, judge = Dice(scorer, seed), Judge(scorer)
    cv, gate = dice.person("c"), judge.gate(dice.job("j", 6))
    offered = candidates(gate, cv)
    enough = [
        frozenset(added.label for _, added in subset)
        for subset in subsets(offered, len(offered))
        if qualifies(judge, gate.job, cv, [own for own, _ in subset])
    ]
    found = pair_gaps(gate, cv, 100)
    minimal = {own for own in enough if own and not any(other < own for other in enough)}
    assert found.verdict.qualifies == (frozenset() in enough)
    assert {frozenset(added.label for added in own.additions) for own in found.sets} == minimal
    assert [own.effort for own in found.sets] == sorted(own.effort for own in found.sets)


@pytest.mark.parametrize("seed", range(5))
def test_a_persons_skyline_is_that_of_all_sets_of_three(taxonomy, seed):
    scorer = scorer_for(taxonomy, paths={"metric": "none"})
    agency = Dice(scorer, seed).agency(1, 5)
    judge, cv = agency.judge, agency.person("c00")
    closed = [job for job in agency.jobs if not qualifies(judge, job, cv)]
    efforts = {
        own: addition(own, agency.pool, judge).effort for job in agency.jobs for _, (own,) in wants_of(job, judge)
    }
    points = {
        (round(sum(map(efforts.get, added)), 6), sum(qualifies(judge, job, cv, added) for job in closed))
        for added in subsets(efforts, 3)
    }
    skyline = [p for p in sorted(points) if p[1] and not any(o != p and o[0] <= p[0] and o[1] >= p[1] for o in points)]
    assert [(own.effort, own.gained) for own in person_gaps(agency, cv, 5).skyline] == skyline


@pytest.mark.parametrize("seed", range(8))
def test_the_market_counts_openings_people_and_conversions_once(scorer, seed):
    agency = Dice(scorer, seed).agency(7, 3)
    judge, people = agency.judge, [agency.person(id) for id in agency.pool.ids]
    found = market_gaps(agency, 2)
    options = [[n for n, job in enumerate(agency.jobs) if qualifies(judge, job, cv)] for cv in people]
    assert found.fillable == most_placed(options, agency.openings)
    assert sum(place.unfilled for place in found.places) == found.openings - found.fillable
    gaps = {gap.label: gap for gap in found.skills}
    for own in {own for job in agency.jobs for _, (own,) in wants_of(job, judge)}:
        asking = [job for job in agency.jobs if own in [asked for _, (asked,) in wants_of(job, judge)]]
        converted = [
            cv
            for cv in people
            if any(
                coverage(judge, job, cv) >= 0.5 and not qualifies(judge, job, cv) and qualifies(judge, job, cv, [own])
                for job in asking
            )
        ]
        assert gaps[name_of(own)].converted == len(converted)
        assert gaps[name_of(own)].openings == sum(job.terms.openings for job in asking)


def test_a_branch_counts_a_person_and_an_opening_once(taxonomy, scorer):
    both = ("MIG welding", "TIG welding")
    cv = Profile("c", items=tuple(item(taxonomy, name) for name in both))
    job = Profile("j", requirements=tuple(need(taxonomy, name) for name in both))
    found = market_gaps(Agency(scorer, scorer.pack(cv), [job], lambda _: cv), 2)
    assert [(own.openings, own.people) for own in found.branches if own.label == "welding"] == [(1, 1)]


def test_leaving_out_those_beyond_reach_changes_no_relaxation(scorer):
    left_out = 0
    for seed in range(25):
        dice = Dice(scorer, seed)
        people, gate = [dice.person(f"c{n:02}") for n in range(30)], Judge(scorer).gate(dice.job("j", most=9))
        pool = scorer.pack(*people)
        rows = within_reach(gate, pool, pool.rows)
        assert vacancy_gaps(gate, scorer.pack(*(people[row] for row in rows)), 99) == vacancy_gaps(gate, pool, 99)
        left_out += len(pool) - len(rows)
    assert left_out > 100


def test_a_lower_level_is_the_mildest_relaxation(taxonomy, scorer):
    job = Profile("j", requirements=(need(taxonomy, "German", 4, mandatory=True), need(taxonomy, "Java")))
    people = [
        Profile(f"c{n}", items=(item(taxonomy, "Java"), item(taxonomy, "German", level=level)), complete=("languages",))
        for n, level in enumerate((4, 3, 3, 2))
    ]
    found = vacancy_gaps(Judge(scorer).gate(job), scorer.pack(*people), 10)
    changes = {own.changes: own.cvs for own in found.relaxations}
    assert found.qualified == 1
    assert changes[("German B1 instead of B2",)] == ("c1", "c2")
    assert changes[("German A2 instead of B2",)] == ("c1", "c2", "c3")
    assert all(len(own) == 1 for own in changes)


def test_an_unsure_link_is_shown_but_decides_nothing(taxonomy, scorer):
    job = Profile("j", requirements=(need(taxonomy, "Java"), need(taxonomy, "baking", confidence=0.5)))
    found = pair_gaps(Judge(scorer).gate(job), Profile("c", items=(item(taxonomy, "Java"),)), 3)
    assert found.verdict.qualifies
    assert [(gap.need, gap.counts) for gap in found.gaps] == [("baking", False)]


def test_nobody_qualifies_for_a_vacancy_that_asks_nothing_sure(taxonomy, scorer):
    cv = Profile("c", items=(item(taxonomy, "Java"),))
    vague = Profile("vague", requirements=(need(taxonomy, "Java", confidence=0.5),))
    found = market_gaps(Agency(scorer, scorer.pack(cv), [vague, replace(vague, requirements=())], lambda _: cv), 2)
    assert found.fillable == 0
    assert "vague" in found.warnings[0]


def test_qualities_occupations_and_whole_fields_are_not_taught(taxonomy):
    names = ("TIG welding", "German", "punctuality", "welder", "information technology")
    assert [item(taxonomy, name) in teachable(taxonomy) for name in names] == [True, True, False, False, False]


def test_alternatives_are_one_gap_whose_holders_count_once(taxonomy, scorer):
    names = ("French", "German")
    both = Profile("c", items=tuple(item(taxonomy, name) for name in names))
    either = Requirement("languages", tuple(own.concept for own in both.items), names)
    found = market_gaps(Agency(scorer, scorer.pack(both), [Profile("j", requirements=(either,))], lambda _: both), 2)
    assert [(gap.label, gap.openings, gap.people) for gap in found.skills] == [("French or German", 1, 1)]
