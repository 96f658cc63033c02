"""The pairs whose labels would teach the most."""

import random
from collections.abc import Sequence

import numpy as np

from hrmatch.learning.feedback import Pair, Verdict, pairs_of
from hrmatch.learning.fitting import Learner
from hrmatch.learning.mismatch import Mismatch, Sample
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Corpus

PER_JOB = 5  # pairs of one job are suggested together, since grades teach by their differences

_INFORMATION = 0.25  # of one label about its log-odds


def suggest(
    scorer: Scorer, corpus: Corpus, verdicts: Sequence[Verdict], candidates: Sequence[Pair], k: int, seed: int | None
) -> list[Pair]:
    """Greedy D-optimal design: each pair in turn is the one about whose mismatch the fit is least sure.

    The jobs, and each job's pairs, come in random order.
    """
    verdicts = [verdict for verdict in verdicts if verdict.side == "employer"]
    labelled = pairs_of(verdicts)
    if not set(candidates) - labelled:
        return []
    sample = Sample(scorer, corpus, sorted({*labelled, *candidates}))
    fit, posterior = Learner(Mismatch(sample, "employer")).explore(verdicts)
    slopes = posterior.slope * fit.within_slopes(posterior.setting)
    jobs = np.array([pair.job for pair in sample.pairs])
    free, covariance = np.array([pair not in labelled for pair in sample.pairs]), posterior.covariance
    chosen: list[Pair] = []
    while len(chosen) < k and free.any():
        same_job = free & (jobs == chosen[-1].job) if len(chosen) % PER_JOB else free
        doubt = np.where(same_job if same_job.any() else free, ((slopes @ covariance) * slopes).sum(axis=1), -1)
        best = int(doubt.argmax())
        along = covariance @ slopes[best]
        covariance = covariance - np.outer(along, along) / (1 / _INFORMATION + doubt[best])
        free[best] = False
        chosen.append(sample.pairs[best])
    generator = random.Random(seed)
    generator.shuffle(chosen)
    turns = {job: generator.random() for job in sorted({pair.job for pair in chosen})}
    return sorted(chosen, key=lambda pair: turns[pair.job])
