import csv
import io
import math

import numpy as np
import pytest
import xlsxwriter

from hrmatch import InputError, NotFoundError, Workspace, load_costs
from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.evaluation.baselines import document_vector
from hrmatch.evaluation.collection import split_section
from hrmatch.evaluation.judgements import read_qrels

TRADES = {
    "baker": ("Baker", "Baked bread and pastry for a busy shop.", "baking, cake decorating, food hygiene"),
    "coder": ("Software developer", "Wrote web services and database queries.", "Java, SQL, Git"),
    "welder": ("Welder", "Welded steel frames in a workshop.", "MIG welding, TIG welding, grinding"),
}
PERKS = "Benefits\nWe offer free yoga, a generous pension, paid holidays and free parking."
QRELS = {job: {cv: 2 * (cv == job) for cv in TRADES} for job in TRADES}


@pytest.fixture(scope="module")
def agency(tmp_path_factory):
    cv = "Experience\n{}, 2018 - 2023\n{}\n\nSkills\n{}"
    with Workspace(tmp_path_factory.mktemp("judged")) as own:
        own.add("cvs", [{"id": id, "text": cv.format(*trade)} for id, trade in TRADES.items()])
        own.add("cvs", {"id": "a yogi", "text": "I like free yoga, a generous pension, paid holidays, free parking."})
        own.add("cvs", {"id": "007", "skills": ["PostgreSQL", "Java"]})
        job = "{0}\nRequirements\nExperience of {2}.\n\n" + PERKS
        own.add("jobs", [{"id": id, "text": job.format(*trade)} for id, trade in TRADES.items()])
        own.add("jobs", {"id": "data", "skills": ["databases", "Java", "baking"]})
        yield own


