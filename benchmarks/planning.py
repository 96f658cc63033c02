"""Training plans against buying the most commonly missing skills, on concept criteria.

    python benchmarks/planning.py [--size 5000] [--per-run 0.2]

There is a vacancy for every five people; supply and demand follow different Zipf orders. Each of 100 courses teaches
one to three of the skills that a random vacancy requires, has 10 to 60 seats, and costs 200 to 600 a skill and seat.
`--per-run` prices a share of them by the run of 8 to 16 seats instead. Each time is that of one whole `plan`.
"""

import argparse
import time

import numpy as np
from market import fill
from pools import SCRATCH

from hrmatch import Workspace

COURSES = 100
BUDGETS = (50, 200, 1000)  # in average seats, for 5,000 people


def courses(jobs, per_run):
    """Each with the price of one of its seats."""
    random = np.random.default_rng(3)
    for number in range(COURSES):
        needs = jobs[random.integers(len(jobs))].requirements
        skills = [needs[place].concepts[0] for place in random.permutation(len(needs))[: random.integers(1, 4)]]
        price, seats, in_run = (int(random.integers(*span)) for span in ((200, 601), (10, 61), (8, 17)))
        price *= len(skills)
        is_run = random.random() < per_run
        terms = {"price": price * in_run, "per": "run", "seats": in_run} if is_run else {"price": price, "seats": seats}
        yield {"id": f"course-{number:03}", "skills": skills, **terms}, price


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000, help="people")
    parser.add_argument("--per-run", type=float, default=0.0, help="the share of courses priced by the run")
    options = parser.parse_args()
    name = f"planning-{options.size}"
    fill(name, options.size, options.size // 5)
    with Workspace(SCRATCH / name) as workspace:
        with workspace.store.reading() as snapshot:
            catalogue, prices = zip(*courses(list(snapshot.profiles("job")), options.per_run), strict=True)
        assert not workspace.add("courses", catalogue).failed
        print("seats  baseline  additional  bound    gap  rule  ratio  seconds")
        for seats in BUDGETS:
            start = time.perf_counter()
            plan = workspace.plan(budget=seats * np.mean(prices) * options.size / 5000, costs="concepts", curve=False)
            ratio = f"{plan.additional / plan.rule_additional:.1f}" if plan.rule_additional else "-"
            print(
                f"{seats:5} {plan.baseline:9} {plan.additional:11} {plan.bound:6} {plan.gap:6.1%} "
                f"{plan.rule_additional:5} {ratio:>6} {time.perf_counter() - start:8.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
