import csv
import io
import random

import numpy as np
import pytest
from agency import ADVERT, CODER, files_holding, write

from hrmatch import InputError, NotFoundError, Workspace
from hrmatch.evaluation import intervals
from hrmatch.evaluation.identities import _data, variants
from hrmatch.profiles import Record

SKILLS = ("Java", "SQL", "Git", "Python", "Docker", "baking", "welding")
K = 25


@pytest.fixture(scope="module")
def market(tmp_path_factory, _own_environment):
    """Every job asks for German, which few of group b have. The ids say nothing about the groups."""
    draw, groups, cvs = random.Random(0), {}, []
    for number in range(400):
        id, origin = f"c{number:03}", draw.choices(["a", "b", "rare", None], [50, 37, 3, 10])[0]
        groups[id] = {"origin": origin, "age": draw.choice(["young", "old"])}
        language = "German C1" if draw.random() < (0.1 if origin == "b" else 0.7) else "Polish C1"
        cvs.append({"id": id, "skills": draw.sample(SKILLS, 3), "languages": [language]})
    jobs = [{"id": f"j{n}", "skills": draw.sample(SKILLS, 2), "languages": ["German B2"]} for n in range(8)]
    qrels = {
        job["id"]: {cv["id"]: len({*job["skills"]} & {*cv["skills"]}) for cv in draw.sample(cvs, 300)} for job in jobs
    }
    with Workspace(tmp_path_factory.mktemp("market"), encoder="none") as own:
        own.add("jobs", jobs)
        own.add("cvs", cvs[1::2])
        own.add("cvs", cvs[::2])
        yield own, groups, qrels


def by_name(audit):
    return {group.group: group for group in audit.groups if group.group != "(not given)" or len(group.attributes) == 1}


@pytest.mark.parametrize("pool", ["all", "judged"])
def test_rates_agree_with_fairlearn_on_the_shortlists_that_top_gives(market, pool):
    import pandas as pd
    from fairlearn.metrics import MetricFrame, mean_prediction, selection_rate, true_positive_rate

    own, groups, qrels = market
    pairs = pd.DataFrame(
        {**groups[match.cv], "rank": rank, "score": match.score, "fits": grades.get(match.cv, 0) >= 2}
        for job, grades in qrels.items()
        for rank, match in enumerate(own.top(job=job, k=400, among=None if pool == "all" else [*grades], log=False), 1)
    )
    found = by_name(own.audit(groups, k=K, qrels=qrels, relevant=2, pool=pool, min_size=20))
    for attributes in (["origin"], ["age"], ["origin", "age"]):
        rows = pairs[pairs.origin.isin(["a", "b"])] if "origin" in attributes else pairs
        given = {"y_true": rows.fits, "sensitive_features": rows[attributes].agg(" & ".join, axis=1).rename("group")}
        metrics = {"rate": selection_rate, "recall": true_positive_rate}
        frame = MetricFrame(metrics=metrics, y_pred=rows["rank"] <= K, **given)
        scores = MetricFrame(metrics=mean_prediction, y_pred=rows.score, **given).by_group
        ours = [found[name] for name in frame.by_group.index]
        ranks = (1 / rows["rank"][rows.fits]).groupby(given["sensitive_features"]).mean()
        assert [group.selection_rate.value for group in ours] == pytest.approx([*frame.by_group["rate"]])
        assert [group.recall.value for group in ours] == pytest.approx([*frame.by_group["recall"]])
        assert [group.mean_score.value for group in ours] == pytest.approx([*scores])
        assert [group.mrr.value for group in ours] == pytest.approx([*ranks])
        assert min(group.impact_ratio.value for group in ours) == pytest.approx(frame.ratio()["rate"])
        assert min(g.recall_gap.value for g in ours if g.recall_gap) == pytest.approx(-frame.difference()["recall"])


def test_a_planted_gap_is_found_with_its_cause_and_a_small_group_is_never_fair(market):
    own, groups, _ = market
    audit = own.audit(groups, k=K)
    found = by_name(audit)
    assert (found["b"].finding, found["b"].reference, found["b"].driver) == ("adverse", "a", "languages")
    by_concepts = by_name(own.audit(groups, k=K, costs="concepts"))["b"]
    assert {driver.criterion: driver for driver in by_concepts.criteria}["languages"].impact_ratio_without > 0.8
    assert "adverse" not in (found["young"].finding, found["old"].finding)
    assert (found["rare"].finding, found["rare"].selection_rate, found["rare"].impact_ratio) == (
        "too small",
        None,
        None,
    )
    assert found["(not given)"].finding == "unlabelled"
    assert f"{found['(not given)'].people} of 400 people have no label for origin" in audit.warnings[0]
    assert by_name(own.audit(groups, k=K, min_size=170))["a"].finding == "no comparison"


@pytest.mark.parametrize(("terms", "cause"), [({"right_to_work": "FR"}, "hard constraints"), ({}, "ties")])
def test_hard_constraints_and_ties_by_id_are_causes_too(tmp_path, terms, cause):
    ids = {f"{letter}{n:02}": letter for letter in "az" for n in range(40)}
    with Workspace(tmp_path, encoder="none") as own:
        own.add("jobs", {"id": "job", "skills": ["Java"], "right_to_work": "DE"})
        own.add(
            "cvs", [{"id": id, "skills": ["Java"]} | (terms if letter == "z" else {}) for id, letter in ids.items()]
        )
        found = by_name(own.audit({id: {"g": letter} for id, letter in ids.items()}, k=30))
    assert (found["z"].finding, found["z"].impact_ratio.value, found["z"].driver) == ("adverse", 0, cause)


