"""The best jobs for a CV: jobs are scored in the order of a bound, until none can still enter."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from hrmatch.arrays import find_sorted
from hrmatch.profiles import Profile
from hrmatch.scoring.assignment import UNIT
from hrmatch.scoring.pool import Pool
from hrmatch.scoring.scorer import Scorer, vagueness
from hrmatch.scoring.text import calibrated, role_closeness, texts_of
from hrmatch.search.top_cvs import Found, Hit, best_first
from hrmatch.store.snapshot import Corpus, Segment

SMALL_MARKET = 300  # with text criteria, the jobs scored in full before the search settles for them


def top_jobs(
    scorer: Scorer, cv: Profile, corpus: Corpus, segments: Sequence[Segment], k: int, exact: bool = False
) -> Found:
    own = scorer.pack(cv)
    near = near_items(scorer, cv)
    candidates = [(segment.pool, row) for segment in segments for row in np.flatnonzero(segment.live).tolist()]
    bounds = np.concatenate([[], *(least_penalties(scorer, s.pool, own, near)[s.live] for s in segments)])
    order = np.argsort(bounds + _category_guesses(scorer, own, segments), kind="stable")
    least_left = np.minimum.accumulate(bounds[order][::-1])[::-1]
    budget = len(candidates) if exact or scorer.concepts_only else SMALL_MARKET + 5 * k
    hits: list[Hit] = []
    excluded = 0
    for scored, (place, least) in enumerate(zip(order.tolist(), least_left.tolist(), strict=True)):
        if len(hits) == k and math.exp(-least) < hits[-1].score - 1e-9:
            break
        if scored - excluded >= budget:
            return Found(hits, False, excluded)
        pool, row = candidates[place]
        job = corpus.profile("job", pool.id(row))
        scores = scorer.offer(job).score(own, own.rows)
        if scores.excluded[0]:
            excluded += 1
        else:
            hits = best_first([*hits, Hit(job.id, float(scores.scores[0]))], k)
    return Found(hits, True, excluded)


def _category_guesses(scorer: Scorer, cv: Pool, segments: Sequence[Segment]) -> np.ndarray | float:
    """Each job's likely `category` penalty. A pool holds neither a job's stated category nor its text."""
    if not scorer.weights["category"] or scorer.classifier.reads_text:
        return 0.0
    confidences = partial(scorer.classifier.confidences, taxonomy=scorer.taxonomy)
    (own,) = confidences(cv, cv.rows)
    alike = [confidences(segment.pool, np.flatnonzero(segment.live)) @ own for segment in segments]
    return scorer.weights["category"] * (1 - np.concatenate([[], *alike]))


def near_items(scorer: Scorer, cv: Profile) -> tuple[np.ndarray, np.ndarray]:
    """The keys of all that the person's items can stand in for, and how well."""
    near = [scorer.near(item.concept, False) for item in cv.items]
    return np.concatenate([np.zeros(0, np.int64), *(n[0] for n in near)]), np.concatenate([[], *(n[1] for n in near)])


def least_penalties(scorer: Scorer, jobs: Pool, cv: Pool, near: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Each requirement is given its nearest item at a perfect level, whether or not another needs it."""
    needs, weights = jobs.arrays["needs"], scorer.weights
    owners = np.repeat(jobs.rows, np.diff(jobs.arrays["need_starts"]))
    penalties = weights["vagueness"] * vagueness(
        np.bincount(owners, needs["weight"].sum(axis=1), len(jobs)), scorer.costs
    )
    if len(needs):
        prices = jobs.remember(("prices", scorer.price_list), lambda: _prices(scorer, jobs))
        similarity = np.zeros(len(jobs.keys) + 1)
        np.maximum.at(similarity, find_sorted(jobs.keys, near[0]), near[1])
        best = np.maximum.reduceat(similarity[jobs.items["slot"]], np.cumsum(needs["options"]) - needs["options"])
        unmet = np.bincount(owners, np.maximum(prices * (1 - best) - 2, 0), len(jobs))
        most_rewards = scorer.costs.prices.reward_cap * UNIT * scorer.price_list.rewards
        penalties += weights["skills"] * unmet / np.maximum(np.bincount(owners, prices, len(jobs)) + most_rewards, 1)
    if weights["role"]:
        ((_, texts, _),) = texts_of(cv, cv.rows, scorer.taxonomy)
        summaries = jobs.arrays["summaries"]
        closeness = role_closeness(summaries, np.arange(len(summaries)), texts.summaries[0].copy())
        penalties[jobs.has_text] += weights["role"] * calibrated(closeness, *scorer.costs.calibration.role)
    return penalties


def _prices(scorer: Scorer, jobs: Pool) -> np.ndarray:
    concepts = scorer.taxonomy.numbers_of_keys(jobs.keys)[jobs.items["slot"]]
    return scorer.price_list.prices(jobs.arrays["needs"], concepts, jobs.items["facet"]).sum(axis=1)
