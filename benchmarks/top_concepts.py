"""Exact top-k over structured profiles, beside SciPy's assignment on every profile and bm25s.

python benchmarks/top_concepts.py load     # once; a few minutes
python benchmarks/top_concepts.py
"""

import argparse

import numpy as np
from pools import Market, bulk_load, esco_workspace
from scipy.optimize import linear_sum_assignment
from timing import memory, spread, timed

from hrmatch import load_costs

QUERIES = 100
SAMPLE = 20_000


def load(workspace, size):
    with workspace.store.reading() as snapshot:
        market = Market(snapshot.taxonomy)
    bulk_load(workspace, "cv", market.people(size))
    for requirements in (15, 50):
        bulk_load(workspace, "job", market.jobs(QUERIES, requirements, prefix=f"r{requirements}-"))


def scipy_seconds(workspace, job, costs):
    """Per profile: one look-up in a ready table of savings, and one assignment. Nothing else is counted."""
    with workspace.scoring(costs) as (snapshot, scorer):
        offer, pool = scorer.offer(snapshot.profile("job", job)), snapshot.segments("cv")[0].pool
        needs, haves = offer.needs, offer.haves(pool)
    near = np.repeat(np.arange(len(offer.near_keys)), np.diff(needs.near_starts))
    savings = np.zeros((len(offer.near_keys) + 1, len(needs.prices)))
    savings[near, needs.near_needs] = needs.near_similarities * needs.prices.sum(axis=1)[needs.near_needs]
    table = savings[haves.near] + (savings[haves.near] > 0) * np.maximum(haves.deletions, 0)[:, None]
    starts = pool.item_starts[: SAMPLE + 1]
    profiles = np.split(pool.items["slot"][: starts[-1]].astype(np.int64), starts[1:-1])

    def solve_all():
        for slots in profiles:
            matrix = table[slots]
            matrix[linear_sum_assignment(matrix, maximize=True)].sum()

    return timed(solve_all)[0] / len(profiles)


def case(workspace, size, name, requirements=15, k=10, deletion=0.0):
    costs = load_costs("concepts").changed(deletion={"skills": deletion}) if deletion else "concepts"
    jobs = [f"r{requirements}-{number:05}" for number in range(QUERIES)]
    workspace.top(job=jobs[-1], k=k, costs=costs)
    runs = [timed(workspace.top, job=job, k=k, costs=costs) for job in jobs[:-1]]
    assert all(found.exact and len(found) == k for _, found in runs)
    seconds = [own for own, _ in runs]
    baseline = size * np.median([scipy_seconds(workspace, job, costs) for job in jobs[:5]])
    print(f"{name:24} {spread(seconds)}; SciPy {baseline:.1f} s; {baseline / np.median(seconds):.0f} times", flush=True)


def bm25(workspace):
    import bm25s
    from bm25s.tokenization import Tokenized

    with workspace.store.reading() as snapshot:
        taxonomy, documents = snapshot.taxonomy, []
        for segment in snapshot.segments("cv"):
            concepts = taxonomy.numbers_of_keys(segment.pool.keys)[segment.pool.items["slot"]]
            documents += [own.tolist() for own in np.split(concepts, segment.pool.item_starts[1:-1])]
        jobs = [snapshot.profile("job", f"r15-{number:05}") for number in range(QUERIES)]
    index = bm25s.BM25(backend="numba")
    index.index(Tokenized(documents, {uri: n for n, uri in enumerate(taxonomy.uris)}), show_progress=False)
    queries = [[[need.concepts[0] for need in job.requirements]] for job in jobs]
    seconds = [timed(index.retrieve, query, k=10, show_progress=False)[0] for query in queries]
    print(f"bm25s, no substitution   {spread(seconds[1:])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", nargs="?", choices=["load", "hrmatch"])
    parser.add_argument("--size", type=int, default=1_000_000)
    arguments = parser.parse_args()
    workspace = esco_workspace("million" if arguments.size == 1_000_000 else f"structured-{arguments.size}")
    if arguments.step == "load":
        return load(workspace, arguments.size)
    case(workspace, arguments.size, "top 10, 15 requirements")
    print(f"Memory: {memory()}")
    case(workspace, arguments.size, "deletion cost 0.1", deletion=0.1)
    case(workspace, arguments.size, "deletion cost -0.05", deletion=-0.05)
    case(workspace, arguments.size, "50 requirements", requirements=50)
    case(workspace, arguments.size, "k = 100", k=100)
    print(f"Memory: {memory()}")
    return None if arguments.step else bm25(workspace)


if __name__ == "__main__":
    main()
