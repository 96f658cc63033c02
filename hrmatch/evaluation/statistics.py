"""Metrics of one ranking, their means, and paired tests."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, ndcg_score

from hrmatch.evaluation.report import CUTOFFS, METRICS, Comparison, Estimate

Values = Sequence[float | None]


def ranking_metrics(scores: np.ndarray, grades: np.ndarray, relevant: int) -> dict[str, float | None]:
    """Of candidates in id order, which breaks ties. Whether a metric is defined depends on the grades alone."""
    ranked = np.append(grades[np.argsort(-scores, kind="stable")], 0)  # scikit-learn wants at least two documents
    order, hits = -np.arange(len(ranked)), ranked >= relevant
    found: dict[str, float] = {}
    if ranked.any():
        found |= {f"nDCG@{k}": ndcg_score([2.0**ranked - 1], [order], k=k, ignore_ties=True) for k in CUTOFFS}
    if hits.any():
        found |= {f"P@{k}": hits[:k].sum() / k for k in CUTOFFS}
        found |= {f"R@{k}": hits[:k].sum() / hits.sum() for k in CUTOFFS}
        found |= {"MRR": 1 / (hits.argmax() + 1), "MAP": average_precision_score(hits, order)}
    if np.ptp(grades):
        for name, correlation in (("Spearman", stats.spearmanr), ("Kendall", stats.kendalltau)):
            found[name] = correlation(scores, grades).statistic if np.ptp(scores) else 0.0
    return {name: float(found[name]) if name in found else None for name in METRICS}


def estimate(values: Values) -> Estimate:
    """The mean of the defined values, with Student's interval."""
    known = np.array([value for value in values if value is not None])
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None, None, None, None, len(known))
    mean, margin = float(known.mean()), float(stats.t.ppf(0.975, len(known) - 1) * stats.sem(known))
    return Estimate(mean, float(known.std(ddof=1)), mean - margin, mean + margin, len(known))


def compare(system: str, against: str, metric: str, ours: Values, theirs: Values, family: int) -> Comparison:
    """Paired t and Wilcoxon tests, corrected for `family` comparisons, and Cohen's d of the differences."""
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None]
    differences = np.round([a - b for a, b in pairs], 12)
    d = t = wilcoxon = None
    if len(pairs) > 1:
        wilcoxon = float(stats.wilcoxon(differences).pvalue) if differences.any() else 1.0
        if np.ptp(differences):
            d, t = float(differences.mean() / differences.std(ddof=1)), float(stats.ttest_1samp(differences, 0).pvalue)
        elif not differences.any():
            d, t = 0.0, 1.0
    return Comparison(
        system,
        against,
        metric,
        estimate(differences.tolist()),
        wins=int((differences > 0).sum()),
        losses=int((differences < 0).sum()),
        cohens_d=d,
        t_p=t,
        t_p_bonferroni=bonferroni(t, family),
        wilcoxon_p=wilcoxon,
        wilcoxon_p_bonferroni=bonferroni(wilcoxon, family),
    )


def bonferroni(p: float | None, family: int) -> float | None:
    return None if p is None else min(p * family, 1.0)
