import json
import math
import random
import shutil
import stat

import numpy as np
import pytest

import hrmatch
from hrmatch import Workspace
from hrmatch.encoding.words import stems, word_keys
from hrmatch.errors import InputError, WorkspaceError
from hrmatch.learning import categories, category_quality
from hrmatch.learning.category_labels import read_labels
from hrmatch.learning.category_shap import shapley_values
from hrmatch.scoring.features import features_of
from hrmatch.scoring.pool import merge
from hrmatch.search import top_cvs, top_jobs

TRADES = {
    "Kitchen": ("Baker", "Chef", "knead dough;bake bread;plan menus;prepare sauces;keep the kitchen clean;order flour"),
    "Care": (
        "Nurse",
        "Carer",
        "dress wounds;give medication;wash residents;write care plans;support patients;lift safely",
    ),
    "Road": (
        "Driver",
        "Courier",
        "drive lorries;load pallets;plan routes;deliver parcels;check tyres;keep a tachograph",
    ),
}
SIZES = {"Kitchen": 9, "Care": 6, "Road": 3}
AS_OF = "2024-02-29"


def document(id, category, lead):
    generator = random.Random(id)
    *titles, duties = TRADES[category]
    said = generator.sample(duties.split(";"), 4)
    lines = [f"{lead} {duty}{' daily' * generator.randrange(2)}." for duty in said]
    return {"id": id, "text": "\n".join([generator.choice(titles), *lines])}


LABELS = {f"{name.lower()}{number}": name for name, size in SIZES.items() for number in range(size)}
CVS = [document(id, name, "I") for id, name in LABELS.items()]
CVS.append({"id": "listed", "occupations": ["baker"], "skills": ["knead dough"]})
JOBS = [document(f"{name.lower()}-job", name, "You will") for name in TRADES]
JOBS += [{"id": "bare", "title": "Baker"}, {**document("stated", "Road", "You will"), "category": "care"}]


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("categories") / "untrained") as agency:
        agency.add("cvs", CVS[::2])
        agency.add("cvs", CVS[1::2])
        agency.add("jobs", JOBS)
    return agency


@pytest.fixture(scope="module")
def trained(untrained):
    untrained.store.close()
    with Workspace(shutil.copytree(untrained.path, untrained.path.with_name("trained"))) as agency:
        agency.classify_train(LABELS)
    return agency


@pytest.fixture
def copy(trained, tmp_path):
    trained.store.close()
    with Workspace(shutil.copytree(trained.path, tmp_path / "copy")) as agency:
        yield agency


def hybrid(agency, job="kitchen-job"):
    return {match.cv: match.score for match in agency.top(job=job, k=50, costs="hybrid", as_of=AS_OF)}


def test_training_reports_held_out_quality_beside_the_baseline(copy, run, tmp_path):
    table = tmp_path / "labels.csv"
    rows = [f"{id};{name.upper() if id == 'care1' else name}" for id, name in LABELS.items()]
    table.write_text("\n".join(["CV;Category", *rows, "nobody;Care", "listed;Lonely"]))
    found = run(copy, "classify", "train", table, parse=True)
    assert [own["category"] for own in found["categories"]] == ["Care", "Kitchen", "Road"]
    assert np.sum(found["confusion"]) == np.sum(found["baseline_confusion"]) == found["tested"] == found["cvs"]
    assert found["quality"]["accuracy"] == np.trace(found["confusion"]) / found["tested"] > 0.9
    assert all(any(word in warning for warning in found["warnings"]) for word in ("nobody", "Lonely"))
    assert "TF-IDF" in run(copy, "classify", "train").stdout


def test_labels_without_signal_give_poor_figures_and_low_confidence(copy):
    found = copy.classify_train({id: "AB"[place % 2] for place, id in enumerate(LABELS)})
    assert found.quality.accuracy < 0.75
    assert max(own.confidence for own in copy.classify_predict(words=0)) < 0.9


def test_records_own_categories_serve_as_labels(workspace):
    workspace.add("cvs", [{**cv, "category": LABELS[cv["id"]]} for cv in CVS[6:12]])
    assert [own.category for own in workspace.classify_train().categories] == ["Care", "Kitchen"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,category\nc1,Care\nc1,Road\n", "row 3.*row 2"),
        ("a.csv", "name,group\nc1,Care\n", "Head the columns id and category"),
        ("a.csv", "id,category\n,Care\n", "row 2.*id is empty"),
        ("a.jsonl", '{"id": "c1", "category": "Care"}\n{"id"\n', "line 2.*not valid JSON"),
        ("a.jsonl", "[1]\n", "line 1.*no id"),
    ],
)
def test_bad_labels_are_refused_with_their_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / name)


