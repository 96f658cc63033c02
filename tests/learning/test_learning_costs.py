import csv
import io
from itertools import combinations

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from hrmatch import InputError, NotFoundError, Workspace, load_costs
from hrmatch.learning.dials import Dial, Panel
from hrmatch.learning.feedback import Choice, Grade, Pair
from hrmatch.learning.label_files import read_verdicts
from hrmatch.learning.mismatch import Mismatch, Sample
from hrmatch.learning.validation import agreement
from hrmatch.scoring.scorer import Scorer
from hrmatch.users import acting_as

DEFAULT, CONCEPTS = load_costs("default"), load_costs("concepts")
EMPLOYER = DEFAULT.changed(applicant={"beta": 0})
STRICT = EMPLOYER.changed(deletion={"skills": 2.0})
JOB = "warehouse-lead"


class Profiles(dict):
    def profile(self, kind, id):
        return self[id]


@pytest.fixture(scope="module")
def applicants(demo):
    """Twenty for each job, without the best few, on whom every expert would agree."""
    return {job.id: [match.cv for match in demo.top(job=job.id, k=32)[12:]] for job in demo.list("jobs")}


def scores(demo, costs, applicants):
    found = {job: {m.cv: m.score for m in demo.top(job=job, k=20, among=cvs, costs=costs)} for job, cvs in applicants}
    return {job: dict(sorted(own.items())) for job, own in found.items() if len(own) == 20}


def graded(truth, per_job=10):
    """By the quartiles of all scores, with a fifth of the grades off by one."""
    random, cuts = (
        np.random.default_rng(0),
        np.quantile([list(own.values()) for own in truth.values()], [0.25, 0.5, 0.75]),
    )
    slip = lambda: random.choice([-1, 0, 1], p=[0.1, 0.8, 0.1])  # noqa: E731
    return {
        job: {cv: int(np.clip(np.searchsorted(cuts, own[cv]) + slip(), 0, 3)) for cv in list(own)[:per_job]}
        for job, own in truth.items()
    }


@settings(max_examples=60)
@given(data=st.data(), costs=reference.cost_models())
def test_the_formula_equals_the_scorer_at_the_start(taxonomy, today, data, costs):
    profiles = Profiles({id: data.draw(reference.people(taxonomy, id)) for id in "ab"})
    profiles |= {id: data.draw(reference.jobs(taxonomy, id)) for id in "jk"}
    sample = Sample(Scorer(taxonomy, costs, today), profiles, [Pair(job, cv) for job in "jk" for cv in "ab"])
    additive, rewards = costs.prices.weighting == "additive", sample.scorer.price_list.rewards
    formula = Mismatch(sample, "employer").formula(Panel(costs, taxonomy, ()), additive, rewards)
    assert formula(np.zeros(0)) == pytest.approx(sample.mismatches(costs, "employer"), abs=1e-4)


def test_the_formula_follows_the_scorer_far_from_the_start(demo, applicants):
    moves = {
        ("insertion", "licences"): 1.0,
        ("insertion", "subtrees", "personal skills"): 0.5,
        ("deletion", "education"): 0.5,
        ("paths", "decay"): 0.5,
        ("prices", "preferred"): -0.5,
        ("employer", "role"): 0.7,
        ("sections", "experience"): -0.7,
    }
    with demo.scoring() as (snapshot, scorer):
        sample = Sample(scorer, snapshot, [Pair(job, cv) for job, cvs in applicants.items() for cv in cvs[:4]])
    panel, setting = Panel(DEFAULT, scorer.taxonomy, [Dial(key, 1, 1) for key in moves]), np.array([*moves.values()])
    mismatch = Mismatch(sample, "employer")
    for weighting in ("multiplicative", "additive"):
        true = sample.mismatches(panel.costs(setting, weighting=weighting), "employer")
        errors = np.abs(mismatch.formula(panel, weighting == "additive", False)(setting) - true)
        assert errors.mean() < 0.01 and np.abs(true - sample.mismatches(DEFAULT, "employer")).mean() > 0.1


@given(rows=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=12))
def test_agreement_counts_every_comparison(rows):
    grades = [Grade("employer", Pair("j", str(at)), grade) for at, (grade, _) in enumerate(rows)]
    right = [(np.sign((a - b) * (y - x)) + 1) / 2 for (a, x), (b, y) in combinations(rows, 2) if a != b]
    found = agreement(grades, {own.pair: at for at, own in enumerate(grades)}, np.array([x for _, x in rows]))
    assert found == ({"j": pytest.approx(np.mean(right))} if right else {})


