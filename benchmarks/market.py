"""Market gaps and assignment on concept criteria, against scoring every pair with SciPy.

    python benchmarks/market.py [--size 50000]

There is a vacancy for every ten people. Supply and demand follow different Zipf orders. Each verb runs in a fresh
process, whose peak memory is reported. SciPy is timed on a sample of the pairs and scaled to all of them.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from pools import SCRATCH, Market, bulk_load, esco_workspace
from scipy.optimize import linear_sum_assignment

from hrmatch import Workspace
from hrmatch.scoring.costs import load_costs

COSTS = load_costs("concepts").changed(qualifying={"coverage": 0.6})  # so that a near miss covers half the price
VERBS = {
    "market gaps": ("gaps", {}),
    "assign, greatest score": ("assign", {}),
    "assign, most placements": ("assign", {"objective": "placements"}),
    "assign, stable": ("assign", {"objective": "stable"}),
}


def fill(name, people, jobs):
    """Kept in the scratch folder."""
    with esco_workspace(name) as workspace:
        with workspace.store.reading() as snapshot:
            taxonomy, is_full = snapshot.taxonomy, snapshot.count("job") == jobs
        if not is_full:
            bulk_load(workspace, "cv", Market(taxonomy, order_seed=0).people(people))
            bulk_load(workspace, "job", Market(taxonomy, order_seed=1).jobs(jobs))


def scipy_seconds(name, jobs=20, people=5000):
    """One `linear_sum_assignment` a pair. Looking up the similarities is not timed."""
    with Workspace(SCRATCH / name) as workspace, workspace.scoring("concepts") as (snapshot, scorer):
        pool, seconds, pairs = snapshot.segments("cv")[0].pool, 0.0, 0
        slots = np.split(pool.items["slot"].astype(np.int64), pool.item_starts[1:-1])[:people]
        for id in snapshot.ids("job")[:jobs]:
            needs = snapshot.profile("job", id).requirements
            gains = np.zeros((len(pool.keys), len(needs)))
            for column, need in enumerate(needs):
                keys, similarities = scorer.near(need.concepts[0])
                _, held, near = np.intersect1d(pool.keys, keys, return_indices=True)
                gains[held, column] = similarities[near]
            start = time.perf_counter()
            for own in slots:
                table = gains[own]
                table[linear_sum_assignment(table, maximize=True)].sum()
            seconds, pairs = seconds + time.perf_counter() - start, pairs + len(slots)
        return seconds / pairs * snapshot.count("cv") * snapshot.count("job")


def timed(name, verb, options):
    with Workspace(SCRATCH / name) as workspace:
        start = time.perf_counter()
        found = getattr(workspace, verb)(costs=COSTS, **options)
        seconds = time.perf_counter() - start
    if verb == "gaps":
        note = f"{found.pairs:,} pairs cover half the price; {found.fillable:,} openings can be filled"
    else:
        proof = "exact" if found.exact else f"within {1 - found.total_score / found.bound:.3%} of its bound"
        note = f"{len(found.results):,} placed, total {found.total_score:,.1f}, {proof}"
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, note


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000, help="people")
    size = parser.parse_args().size
    name = f"market-{size}"
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        fresh.submit(fill, "market-3000", 3000, 300).result()
        for verb, options in list(VERBS.values())[:2]:
            fresh.submit(timed, "market-3000", verb, options).result()  # compiles the kernels
        fresh.submit(fill, name, size, size // 10).result()
        baseline = fresh.submit(scipy_seconds, name).result()
        print(
            f"{size:,} people x {size // 10:,} vacancies. SciPy on every pair: {baseline:,.0f} s (scaled from a sample)"
        )
        for title, (verb, options) in VERBS.items():
            seconds, gigabytes, note = fresh.submit(timed, name, verb, options).result()
            print(f"{title:24} {seconds:6.1f} s {baseline / seconds:5.0f}x {gigabytes:5.2f} GB  {note}", flush=True)


if __name__ == "__main__":
    main()