def test_the_calibration_recovers_a_planted_temperature():
    generator = np.random.default_rng(0)
    margins = generator.normal(size=(4000, 4))
    truth = (3 * margins + generator.gumbel(size=margins.shape)).argmax(axis=1)
    assert categories.sharpness(margins, truth) == pytest.approx(3, rel=0.06)
    errors = [category_quality.calibration_error(category_quality.softmax(s * margins), truth) for s in (1, 3)]
    assert errors[1] < 0.03 < 0.15 < errors[0]


def test_untrained_it_predicts_isco_groups(untrained):
    found = untrained.classify_predict(cv=["road0", "listed"], job="bare")
    assert found.model == "isco"
    assert [own.category[:2] for own in found] == ["83", "75", "75"]


@pytest.mark.parametrize("name", ["untrained", "trained"])
def test_every_interface_gives_the_same_category_score(name, request):
    agency, options = request.getfixturevalue(name), {"costs": "hybrid", "as_of": AS_OF}
    scores = hybrid(agency)
    assert {own.cv: own.score for own in hrmatch.match(JOBS[0], CVS, k=50, workspace=agency.path, **options)} == scores
    for cv in ("kitchen1", "care0", "listed"):
        explained = agency.explain(job="kitchen-job", cv=cv, **options)
        person, job = agency.classify_predict(cv=cv, job="kitchen-job")
        (criterion,) = (own for own in explained.criteria if own.name == "category")
        assert criterion.mismatch == 1 - person.confidences[job.category]
        assert math.exp(-sum(own.penalty for own in explained.criteria)) == pytest.approx(explained.score)
        assert explained.score == scores[cv] == {m.job: m.score for m in agency.top(cv=cv, **options)}["kitchen-job"]
    assert all(own.score == scores[own.cv] for own in agency.skyline(job="kitchen-job", by="category,role", **options))
    placed = agency.assign(**options).results
    assert placed and all(own.score == hybrid(agency, own.job)[own.cv] for own in placed)


def test_sparql_scores_with_the_trained_model(trained, run):
    query = 'SELECT (hr:score("kitchen-job", "care0") AS ?score) {}'
    found = run(trained, "sparql", query, "--costs", "hybrid", "--as-of", AS_OF, parse=True)
    assert float(found["results"]["bindings"][0]["score"]["value"]) == hybrid(trained)["care0"]


def test_narrowed_searches_follow_the_category(trained, monkeypatch):
    costs = trained.costs_of("hybrid").changed(employer={"role": 0, "concepts": 0})
    best_cv, best_job = (
        trained.top(k=1, costs=costs, **side).results for side in ({"job": "road-job"}, {"cv": "road0"})
    )
    monkeypatch.setattr(top_jobs, "SMALL_MARKET", -3)
    assert trained.top(cv="road0", k=1, costs=costs).results == best_job
    with trained.scoring(costs) as (snapshot, scorer):
        segment = snapshot.segments("cv")
        pool = merge([(own.pool, own.pool.rows) for own in segment] * 5)
        offer, everyone = scorer.offer(snapshot.profile("job", "road-job")), np.ones(len(pool), bool)
        (kept,) = top_cvs._by_cascade(offer, [segment[0]._replace(pool=pool, live=everyone)], 1)
        assert len(kept) < len(pool)
        assert offer.score(pool, kept).scores.max() == best_cv[0].score


def test_a_jobs_stated_category_goes_before_the_predicted_one(trained):
    (own,) = trained.classify_predict(job="stated")
    assert (own.category, own.stated) == ("Road", "Care")
    criteria = trained.explain(job="stated", cv="care0", costs="hybrid").criteria
    assert next(own.mismatch for own in criteria if own.name == "category") < 0.3


def test_the_default_costs_ignore_the_classifier(untrained, trained):
    assert untrained.explain(job="care-job", cv="road0") == trained.explain(job="care-job", cv="road0")
    assert hybrid(untrained) != hybrid(trained)