@pytest.mark.parametrize(
    ("start", "changes", "words"),
    [
        (EMPLOYER, {"deletion": {"skills": 0.6}}, "penalises extra skills"),
        (EMPLOYER, {"insertion": {"licences": 12}}, "values licences"),
        (
            CONCEPTS,
            {
                "insertion": {"subtrees": {"personal skills": 1}},
                "deletion": {"skills": -0.1},
                "prices": {"reward_cap": 0.95},
            },
            "rewards extra skills",
        ),
    ],
)
def test_planted_costs_are_recovered_and_told(demo, applicants, start, changes, words):
    jobs, expert = list(applicants.items()), start.changed(**changes)
    learned = demo.costs_learn(graded(scores(demo, expert, jobs[::3] + jobs[1::3])), costs=start)
    assert any(words in finding for finding in learned.findings)
    ours, truth = (scores(demo, costs, jobs[2::3]) for costs in (learned.costs, expert))
    assert np.mean([spearmanr([*ours[job].values()], [*truth[job].values()])[0] for job in truth]) > 0.9
    assert learned.costs.applicant == start.applicant


@pytest.mark.parametrize("form", ["rank", "choice", "outcome"])
def test_fifty_labels_of_any_form_teach_the_same(agency, applicants, run, tmp_path, form):
    truth = scores(agency, STRICT, list(applicants.items())[::4])
    ranked = {job: sorted(list(own)[:5], key=own.get, reverse=True) for job, own in truth.items()}
    lines = {
        "rank": ["Job;CV;Rank", *(f"{j};{cv};{at + 1}" for j, cvs in ranked.items() for at, cv in enumerate(cvs))],
        "choice": [
            "job,winner,loser",
            *(f"{j},{c[a]},{c[b]}" for j, c in ranked.items() for a, b in combinations(range(5), 2) if b > a + 1),
        ],
        "outcome": [
            "Hires 2026,,",
            "vacancy id,candidate,decision",
            *(f"{j},{cv},{'Hired' if at < 2 else 'no'}" for j, cvs in ranked.items() for at, cv in enumerate(cvs)),
        ],
    }[form]
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    said = run(agency, "costs", "learn", tmp_path / "labels.csv", "-o", tmp_path / "ours.toml").stdout
    learned = load_costs(tmp_path / "ours.toml")
    assert "is better" in said
    assert "penalises extra skills" in said and "penalises extra skills" in (tmp_path / "ours.toml").read_text()
    assert learned.deletion.skills > 0 and (learned.employer.beta == 1) == (form != "outcome")
    assert agency.costs_show().name == "default"


def test_a_model_that_is_no_better_is_not_put_to_use(agency, applicants):
    truth = scores(agency, EMPLOYER, list(applicants.items())[:15])
    learned = agency.costs_learn(graded(truth), use=True)
    assert not learned.better and not learned.in_use and "no better than default" in learned.verdict
    assert agency.costs_show().name == "default"
    one = agency.costs_learn(graded(scores(agency, STRICT, [(JOB, applicants[JOB])])), use=True)
    assert not one.in_use and "at least two jobs" in one.verdict


def test_each_users_kept_labels_give_a_model_of_their_own(agency, applicants, run):
    for job, own in graded(scores(agency, STRICT, list(applicants.items())[::3]), 8).items():
        for cv, grade in own.items():
            with acting_as("ana"):
                agency.label(job=job, cv=cv, accept=grade < 2)
                agency.label(job=job, cv=cv, accept=grade >= 2)
    run(agency, "label", "reject", "--job", JOB, "--cv", "marta-kowal", "--reason", "Asked for nights")
    assert [own.reason for own in agency.labels(job=JOB, cv="marta-kowal") if own.user != "ana"] == ["Asked for nights"]
    learned = agency.costs_learn(user="ana", name="ana", use=True)
    assert learned.in_use and agency.costs_show().name == "ana@1" and agency.costs_show().deletion.skills > 0
    with pytest.raises(InputError, match="no labels by bo"):
        agency.costs_learn(user="bo")
    with pytest.raises(NotFoundError):
        agency.label(job=JOB, cv="nobody", accept=True)


def test_applicants_responses_teach_their_side_alone(demo, applicants):
    expert, rows = DEFAULT.changed(applicant={"distance": 2.0, "wishes": 0.05}), []
    for cv in sorted({cvs[0] for cvs in applicants.values()}):
        for match in demo.top(cv=cv, k=8):
            found = demo.explain(job=match.job, cv=cv, costs=expert).criteria
            rows.append({"job": match.job, "cv": cv, "d": sum(own.penalty for own in found if own.side == "applicant")})
    even = np.median([row["d"] for row in rows])
    learned = demo.costs_learn([row | {"response": "accepted" if row["d"] < even else "declined"} for row in rows])
    own = learned.costs.applicant
    assert learned.better and own.distance / own.wishes > 3 and own.beta != 1
    assert learned.costs.employer == DEFAULT.employer
    assert learned.costs.insertion == DEFAULT.insertion and learned.costs.deletion == DEFAULT.deletion


