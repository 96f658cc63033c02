import math

import numpy as np
import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from hrmatch.profiles import Profile
from hrmatch.scoring.assignment import _hungarian
from hrmatch.scoring.explanation import explain
from hrmatch.scoring.scorer import CONCEPT_CRITERIA, Scorer


@settings(max_examples=300)
@given(data=st.data(), costs=reference.cost_models())
def test_distance_equals_brute_force(taxonomy, today, data, costs):
    job, cv = data.draw(reference.jobs(taxonomy)), data.draw(reference.people(taxonomy, most=7))
    scorer = Scorer(taxonomy, costs, today)
    offer = scorer.offer(job)
    found = explain(offer, cv)
    assert found.distance == pytest.approx(reference.distance(scorer, job, cv), abs=2e-5)
    assert sum(edit.cost for edit in found.alignment) == pytest.approx(found.distance, abs=1e-9)
    mismatch = sum(criterion.mismatch for criterion in found.criteria if criterion.name in CONCEPT_CRITERIA)
    assert mismatch * offer.denominator == pytest.approx(found.distance * 1e6 + offer.needs.reward_cap, abs=1e-3)
    assert math.exp(-sum(criterion.penalty for criterion in found.criteria)) == pytest.approx(found.score, abs=1e-11)


def test_assignment_solver_equals_scipy():
    random = np.random.default_rng(0)
    for _ in range(3000):
        rows, width = random.integers(1, 14, 2)
        savings = random.integers(1, random.choice([3, 1000]), (rows, width)) * (
            random.random((rows, width)) < random.random()
        )
        chosen = np.zeros(rows, np.int64)
        _hungarian(savings, int(width), chosen, np.zeros((6, width), np.int64))
        matched = np.flatnonzero(chosen >= 0)
        assert len(set(chosen[matched])) == len(matched)
        assert savings[matched, chosen[matched]].sum() == savings[linear_sum_assignment(savings, maximize=True)].sum()


@settings(max_examples=150)
@given(data=st.data(), costs=reference.cost_models(), rise=st.sampled_from([0.1, 5.0]))
def test_raising_an_insertion_cost_lowers_the_score_of_whoever_lacks_the_item(taxonomy, today, data, costs, rise):
    job, cv = data.draw(reference.jobs(taxonomy)), data.draw(reference.people(taxonomy))
    lacked = taxonomy.uris[taxonomy.require("welding")]
    need = reference.Requirement("skills", (lacked,), ("welding",))
    meets = tuple(reference.Item(own.facet, own.concepts[0], "") for own in job.requirements[:2])
    job, cv = Profile("job", requirements=(*job.requirements, need)), Profile("cv", items=cv.items + meets)
    before = explain(Scorer(taxonomy, costs, today).offer(job), cv)
    assume(sum(criterion.mismatch for criterion in before.criteria) < 0.999)  # beyond, the person saves nothing
    dearer = costs.changed(insertion={"concepts": {"welding": costs.insertion.skills + rise}})
    assert explain(Scorer(taxonomy, dearer, today).offer(job), cv).score < before.score


@given(data=st.data(), costs=reference.cost_models())
def test_rewards_never_beat_a_required_item(taxonomy, today, data, costs):
    job = data.draw(reference.jobs(taxonomy))
    needs = Scorer(taxonomy, costs, today).offer(job).needs
    required = [
        price for price, need in zip(needs.prices[:, 0], job.requirements, strict=True) if need.priority == "required"
    ]
    assert all(needs.reward_cap < price for price in required)
