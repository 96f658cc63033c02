"""Learning cost models: from simulated experts with planted costs, from flat weights, and against the clock.

    python benchmarks/learning.py [planted] [flat] [speed]

An expert grades ten of a vacancy's best hundred real CVs, by the quartiles of their own scores over all vacancies.
A fifth of the grades are then moved by one. Spearman is the mean within vacancies that had no label.
"""

import sys
import tempfile

import numpy as np
from data import livecareer, new_york_postings
from pools import SCRATCH
from ranking import filled, grades
from scipy.stats import spearmanr
from sklearn.metrics import ndcg_score
from timing import timed

from hrmatch import Workspace, load_costs
from hrmatch.profiles import FACETS
from hrmatch.search.top_cvs import top_cvs

AS_OF = "2015-01-01"  # no posting has closed
NEW_JOBS, PER_JOB, REPEATS = 30, 10, 8


def experts(start):
    """Each model, with the changes whose signs must be recovered."""
    return {
        "punishes overqualification": (
            start.changed(deletion={"skills": 0.15, "education": 2.0, "occupations": 0.5}),
            lambda costs: costs.deletion.skills > 0 and costs.deletion.education > 0,
        ),
        "rewards overqualification": (
            start.changed(
                insertion={"subtrees": {"personal skills": 1.0}},
                deletion={"education": -0.45},
                prices={"reward_cap": 0.95},
            ),
            lambda costs: costs.deletion.education < 0,
        ),
        "prizes education": (
            start.changed(insertion={"education": 8.0}),
            lambda costs: costs.insertion.education / costs.insertion.skills > start.insertion.education,
        ),
    }


def agency():
    """Real CVs and adverts, and a short vacancy made of each advert's five weightiest requirements."""
    workspace = Workspace(SCRATCH / "learning")
    if not workspace.path.exists():
        filled(workspace.path, with_esco=False).add("jobs", new_york_postings()[::20])
    with workspace.store.reading() as snapshot:
        adverts = [job for job in snapshot.profiles("job") if not job.id.startswith("short")]
    workspace.add("jobs", [shortened(job) for job in adverts if job.requirements])
    return workspace


def shortened(job):
    record = {"id": f"short-{job.id}", "title": job.title}
    for need in sorted(job.requirements, key=lambda need: -need.steps[0].weight)[:5]:
        record.setdefault(need.facet, []).append({"any_of": list(need.concepts)})
    return record


def scores(workspace, costs, applicants):
    with workspace.scoring(costs, AS_OF) as (snapshot, scorer):
        ids = sorted({cv for cvs in applicants.values() for cv in cvs})
        pool = scorer.pack(*(snapshot.profile("cv", id) for id in ids))
        return {
            job: scorer.offer(snapshot.profile("job", job)).score(pool, np.searchsorted(ids, cvs)).scores
            for job, cvs in applicants.items()
        }


def graded(truth, applicants, jobs, count, random):
    cuts = np.quantile(np.concatenate(list(truth.values())), [0.25, 0.5, 0.75])
    picks = [
        (job, at) for job in jobs for at in random.permutation(len(truth[job]))[: max(PER_JOB, -(-count // len(jobs)))]
    ]
    found = {}
    for job, at in picks[:count]:
        grade = int(np.searchsorted(cuts, truth[job][at]))
        if random.random() < 0.2:
            grade += 1 if grade == 0 else -1 if grade == 3 else random.choice([-1, 1])
        found.setdefault(job, {})[applicants[job][at]] = int(grade)
    return found


def shortlists(workspace, short=False):
    with workspace.scoring(None, AS_OF) as (snapshot, scorer):
        return {
            job.id: [hit.id for hit in top_cvs(scorer.offer(job), snapshot.segments("cv"), 100).hits]
            for job in snapshot.profiles("job")
            if job.requirements and job.id.startswith("short") == short
        }


def spearman(ours, truth):
    return np.nanmean([spearmanr(ours[job], truth[job])[0] for job in ours])


def planted(workspace, counts=(25, 50, 100, 200, 400), repeats=REPEATS):
    for short, start in ((False, load_costs("default")), (True, load_costs("concepts"))):
        applicants = shortlists(workspace, short)
        usual = scores(workspace, start, applicants)
        for name, (expert, has_signs) in experts(start).items():
            truth = scores(workspace, expert, applicants)
            print(
                f"\n{name}, {'short vacancies' if short else 'adverts'}: {start.name} has {spearman(usual, truth):.3f}"
            )
            for count in counts:
                found = []
                for seed in range(repeats):
                    random = np.random.default_rng(seed)
                    jobs = random.permutation(list(applicants)).tolist()
                    labels = graded(truth, applicants, jobs[NEW_JOBS:], count, random)
                    learned = workspace.costs_learn(labels, costs=start, as_of=AS_OF)
                    ours = scores(workspace, learned.costs, {job: applicants[job] for job in jobs[:NEW_JOBS]})
                    found.append((spearman(ours, truth), has_signs(learned.costs), learned.better))
                rho, signs, better = np.transpose(found)
                print(
                    f"  {count:4} labels: Spearman {rho.mean():.3f} (least {rho.min():.3f}), "
                    f"signs right in {signs.sum():.0f} of {repeats}, found better in {better.sum():.0f}",
                    flush=True,
                )
            print("   ", "; ".join(learned.findings))


def flat(workspace):
    """Each job is ranked by a model learned from the other nineteen."""
    judged, default = grades(), load_costs("default")
    weights = {name: 1.0 for name in default.employer.__struct_fields__ if getattr(default.employer, name)}
    level = default.changed(employer=weights, insertion=dict.fromkeys(FACETS, 1.0))

    def ndcg(costs, job):
        ranked = scores(workspace, costs, {job: list(judged[job])})[job]
        return ndcg_score([2 ** np.array(list(judged[job].values())) - 1], [ranked], k=10)

    print(f"\nnDCG@10 of the default: {np.mean([ndcg(default, job) for job in judged]):.3f}")
    for name, start in (("flat weights", level), ("words ten times the rest", level.changed(employer={"lexical": 10}))):
        found = []
        for job in judged:
            learned = workspace.costs_learn({other: judged[other] for other in judged if other != job}, costs=start)
            found.append((ndcg(start, job), ndcg(learned.costs, job)))
        print("  {}: {:.3f}, and after learning {:.3f}".format(name, *np.mean(found, axis=0)))
        print("   ", learned.verdict, "; ".join(learned.findings), flush=True)


def speed(workspace):
    applicants = shortlists(workspace)
    truth = scores(workspace, experts(load_costs("default"))["prizes education"][0], applicants)
    labels = graded(truth, applicants, list(applicants), 2000, np.random.default_rng(0))
    learning = timed(Workspace(workspace.path).costs_learn, labels, as_of=AS_OF)[0]
    with tempfile.TemporaryDirectory() as folder:
        cvs, fresh = livecareer()[::4], Workspace(folder)
        fresh.add("cvs", cvs[-1])
        importing = timed(fresh.add, "cvs", cvs[:500])[0]
    print(f"\n2,000 labels of {len(labels)} jobs: {learning:.1f} s. Importing 500 CVs: {importing:.1f} s.")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["planted", "flat", "speed"]:
        {"planted": planted, "flat": flat, "speed": speed}[part](agency())