def test_shap_values_agree_with_the_shap_library(trained):
    import shap

    with trained.scoring() as (snapshot, scorer):
        model, labels = scorer.classifier, {id: LABELS[id] for id in sorted(LABELS)}
        examples = categories.examples_of((snapshot.profile("cv", id) for id in labels), labels)
        pool = scorer.pack(*examples.profiles)
        matrix = features_of(pool, pool.rows, snapshot.taxonomy).matrix(model.vocabularies).toarray()
    explainer = shap.LinearExplainer((model.weights.T, model.bias), matrix)
    theirs = explainer.shap_values(matrix)
    keys = np.concatenate([own.keys for own in model.vocabularies[:2]])
    for row, own in enumerate(trained.classify_predict(cv=examples.ids, words=100)):
        place, reasons = model.names.index(own.category), own.reasons
        assert reasons.base == pytest.approx(explainer.expected_value[place], abs=1e-5)
        assert sum(value for _, value in reasons.rows) == pytest.approx(theirs[row, :, place].sum(), abs=1e-5)
        assert len(reasons.words) > 5
        for word in reasons.words:
            (key,) = word_keys(stems(word.word))
            columns = np.flatnonzero((keys == key) & (matrix[row, : len(keys)] > 0))
            assert word.shap == pytest.approx(theirs[row, columns, place].sum(), abs=1e-5)

    for players, tolerance in ((6, 1e-9), (11, 0.05)):
        pulls = np.random.default_rng(0).normal(size=players) / 3

        def worth(coalitions, pulls=pulls):
            return np.tanh(coalitions @ pulls)

        exact = shap.KernelExplainer(worth, np.zeros((1, players))).shap_values(np.ones(players), l1_reg=False)
        assert shapley_values(worth, players) == pytest.approx(exact, abs=tolerance)


def test_a_file_is_predicted_like_its_stored_copy_and_charted(trained, run, tmp_path):
    (tmp_path / "$x_.txt").write_text(CVS[0]["text"])
    found = run(trained, "classify", "predict", tmp_path / "$x_.txt", "--chart", tmp_path / "why.svg", parse=True)
    (own,) = found["results"]
    assert own["confidences"] == trained.classify_predict(cv=CVS[0]["id"]).results[0].confidences
    assert own["reasons"]["words"][0]["word"] in (tmp_path / "why.svg").read_text()
    assert "one document" in run(trained, "classify", "predict", "--chart", tmp_path / "all.svg", status=1).stderr


def test_a_model_is_private_arrays_and_json(trained):
    (folder,) = (trained.path / "models").iterdir()
    assert {path.suffix for path in folder.rglob("*")} <= {"", ".npy", ".json"}
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.rglob("*")))
    assert set(json.loads((folder / "cvs.json").read_text())) <= LABELS.keys()


def test_after_an_erasure_the_model_is_that_of_the_remaining_labels(copy):
    before = copy.classify_predict(cv="care0").version
    copy.erase("cv", "kitchen0")
    assert not list((copy.path / "models").iterdir())
    after, scores = copy.classify_predict(cv="care0").version, hybrid(copy)
    (folder,) = (copy.path / "models").iterdir()
    assert "kitchen0" not in (folder / "cvs.json").read_text()
    assert before != after == copy.classify_train().version
    assert hybrid(copy) == scores


def test_an_erasure_during_training_keeps_nothing(copy, monkeypatch):
    assess = category_quality.assess
    monkeypatch.setattr(category_quality, "assess", lambda *given: (copy.erase("cv", "care0"), assess(*given))[1])
    with pytest.raises(WorkspaceError, match="erased during training"):
        copy.classify_train(LABELS)
    assert not list((copy.path / "models").iterdir())


def test_too_few_labels_left_is_an_error_until_they_are_forgotten(copy, untrained):
    copy.classify_train({id: LABELS[id] for id in ("care0", "care1", "road0", "road1")})
    copy.erase("cv", "road0")
    with pytest.raises(WorkspaceError, match="classify forget"):
        hybrid(copy)
    assert copy.top(job="care-job").results
    copy.classify_forget()
    assert hybrid(copy).items() <= hybrid(untrained).items()


def test_a_damaged_model_is_learned_again(copy, trained):
    next((copy.path / "models").rglob("weights.npy")).write_bytes(b"")
    assert hybrid(copy) == hybrid(trained)


def test_another_encoder_gets_a_model_of_its_own(copy):
    before = copy.classify_predict(cv="care0")
    copy.encoder_use("none")
    after = copy.classify_predict(cv="care0")
    assert after.version != before.version
    assert after.results[0].category == "Care"


def test_a_fine_tuned_encoder_predicts_scores_and_is_erased(copy):
    pytest.importorskip("sentence_transformers")
    training = copy.classify_train(fine_tune=True, epochs=1)
    assert {path.suffix for path in (copy.path / "models").rglob("*")} <= {"", ".npy", ".json", ".txt", ".safetensors"}
    found = copy.classify_predict(cv="listed")
    (own,) = found
    assert (found.version, own.category) == (training.version, "Kitchen")
    assert own.reasons.base + sum(value for _, value in own.reasons.rows) == pytest.approx(own.reasons.logit)
    explained = copy.explain(job="kitchen-job", cv="listed", costs="hybrid", as_of=AS_OF)
    assert explained.score == hybrid(copy)["listed"]
    assert next(c.mismatch for c in explained.criteria if c.name == "category") == 1 - own.confidence
    copy.erase("cv", "care0")
    with pytest.raises(WorkspaceError, match="classify train --fine-tune"):
        hybrid(copy)
