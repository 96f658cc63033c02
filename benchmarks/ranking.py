"""Ranking quality on the graded applicants, in fresh workspaces, with adverts as published.

    python benchmarks/ranking.py [core] [esco] [noise]

Besides the shipped model it reports one whose weights are fitted again with each job held out, and the
weights that all jobs give, from which `kb/costs/default.toml` takes its own.
"""

import random
import sys
import tempfile

import numpy as np
from data import APPLICANTS, ESCO, json_lines, livecareer
from scipy.optimize import minimize
from sklearn.metrics import ndcg_score

from hrmatch import Workspace
from hrmatch.scoring.scorer import CONCEPT_CRITERIA

QRELS = APPLICANTS / "qrels.tsv"
FITTED = ("concepts", "evidence", "role", "lexical")
CONFUSIONS = dict(
    zip("abcdeghilmnorstuvwzBDEGIOS", [*"o6e", "cl", *"c9bl1", "rn", "ri", *"0n5fvy", "vv", *"280F6l05"], strict=True)
)


def garbled(text, generator, rate=0.05):
    """Of all characters, `rate` are read as a look-alike or another letter, or lost. Line ends stay."""

    def misread(character):
        kind = generator.random()
        if kind < 0.15 or character == " ":
            return ""
        return CONFUSIONS[character] if kind < 0.8 and character in CONFUSIONS else generator.choice("aceilnorstu")

    return "".join(misread(c) if c != "\n" and generator.random() < rate else c for c in text)


def grades():
    judged = {}
    for job, _, cv, grade in map(str.split, QRELS.read_text().splitlines()):
        judged.setdefault(job, {})[cv] = int(grade)
    return judged


def filled(folder, with_esco, noisy=False):
    workspace, generator = Workspace(folder), random.Random(0)
    if with_esco:
        workspace.kb_add(ESCO)
    wanted = {cv for applicants in grades().values() for cv in applicants}
    texts = {cv["id"]: cv["text"] for cv in livecareer() if cv["id"] in wanted}
    done = workspace.add("cvs", [{"id": id, "text": garbled(t, generator) if noisy else t} for id, t in texts.items()])
    assert not done.failed and not workspace.add("jobs", json_lines(APPLICANTS / "jobs.jsonl")).failed
    return workspace


def mismatches(workspace):
    """For each job, its applicants' mismatches on the fitted criteria, their other penalties, and their grades."""
    jobs = []
    with workspace.scoring() as (snapshot, scorer):
        for job, applicants in grades().items():
            pool = scorer.pack(*(snapshot.profile("cv", cv) for cv in applicants))
            scores = scorer.offer(snapshot.profile("job", job)).score(pool, pool.rows)
            found = scores.mismatches | {"concepts": sum(scores.mismatches[name] for name in CONCEPT_CRITERIA)}
            table = np.column_stack([found[name] for name in FITTED])
            shipped = np.array([getattr(scorer.costs.employer, name) for name in FITTED])
            jobs.append((table, scores.penalty - table @ shipped, np.array(list(applicants.values()))))
    return jobs, shipped


def concept_share(jobs, weights):
    """The concept criteria's part of the variance of penalties within a job, averaged over jobs."""
    covariances = [np.cov(table[:, 0] * weights[0], table @ weights + rest) for table, rest, _ in jobs]
    return np.mean([covariance[0, 1] / covariance[1, 1] for covariance in covariances])


def fit(jobs, total):
    """Pairwise logistic regression, scaled to the weights' `total`, with concepts at a third of the spread or more."""
    differences, importance = [], []
    for table, _, own in jobs:
        better, worse = np.nonzero(own[:, None] > own[None])
        gains = 2.0 ** own[better] - 2.0 ** own[worse]
        differences.append(table[worse] - table[better])
        importance.append(gains / gains.sum())
    differences, importance = np.concatenate(differences), np.concatenate(importance) / len(jobs)
    found = minimize(
        lambda weights: importance @ np.logaddexp(0, -differences @ weights) + 5e-4 * weights @ weights,
        np.ones(len(FITTED)),
        bounds=[(0.01, None)] * len(FITTED),
        constraints={
            "type": "ineq",
            "fun": lambda weights: concept_share(jobs, weights * total / weights.sum()) - 0.36,
        },
    ).x
    return found * total / found.sum()


def held_out(jobs, total):
    return [
        ndcg_score([2**own - 1], [-table @ fit(jobs[:place] + jobs[place + 1 :], total) - rest], k=10)
        for place, (table, rest, own) in enumerate(jobs)
    ]


def report(name, workspace):
    baselines = None if name == "esco" else ["overlap"]
    found = workspace.evaluate(QRELS, costs=["default", "concepts", "hops"], baselines=baselines)
    print(f"\n{name}: nDCG@10 with its 95% interval")
    for system in found.systems:
        ndcg = system.metrics["nDCG@10"]
        print(f"  {system.name:28} {ndcg.mean:.3f}  {ndcg.low:.3f} to {ndcg.high:.3f}")
    for test in found.comparisons:
        print(
            f"  against {test.against:24} {test.difference.mean:+.3f}, {test.wins} wins, d {test.cohens_d:.2f}, "
            f"corrected p {test.t_p_bonferroni:.2g} (t) {test.wilcoxon_p_bonferroni:.2g} (Wilcoxon)"
        )
    jobs, shipped = mismatches(workspace)
    print(f"  weights fitted with each job held out: {np.mean(held_out(jobs, shipped.sum())):.3f}")
    print(f"  weights fitted on all: {dict(zip(FITTED, fit(jobs, shipped.sum()).round(2).tolist(), strict=True))}")
    print(f"  concept criteria's share of the spread: {concept_share(jobs, shipped):.2f}")
    scores, own = (
        np.concatenate(part) for part in zip(*((np.exp(-t @ shipped - r), g) for t, r, g in jobs), strict=True)
    )
    print("  scores by grade (10th, 50th, 90th percentile):")
    for grade in range(4):
        print(f"    {grade}: {np.percentile(scores[own == grade], [10, 50, 90]).round(2)}", flush=True)


def main():
    for name in sys.argv[1:] or ["esco", "core", "noise"]:
        with tempfile.TemporaryDirectory() as folder:
            report(name, filled(folder, with_esco=name != "core", noisy=name == "noise"))


if __name__ == "__main__":
    main()
