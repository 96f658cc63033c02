"""Assignments equal brute force, and stable ones have no blocking pair."""

import numpy as np
import pytest
from planning_cases import Dice, matchings, qualifies, scorer_for
from scipy.optimize import linear_sum_assignment

from hrmatch.errors import InputError
from hrmatch.planning import assign, candidates
from hrmatch.planning.assign import Assigner, Rules
from hrmatch.scoring.explanation import explain


@pytest.fixture(scope="module")
def scorer(taxonomy):
    return scorer_for(taxonomy)


def score_table(agency):
    return np.array([agency.scorer.offer(job).score(agency.pool, agency.pool.rows).scores for job in agency.jobs]).T


@pytest.mark.parametrize("objective", ["score", "placements"])
@pytest.mark.parametrize("seed", range(12))
def test_an_assignment_is_the_best_of_all(scorer, seed, objective):
    agency = Dice(scorer, seed).agency(6, 3)
    scores, ids = score_table(agency), agency.pool.ids
    rules = Rules(objective, objective != "score", 0.2, [("c00", "j0")] * (seed % 2), [("c01", "j1")])
    options = [
        [
            n
            for n, job in enumerate(agency.jobs)
            if scores[row, n] >= 0.2
            and (id, job.id) not in rules.forbidden
            and (not rules.qualified or qualifies(agency.judge, job, agency.person(id)))
        ]
        for row, id in enumerate(ids)
    ]
    options[0] = [0] if rules.pinned else options[0]
    every = [
        (len(choice) - choice.count(None), sum(scores[row, n] for row, n in enumerate(choice) if n is not None))
        for choice in matchings(options, agency.openings)
        if not rules.pinned or choice[0] == 0
    ]
    found = Assigner(agency, rules).assignment()
    count, total = max(every, key=lambda outcome: outcome if objective == "placements" else outcome[1])
    assert (len(found.results), found.total_score) == (count, pytest.approx(total))
    assert all(own.score == scores[ids.index(own.cv), int(own.job[1:])] for own in found.results)
    assert sorted(own.cv for own in (*found.results, *found.unplaced)) == ids
    assert all(own.reason for own in found.unplaced)
    for point in found.front:
        best = max(total for count, total in every if count == point.placements)
        assert point.mean_score * point.placements == pytest.approx(best)
    for own in (own for own in found.results if not own.pinned):
        row = ids.index(own.cv)
        assert (own.best_score or own.score) == scores[row, options[row]].max()
        assert bool(own.reason) == bool(own.best_job)


@pytest.mark.parametrize("seed", range(12))
def test_pruning_keeps_the_optimum_or_bounds_it(taxonomy, seed, monkeypatch):
    monkeypatch.setattr(candidates, "SMALL_POOL", 0)
    monkeypatch.setattr(assign, "_FIRST", 0)
    monkeypatch.setattr(assign, "_CLOSE", 0.3)
    agency = Dice(scorer_for(taxonomy, applicant={"beta": seed % 2}), seed).agency(30, 16)
    table = np.repeat(score_table(agency), agency.openings, axis=1)
    best = table[linear_sum_assignment(table, maximize=True)].sum()
    rough, exact = (Assigner(agency, Rules(exact=exact)).assignment() for exact in (False, True))
    assert rough.total_score - 1e-6 <= best <= rough.bound + 1e-6
    assert exact.exact and exact.total_score == pytest.approx(best)


@pytest.mark.parametrize("seed", range(10))
def test_a_stable_matching_has_no_blocking_pair(taxonomy, seed):
    agency = Dice(scorer_for(taxonomy, applicant={"beta": 1}), seed).agency(25, 5)
    sides = {
        (id, job.id): [
            round(sum(own.penalty for own in criteria if own.side == side), 9) for side in ("applicant", "employer")
        ]
        for job in agency.jobs
        for id in agency.pool.ids
        if qualifies(agency.judge, job, agency.person(id))
        for criteria in [explain(agency.scorer.offer(job), agency.person(id)).criteria]
    }
    placed = {own.cv: own.job for own in Assigner(agency, Rules("stable", True)).assignment().results}
    assert placed.items() <= sides.keys()
    for (cv, job), (theirs, employers) in sides.items():
        held = [sides[pair][1] for pair in placed.items() if pair[1] == job]
        room = agency.openings[int(job[1:])] - len(held)
        would_move = cv not in placed or theirs < sides[cv, placed[cv]][0]
        assert room >= 0
        assert not (would_move and (room or employers < max(held)))


@pytest.mark.parametrize(
    ("pinned", "message"),
    [
        ([("c00", "j0"), ("c00", "j1")], "pinned elsewhere"),
        ([("c01", "j1")], "forbidden"),
        ([(f"c0{n}", "j0") for n in range(3)], "--openings j0 3"),
    ],
)
def test_contradictory_pins_are_refused(scorer, pinned, message):
    with pytest.raises(InputError, match=message):
        Assigner(Dice(scorer, 0).agency(4, 2), Rules(pinned=pinned, forbidden=[("c01", "j1")]))
