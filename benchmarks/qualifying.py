"""Calibrates `[qualifying]` on the graded applicants, and reports the result per job.

    python benchmarks/qualifying.py [--esco] [--size 20]

An applicant graded 2 or 3 should qualify. The grades are model-labelled. Of the thresholds within one standard
error of the best balanced accuracy, the strictest in coverage and then in role are chosen, since a plan pays for every
false "qualifies". They are also chosen again with each job held out.
"""

import argparse
import tempfile

import numpy as np
from ranking import filled, grades

from hrmatch.planning.qualifying import Judge

COVERAGES = np.arange(30, 85, 5) / 100
FLOORS = np.arange(10, 95, 5) / 100
SUITABLE = 2


def measured(workspace, size):
    """By job, its applicants' coverage, 1 - `role` mismatch and grades."""
    jobs = {}
    with workspace.scoring() as (snapshot, scorer):
        judge = Judge(scorer)
        for job, applicants in list(grades().items())[:size]:
            gate = judge.gate(snapshot.profile("job", job))
            pool = scorer.pack(*(snapshot.profile("cv", cv) for cv in applicants))
            coverage = gate.met(pool, pool.rows).sum(axis=1) / max(gate.price, 1)
            role = 1 - gate.offer.text.mismatch("role", pool, pool.rows)
            jobs[job] = np.array([coverage, role, list(applicants.values())])
    return jobs, judge.thresholds


def counts(job, coverage, floor):
    """Suitable and qualifying, unsuitable and qualifying, suitable, unsuitable."""
    qualifies, suitable = (job[0] >= coverage) & (job[1] >= floor), job[2] >= SUITABLE
    return np.array([(qualifies & suitable).sum(), (qualifies & ~suitable).sum(), suitable.sum(), (~suitable).sum()])


def balanced(hits, false, suitable, unsuitable):
    return (hits / max(suitable, 1) + 1 - false / max(unsuitable, 1)) / 2


def calibrated(jobs):
    pooled = np.concatenate(jobs, axis=1)
    grid = {(coverage, floor): counts(pooled, coverage, floor) for coverage in COVERAGES for floor in FLOORS}
    best = max(grid.values(), key=lambda found: balanced(*found))
    rates = best[:2] / best[2:]
    error = np.sqrt((rates * (1 - rates) / best[2:]).sum()) / 2
    return max(cell for cell, found in grid.items() if balanced(*found) >= balanced(*best) - error)


def summary(title, found):
    hits, false, suitable, _ = found
    precision, recall = hits / max(hits + false, 1), hits / suitable
    print(f"{title:56} precision {precision:.2f}  recall {recall:.2f}  balanced accuracy {balanced(*found):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--esco", action="store_true")
    parser.add_argument("--size", type=int, default=20, help="jobs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, filled(f"{folder}/workspace", options.esco) as workspace:
        jobs, shipped = measured(workspace, options.size)
    own = (shipped.coverage, shipped.role_floor)
    print("| Job | Suitable, of 30 | Of those, qualify | Unsuitable who qualify |\n|---|---|---|---|")
    for name, job in jobs.items():
        hits, false, suitable, _ = counts(job, *own)
        print(f"| {name} | {suitable} | {hits} | {false} |")
    every = list(jobs.values())
    pooled = np.concatenate(every, axis=1)
    shares = [((pooled[0] >= own[0]) & (pooled[1] >= own[1]))[pooled[2] == grade].mean() for grade in range(4)]
    print("\nQualifying, by grade:", ", ".join(f"{grade}: {share:.0%}" for grade, share in enumerate(shares)))
    for title, (coverage, floor) in (("shipped", own), ("calibrated", calibrated(every))):
        summary(f"{title}: coverage = {coverage:g}, role_floor = {floor:g}", counts(pooled, coverage, floor))
    summary(
        "each job held out", sum(counts(job, *calibrated(every[:n] + every[n + 1 :])) for n, job in enumerate(every))
    )


if __name__ == "__main__":
    main()