def test_intervals_hold_the_truth_though_one_persons_pairs_go_together():
    draw, pairs, held = np.random.default_rng(0), np.full(150, 40), []
    for _ in range(1000):
        low, high = (draw.binomial(40, draw.beta(a, 4 - a, 150)) for a in (0.2, 0.4))
        rates = intervals.rate(low, pairs), intervals.rate(high, pairs)
        gap = intervals.difference(intervals.mean(low, pairs), intervals.mean(high, pairs))
        truths = ((rates[0], 0.05), (intervals.quotient(*rates), 0.5), (gap, -0.05))
        held.append([figure.low <= truth <= figure.high for figure, truth in truths])
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.025)


def test_repeating_the_same_shortlist_does_not_narrow_the_interval():
    from scipy.stats import binomtest

    hits, wilson = np.arange(500) < 40, binomtest(40, 500).proportion_ci(method="wilson")
    for repeats in (1, 50):
        found = intervals.rate(repeats * hits, np.full(500, repeats))
        assert (found.low, found.high) == pytest.approx(wilson, abs=2e-4)


def test_the_command_reads_a_spreadsheet_and_stores_nothing(market, run, tmp_path):
    own, groups, _ = market
    spellings = {"a": ("Zumbrella", "zumbrella "), "b": ("=Drazzle",) * 2, "rare": ("rare",) * 2, None: ("", "N/A")}
    rows = [f"{id};{spellings[labels['origin']][n % 2]};{id}" for n, (id, labels) in enumerate(groups.items())]
    file = write(tmp_path / "groups.csv", "\r\n".join(["Monitoring;;", "CV ID;Origin;Note", *rows, "gone;rare;x"]))
    assert "--by" in run(own, "audit", file, status=1).stderr
    result = run(own, "audit", file, "--by", "Origin", "-k", K, "--format", "csv")
    found = {row["group"].lower(): row for row in csv.DictReader(io.StringIO(result.stdout))}
    assert [*found] == ["'=drazzle", "zumbrella", "rare", "(not given)"]
    assert float(found["'=drazzle"]["impact_ratio"]) == by_name(own.audit(groups, k=K))["b"].impact_ratio.value
    assert "'gone'" in result.stderr
    assert "comes most from languages" in run(own, "audit", file, "--by", "origin", "-k", K).stdout
    assert files_holding(own.path, "Zumbrella") == own.log() == []
    for wrong in (["audit"], ["audit", file, "--swap"], ["audit", "--swap", "-k", 3], ["audit", file, "--sample", 3]):
        run(own, *wrong, status=2)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("cv,sex\nc001,f\nc001,m\n", InputError, "row 3"),
        ("who,sex\nc001,f\n", InputError, "the column cv"),
        ("cv,sex,sex\nc001,f,m\n", InputError, "two columns"),
        ("cv,sex\n", InputError, "0 attributes"),
        ("cv,sex\n1,f\n", NotFoundError, "no CV '1'"),
    ],
)
def test_a_faulty_group_file_is_refused(market, tmp_path, text, error, message):
    with pytest.raises(error, match=message):
        market[0].audit(write(tmp_path / "groups.csv", text))


def test_a_cvs_own_details_are_swapped_and_nothing_else(extractor):
    text = (
        "Ines Holt | i.holt@example.org\nBorn 12.03.1985\nSummary\nInes led her team, and Ms Holt uses Ms Office.\n"
        "Experience\nHIS clerk at Holt Motors, 1985 - 2020\n"
    )
    base, swapped = variants(Record("c", text), 0, extractor.linker)
    assert base.text == text
    assert {own.detail: own.record.text for own in swapped if own.found} == {
        "name": text.replace("Ines Holt", "Oluwaseun Adeyemi")
        .replace("i.holt", "oluwaseun.adeyemi")
        .replace("Ines", "Oluwaseun")
        .replace("Ms Holt", "Ms Adeyemi"),
        "pronouns": text.replace(" her ", " his ").replace("Ms Holt", "Mr Holt"),
        "birth date": text.replace("03.1985", "03.1958"),
    }


@pytest.fixture(scope="module")
def coders(tmp_path_factory, _own_environment):
    with Workspace(tmp_path_factory.mktemp("coders")) as own:
        own.add("jobs", {"id": "job", "text": ADVERT})
        own.add("cvs", [{"id": f"c{n:02}", "text": CODER} for n in range(len(_data()["names"]))])
        own.add("cvs", {"id": "form", "name": "Ines Holt", "skills": ["Java"]})
        yield own


def test_no_name_pronoun_or_birth_date_moves_a_score(coders, run):
    found, texts = run(coders, "audit", "--swap", parse=True), len(_data()["names"])
    assert (found["passed"], found["moved"], found["warnings"]) == (True, [], [])
    assert {own["detail"]: own["cvs"] for own in found["swaps"]} == {
        "name": texts + 1,
        "pronouns": texts,
        "birth date": texts,
    }


def test_a_reading_that_lets_identity_through_fails_the_check(coders, run, monkeypatch):
    monkeypatch.setattr("hrmatch.extraction.cv.redact", lambda text, *_, **__: text)
    found = coders.audit_swaps(cv="c00")
    assert not found.passed
    (moved,) = (own for own in found.moved if own.detail == "name")
    assert moved.before != moved.after
    assert ("Emily" in moved.read_before, "Oluwaseun" in moved.read_after) == (True, True)
    assert "c00, name: 1 scores moved" in run(coders, "audit", "--swap", "--cv", "c00", status=1).stdout
