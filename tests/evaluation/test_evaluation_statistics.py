import math

import numpy as np
import pytest
from scipy import stats

from hrmatch.evaluation.judgements import split_jobs
from hrmatch.evaluation.statistics import compare, estimate, ranking_metrics


def test_metrics_equal_their_definitions():
    found = ranking_metrics(np.array([0.9, 0.8, 0.7, 0.6]), np.array([0, 3, 0, 1]), relevant=1)
    ideal = 7 + 1 / math.log2(3)
    assert found["nDCG@1"] == 0
    assert found["nDCG@3"] == pytest.approx(7 / math.log2(3) / ideal)
    assert found["nDCG@10"] == pytest.approx((7 / math.log2(3) + 1 / math.log2(5)) / ideal)
    assert [found[name] for name in ("P@3", "P@10", "R@3", "MRR", "MAP")] == pytest.approx([1 / 3, 0.2, 0.5, 0.5, 0.5])
    assert found["Kendall"] == pytest.approx(-1 / math.sqrt(30))


def test_equal_scores_rank_in_id_order():
    assert ranking_metrics(np.zeros(3), np.array([0, 0, 2]), 1)["MRR"] == pytest.approx(1 / 3)
    assert ranking_metrics(np.zeros(3), np.array([2, 0, 0]), 1)["nDCG@1"] == 1


def test_a_metric_without_a_relevant_cv_is_undefined_and_not_zero():
    found = ranking_metrics(np.array([0.2, 0.1]), np.array([1, 0]), relevant=2)
    assert (found["MAP"], found["R@5"], found["nDCG@5"]) == (None, None, 1)
    assert estimate([None, 0.5, 1.0]).mean == 0.75


def test_one_candidate_is_enough():
    found = ranking_metrics(np.array([0.3]), np.array([2]), 1)
    assert (found["nDCG@10"], found["MAP"], found["Spearman"]) == (1, 1, None)


def test_the_interval_is_students():
    values = [0.2, 0.5, 0.6, 0.9]
    found = estimate(values)
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_tests_are_paired_and_corrected_for_the_family():
    ours, theirs = [0.9, 0.5, 0.7, 0.8, 0.35, 0.6], [0.8, 0.3, 0.75, 0.5, 0.2, 0.35]
    found = compare("a", "b", "MAP", ours, theirs, family=3)
    paired = stats.ttest_rel(ours, theirs)
    assert (found.wins, found.losses) == (5, 1)
    assert found.t_p_bonferroni == pytest.approx(3 * paired.pvalue)
    assert found.cohens_d == pytest.approx(paired.statistic / math.sqrt(6))
    assert found.wilcoxon_p == pytest.approx(4 / 64)


def test_identical_systems_do_not_differ():
    found = compare("a", "b", "MAP", [0.5, 0.7], [0.5, 0.7], family=4)
    assert (found.cohens_d, found.t_p_bonferroni, found.wilcoxon_p_bonferroni) == (0, 1, 1)


def test_splits_share_out_the_jobs_by_seed_and_not_by_order():
    jobs = [f"j{number}" for number in range(20)]
    parts = split_jobs(jobs, 7)
    assert [len(part) for part in parts.values()] == [12, 4, 4]
    assert {job for part in parts.values() for job in part} == set(jobs)
    assert parts == split_jobs(reversed(jobs), 7) != split_jobs(jobs, 8)