def test_beta_puts_an_even_chance_at_one_half(demo, applicants):
    truth = scores(demo, CONCEPTS, applicants.items())
    rows = [{"job": job, "cv": cv, "outcome": score > 0.3} for job, own in truth.items() for cv, score in own.items()]
    learned = demo.costs_learn(rows, costs="concepts")
    ours = scores(demo, learned.costs, applicants.items())
    assert np.mean([(ours[row["job"]][row["cv"]] > 0.5) == row["outcome"] for row in rows]) > 0.95


def test_suggestions_are_new_shuffled_and_can_be_graded_as_printed(demo, run, tmp_path):
    jobs = [JOB, "export-adviser"]
    first = demo.costs_suggest(job=jobs, k=10, seed=1)
    assert first == demo.costs_suggest(job=jobs, k=10, seed=1) != demo.costs_suggest(job=jobs, k=10, seed=2)
    printed = run(
        demo, "costs", "suggest", "--job", jobs[0], "--job", jobs[1], "-k", 10, "--seed", 1, "--format", "csv"
    )
    rows = list(csv.DictReader(io.StringIO(printed.stdout)))
    assert [(row["job"], row["cv"]) for row in rows] == [(pair.job, pair.cv) for pair in first]
    (tmp_path / "grades.csv").write_text(printed.stdout.replace(",,", ",2,", 7))
    then = demo.costs_suggest(tmp_path / "grades.csv", job=jobs, k=10, seed=1)
    assert len(set(then)) == 10 and not set(then) & set(first[:7])


def read(demo, tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    with demo.store.reading() as snapshot:
        return read_verdicts(tmp_path / "labels.csv", snapshot)


def test_a_shortlists_own_rank_and_score_are_not_taken_for_verdicts(demo, tmp_path):
    pair = Pair(JOB, "marta-kowal")
    text = f"rank,cv,job,score,outcome,response\n1,{pair.cv},{JOB},0.78,rejected,yes\n2,dele-akande,{JOB},0.5,pending,"
    assert read(demo, tmp_path, text) == [Grade("employer", pair, 0), Grade("applicant", pair, 1)]
    assert read(demo, tmp_path, f"{JOB}\t0\t{pair.cv}\t3\n") == [Grade("employer", pair, 3, "grade")]
    assert read(demo, tmp_path, f"cv,better,worse\n{pair.cv},{JOB},export-adviser") == [
        Choice("applicant", pair, Pair("export-adviser", pair.cv))
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"job,cv,outcome\n{JOB},marta-kowal,withdrawn", "row 2.*withdrawn.*accepted or rejected"),
        (f"job,cv,rank\n{JOB},marta-kowal,1.5", "row 2.*1 for the best"),
        (f"job,cv,grade\n{JOB},nobody,1", "row 2.*no CV 'nobody'"),
        (f"job,cv,grade\n{JOB},marta-kowal,", "no row holds a verdict"),
        (f"job,better,worse\n{JOB},marta-kowal,marta-kowal", "row 2.*two different ids"),
        (f"job,cv,grade,side\n{JOB},marta-kowal,1,boss", "employer or applicant"),
        ("job,cv,mood\na,b,c", "head its columns"),
    ],
)
def test_a_bad_label_is_named_by_its_row(demo, tmp_path, text, message):
    with pytest.raises((InputError, NotFoundError), match=message):
        read(demo, tmp_path, text)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("costs", ["default", "overlap", DEFAULT.changed(employer={"concepts": 0, "lexical": 0})])
@pytest.mark.parametrize(
    "labels",
    [
        {"j": {"a": 1}},
        {"j": {"a": 2, "b": 2}, "vague": {"a": 2}},
        {"vague": {"a": 3, "b": 0}, "blank": {"a": 0, "b": 3}},
        {"j": {"a": 3, "b": 0}, "vague": {"a": 3, "b": 0}},
        [{"job": "j", "cv": "a", "response": "yes"}, {"job": "j", "cv": "b", "response": "no"}],
    ],
)
def test_labels_that_can_teach_nothing_change_no_order(tmp_path, costs, labels):
    with Workspace(tmp_path / "few", encoder="none") as few:
        few.add("cvs", {"id": "a", "skills": ["Java", "SQL"]}, {"id": "b", "skills": ["baking"]})
        few.add(
            "jobs", {"id": "j", "skills": ["Java"]}, *({"id": id, "text": "Apply now"} for id in ("vague", "blank"))
        )
        learned = few.costs_learn(labels, costs=costs)
        assert not learned.better
        assert [m.cv for m in few.top(job="j", costs=learned.costs)] == ["a", "b"]
        assert len(few.costs_suggest(labels, costs=costs, k=2)) == 2
