"""The skyline on three facets, against scoring every profile with SciPy and then filtering with paretoset.

python benchmarks/skyline.py [--size 1000000]
"""

import argparse
import statistics
import time

import numpy as np
from paretoset import paretoset
from pools import Market, bulk_load, esco_workspace
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

from hrmatch.arrays import find_sorted
from hrmatch.profiles import FACETS

CRITERIA = (
    ("skills", "occupations", "languages"),
    ("skills", "occupations", "education"),
    ("skills", "languages", "education"),
)
SAMPLE = 50_000


def scipy_costs(offer, pool, count):
    """The first rows' mismatch by facet: one assignment each, on gains looked up in a table made once."""
    prices = offer.needs.prices.sum(axis=1)
    gains = np.zeros((len(pool.keys), len(prices)))
    for place, need in enumerate(offer.job.requirements):
        keys, similarities = offer.scorer.near(need.concepts[0])
        slots = find_sorted(pool.keys, keys)
        gains[slots[slots >= 0], place] = np.floor(prices[place] * similarities[slots >= 0] + 0.5)
    starts = pool.item_starts[: count + 1].tolist()
    slots = np.ascontiguousarray(pool.items["slot"][: starts[-1]])
    met = np.zeros((count, len(prices)))
    for row in range(count):
        own = gains[slots[starts[row] : starts[row + 1]]]
        items, needs = linear_sum_assignment(own, maximize=True)
        met[row, needs] = own[items, needs]
    return (prices - met) @ (offer.needs.facets[:, None] == np.arange(len(FACETS))) / offer.denominator


def baseline_seconds(workspace, job, size):
    """For each triple of criteria, the time on a sample scaled to `size`. The sample's skyline must be ours."""
    with workspace.scoring() as (snapshot, scorer):
        pool = max((segment.pool for segment in snapshot.segments("cv")), key=len)
        offer, count = scorer.offer(snapshot.profile("job", job)), min(SAMPLE, len(pool))
    start = time.perf_counter()
    costs = scipy_costs(offer, pool, count)
    scoring = time.perf_counter() - start
    for by in CRITERIA:
        start = time.perf_counter()
        front = paretoset(costs.take([FACETS.index(name) for name in by], axis=1), sense=["min"] * 3, distinct=False)
        seconds = scoring + time.perf_counter() - start
        found = workspace.skyline(job=job, by=by, among=pool.ids[:count]) if job.endswith("0") else None
        if found and sorted(point.cv for point in found) != [pool.id(row) for row in np.flatnonzero(front)]:
            raise SystemExit(f"The skyline of {job} on {by} differs from the baseline's.")
        yield seconds * size / count


def our_seconds(workspace, job, by):
    start = time.perf_counter()
    found = workspace.skyline(job=job, by=by)
    return time.perf_counter() - start, len(found)


def prepared(size, count):
    workspace = esco_workspace("million" if size == 1_000_000 else f"skyline-{size}")
    with workspace.store.reading() as snapshot:
        market, people, known = Market(snapshot.taxonomy), snapshot.count("cv"), set(snapshot.ids("job"))
    if not people:
        bulk_load(workspace, "cv", market.people(size))
    jobs = list(market.jobs(count + 1, prefix="skyline", all_facets=True))
    bulk_load(workspace, "job", [job for job in jobs if job.id not in known])
    return workspace, people or size, [job.id for job in jobs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=20)
    options = parser.parse_args()
    workspace, size, (*jobs, warm_up) = prepared(options.size, options.jobs)
    our_seconds(workspace, warm_up, CRITERIA[0])
    paretoset(np.eye(3), sense=["min"] * 3, distinct=False)
    ours = np.array([[our_seconds(workspace, job, by) for by in CRITERIA] for job in jobs])
    theirs = np.array([list(baseline_seconds(workspace, job, size)) for job in jobs])
    ratios = theirs / ours[:, :, 0]
    print(f"{size:,} profiles; medians over {len(jobs)} jobs of 15 requirements; whole calls of Workspace.skyline.")
    print(f"The baseline is timed on up to {SAMPLE:,} profiles and scaled; its skylines equal ours where checked.")
    print(f"{'criteria':34}{'results':>8}{'SciPy, s':>10}{'hrmatch, ms':>13}{'times':>8}{'worst':>8}")
    for place, by in enumerate(CRITERIA):
        seconds, results = np.median(ours[:, place], axis=0)
        print(
            f"{', '.join(by):34}{results:8.0f}{np.median(theirs[:, place]):10.2f}{1000 * seconds:13.1f}"
            f"{np.median(ratios[:, place]):8.0f}{ratios[:, place].min():8.0f}"
        )
    print(f"Median of all: {statistics.median(ratios.ravel()):.0f} times faster")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