def written(folder, content, name="qrels.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def qrels_of(agency, path):
    with agency.store.reading() as snapshot:
        return read_qrels(path, snapshot)


def test_every_system_is_measured_and_tested_against_the_first(agency):
    found = agency.evaluate(QRELS, costs=["default", "concepts"])
    names = [system.name for system in found.systems]
    assert names == [
        *("default", "concepts", "random", "tfidf", "tfidf-cut", "bm25", "bm25-cut"),
        *("embedding", "embedding-cut", "overlap"),
    ]
    assert all(found[name].metrics["nDCG@10"].mean == 1 for name in names if name != "random")
    assert [(test.system, test.against) for test in found.comparisons] == [("default", name) for name in names[1:]]
    assert len(found.queries) == 30


def test_the_whole_pool_is_ranked_as_top_ranks_it(agency):
    for place, match in enumerate(agency.top(job="data", costs="concepts"), 1):
        found = agency.evaluate({"data": {match.cv: 1}}, costs="concepts", pool="all", baselines=())
        assert found["concepts"].metrics["nDCG@10"].mean == pytest.approx(1 / math.log2(1 + place))


def test_boilerplate_misleads_a_baseline_only_as_published(agency):
    found = agency.evaluate({"coder": {"coder": 1, "a yogi": 0}}, baselines="bm25")
    assert (found["bm25"].metrics["MRR"].mean, found["bm25-cut"].metrics["MRR"].mean) == (0.5, 1)


def test_baselines_read_the_labels_of_structured_records(agency):
    found = agency.evaluate({"data": {"007": 0, "baker": 1}, "coder": {"007": 1, "welder": 0}}, baselines="tfidf")
    assert [q.metrics["Kendall"] for q in found.queries if (q.system, q.job) == ("tfidf", "coder")] == [1]


def test_a_document_vector_reads_to_the_end_with_either_pooling():
    encoder, opening = load_encoder(DEFAULT_ENCODER), "worked hard " * 200
    short = document_vector("Baked bread", encoder, "mean")
    assert np.allclose(short, encoder.encode(["Baked bread"])[0], atol=1e-5)
    assert not np.allclose(short, document_vector("Baked bread", encoder, "cls"), atol=1e-3)
    assert not np.allclose(*(document_vector(opening + end, encoder, "cls") for end in ("baker", "welder")))


def test_a_run_repeats_from_its_settings(agency):
    first, again = (agency.evaluate(QRELS, baselines="random", seed=5, split="train") for _ in range(2))
    assert (first.queries, first.settings, first.versions) == (again.queries, again.settings, again.versions)
    assert len(first.settings["jobs"]) == 2
    assert first.versions["costs"] == [load_costs("default").version]


def test_two_models_of_one_name_are_told_apart(agency):
    changed = load_costs("default").changed(employer={"role": 0})
    assert (
        len({system.name for system in agency.evaluate(QRELS, costs=["default", changed], baselines=()).systems}) == 2
    )


def test_ablation_leaves_out_a_criterion_or_a_section(agency):
    found = agency.evaluate(QRELS, costs="concepts", baselines=(), ablate="criteria")
    assert found["concepts without concepts"].metrics["Kendall"].mean == 0
    assert found["concepts without languages"].metrics == found["concepts"].metrics
    found = agency.evaluate({"data": {"baker": 0, "coder": 1}}, costs="overlap", baselines=(), ablate="sections")
    assert found["overlap without section education"].metrics["MRR"].mean == 1
    assert found["overlap without section skills"].metrics["MRR"].mean == 0.5


def test_a_section_comes_out_and_the_other_headings_stay():
    skills, rest = split_section("Keen cook\nSkills: Java\nEducation\nBSc Physics\nSkills\nSQL", "skills")
    assert (skills.split(), rest.split()) == (["Java", "SQL"], ["Keen", "cook", "Education", "BSc", "Physics"])


def test_self_match_needs_no_labels_and_says_that_it_is_a_proxy(agency):
    found = agency.evaluate(self_match=True, baselines="tfidf")
    assert found.proxy and "proxy" in found.warnings[0]
    assert found.settings["jobs"] == sorted(TRADES)
    assert found["default"].metrics["MRR"].mean == 1
    assert found["tfidf"].metrics["MRR"].mean < 1


def test_an_alignment_is_judged_by_precision_and_recall(agency, tmp_path):
    rows = "job,cv,need,have\ndata,007,databases,\ndata,007,Java,java\ndata,007,baking,cooking\n"
    (found,) = agency.evaluate(alignment=written(tmp_path, rows, "links.csv")).alignments
    assert (found.found, found.expected, found.correct, found.precision, found.recall) == (2, 2, 1, 0.5, 0.5)
    with pytest.raises(InputError, match=r"row 2: 'zorvex'"):
        agency.evaluate(alignment=written(tmp_path, "job,cv,need,have\ndata,007,Java,zorvex\n", "links.csv"))


@pytest.mark.parametrize(
    "content",
    [
        "coder\t0\t007\t2\ncoder\t0\ta yogi\t0\n",
        "\ufeff# graded in May\r\ncoder Q0 007 2\r\n\r\ncoder\tQ0\ta yogi\t0",
        "query-id\tcorpus-id\tscore\ncoder\t007\t2\ncoder\ta yogi\t0\n",
        "Bewertung für Köln\nCandidate;Score;Job ID;Grade\n007;0,7;coder;2,0\n;;;\na yogi;0,1;coder;0\n".encode(
            "cp1252"
        ),
    ],
)
def test_qrels_are_read_as_people_save_them(agency, tmp_path, content):
    assert qrels_of(agency, written(tmp_path, content)) == {"coder": {"007": 2, "a yogi": 0}}


def test_qrels_are_read_from_a_workbook(agency, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "grades.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 0, ["Job", "CV", "Grade"])
        sheet.write_row(3, 0, ["coder", "007", 3])
    assert qrels_of(agency, tmp_path / "grades.xlsx") == {"coder": {"007": 3}}


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("coder 0 coder 1\ncoder 0 7 0\n", NotFoundError, "line 2: the workspace has no CV '7'"),
        ("cook 0 coder 1\n", NotFoundError, "line 1: the workspace has no job 'cook'"),
        ("job,cv,grade\ncoder,coder,\n", InputError, "row 2: the grade is ''"),
        ("job,cv,grade\ncoder,coder,1.5\n", InputError, "row 2: the grade is '1.5'"),
        ("coder 0 coder 1\ncoder 0 coder 2\n", InputError, "line 2: .* but 1 at .*line 1"),
        ("coder,coder,1\n", InputError, "head its columns job, cv and grade"),
        ("job,cv,rating,score\ncoder,coder,1,2\n", InputError, "could both be the grade"),
        ("job,cv,grade\n", InputError, "no judgements"),
        ("coder 0 coder 1\nbaker 0 baker 1\n", InputError, "--pool all"),
        ("coder 0 coder 0\n", InputError, "none is relevant"),
    ],
)
def test_qrels_that_cannot_be_trusted_are_refused(agency, tmp_path, content, error, message):
    with pytest.raises(error, match=message):
        agency.evaluate(written(tmp_path, content))


def test_the_command_prints_tables_json_and_csv(agency, run, tmp_path):
    path = written(tmp_path, "".join(f"{j} 0 {cv} {grade}\n" for j, own in QRELS.items() for cv, grade in own.items()))
    words = ("evaluate", path, "--baseline", "bm25", "--adverts", "cut", "--metric", "map")
    assert "Bonferroni" in run(agency, *words, "--per-query").stdout
    assert [test["metric"] for test in run(agency, *words, parse=True)["comparisons"]] == ["MAP"]
    rows = list(csv.DictReader(io.StringIO(run(agency, *words, "--per-query", "--format", "csv").stdout)))
    assert [(row["system"], row["MAP"]) for row in rows] == [("default", "1.0")] * 3 + [("bm25-cut", "1.0")] * 3
    assert "t_p_bonferroni" in run(agency, *words, "--format", "csv").stdout
    run(agency, "evaluate", status=2)
