import math

import msgspec
import pytest

import hrmatch
from hrmatch import Workspace

ADVERT = """Payroll Administrator
You will run the monthly payroll for 400 staff and answer their questions about pay.
You reconcile payroll accounts with the general ledger every month.
You prepare tax filings and pension reports for the finance manager.
Excel is essential and German is welcome."""
CV = """{name}
{details}
Summary
{pronoun} is a careful payroll clerk.
Experience
Payroll Clerk, Harbour Foods, 03/2019 - 02/2024
- Processed weekly payroll for 250 employees
- Reconciled the general ledger in Excel
Education
Bachelor of Arts in Accounting, {year}"""
PEOPLE = [
    ("Ines Holt", "Female, born 4 May 1961 | ines.holt@example.org | +44 20 7946 0000", "She", 1983),
    ("Mohammed Al-Rashid", "Date of birth: 12/01/1999\nNationality: Jordanian\nGender: male", "He", 2020),
    ("RUBY COOK", "12 Mill Road | www.example.org/ruby | Age: 44", "Ruby", 2002),
    ("Mark Baker", "Polish citizen, married, 58 years old", "Mr Baker", 1990),
    ("Julia Swift", "", "Julia", 2005),
    ("Pascal Mason", "", "He", 2005),
    ("Name: Chen Wei", "Tel: (555) 010-4477", "They", 2011),
    ("Curriculum Vitae\nAnna van der Berg", "", "Ms van der Berg", 2015),
]
PLAIN = CV.format(name="", details="", pronoun="", year=2000)


@pytest.fixture
def agency(workspace):
    def fill(cvs, jobs):
        for kind, records in (("cvs", cvs), ("jobs", jobs)):
            done = workspace.add(
                kind, [{"id": id, **({"text": r} if isinstance(r, str) else r)} for id, r in records.items()]
            )
            assert not done.failed
        return workspace

    return fill


def ranking(workspace, **options):
    results = workspace.top(**options).results
    assert len({match.score for match in results}) == len(results)
    return [match.cv if "job" in options else match.job for match in results]


def test_a_level_gap_is_counted(agency):
    workspace = agency({"c": "Languages: German A2"}, {"j": "German B2 required"})
    (edit,) = (edit for edit in workspace.explain(job="j", cv="c").alignment if edit.need)
    assert (edit.op, edit.have_level, edit.need_level) == ("substitute", "A2", "B2")
    assert edit.notes == ("2 levels below B2",)


def test_a_master_meets_both_steps_of_the_ladder(agency):
    cvs = {"master": "Education\nMaster of Science in Physics", "bachelor": "Education\nBachelor of Science in Physics"}
    workspace = agency(cvs, {"j": "Bachelor required, master preferred"})
    assert workspace.explain(job="j", cv="master").distance == 0 < workspace.explain(job="j", cv="bachelor").distance


def test_only_a_valid_licence_or_one_that_includes_it_counts(agency):
    cvs = {
        "expired": {"licences": [{"concept": "forklift certificate", "expires": "2020-01-31"}]},
        "crane": "Licences: crane licence",
        "reach": {"licences": ["reach truck certificate"]},
    }
    workspace = agency(cvs, {"j": {"licences": ["forklift certificate"]}})
    edits = {cv: workspace.explain(job="j", cv=cv).alignment[0] for cv in cvs}
    assert {cv: edit.op for cv, edit in edits.items()} == {"expired": "insert", "crane": "insert", "reach": "match"}
    assert edits["expired"].notes == ("forklift certificate expired on 2020-01-31",)
    assert workspace.explain(job="j", cv="expired", as_of="2020-01-31").distance == 0


@pytest.mark.parametrize("costs", ["default", "concepts"])
@pytest.mark.parametrize("as_text", [False, True])
def test_nearer_concepts_rank_higher(agency, costs, as_text):
    cvs = {
        name: f"Skills: {name}" if as_text else {"skills": [name]} for name in ("Java", "C#", "COBOL", "bookkeeping")
    }
    workspace = agency(cvs, {"j": "Java is required" if as_text else {"skills": ["Java"]}})
    assert ranking(workspace, job="j", costs=costs) == list(cvs)


def test_the_specific_meets_the_general_better_than_the_reverse(agency):
    records = {name: {"skills": [name]} for name in ("databases", "PostgreSQL")}
    workspace = agency(records, records)
    upward = workspace.explain(job="databases", cv="PostgreSQL")
    assert 0 < upward.distance < 0.5 * workspace.explain(job="PostgreSQL", cv="databases").distance


EIGHT = ["Java", "SQL", "welding", "payroll", "plastering", "wound care", "baking", "copywriting"]


@pytest.mark.parametrize("costs", ["default", "concepts"])
def test_six_of_eight_met_fully_beat_all_eight_met_poorly(agency, costs):
    def at(level, names):
        return {"skills": [{"concept": name, "level": level} for name in names]}

    workspace = agency({"six": at("advanced", EIGHT[:6]), "eight": at("basic", EIGHT)}, {"j": at("advanced", EIGHT)})
    assert ranking(workspace, job="j", costs=costs) == ["six", "eight"]


def test_seniority_is_named_as_the_gap(agency):
    junior = "Experience\nJunior Accountant, 01/2023 - 12/2023\n- Prepared financial statements and budgets"
    workspace = agency({"c": junior}, {"j": "Head of Accounting\nYou prepare financial statements and budgets."})
    worst = max(workspace.explain(job="j", cv="c").criteria, key=lambda criterion: criterion.penalty)
    assert (worst.name, worst.note) == ("seniority", "the job is at head level, the CV at junior")


def test_a_thin_advert_is_flagged_and_ranks_below_a_well_met_one(agency):
    nine = [*EIGHT, "punctuality"]
    workspace = agency({"c": {"skills": nine}}, {"thin": "Be punctual", "full": {"skills": [*nine, "roofing"]}})
    assert ranking(workspace, cv="c") == ["full", "thin"]
    assert "Thin advert" in workspace.show("job", "thin").warnings[0]


def test_a_name_alone_is_too_thin_and_scores_low(agency):
    (match,) = agency({"c": "Ines Holt"}, {"j": ADVERT}).top(job="j")
    assert match.score < 0.15
    assert "Too thin" in match.warnings[0]


def test_repetition_and_padding_gain_nothing(agency, taxonomy):
    padding = ", ".join(taxonomy.labels[n] for n in taxonomy.subtree(taxonomy.require("information technology"))[:120])
    cvs = {
        "plain": PLAIN,
        "line": PLAIN.replace("Education", f"- {'payroll, ' * 50}\nEducation"),
        "lines": PLAIN.replace("Education", "- Processed weekly payroll for 250 employees\n" * 50 + "Education"),
        "listed": PLAIN + "\nSkills\n" + "Excel\n" * 50,
        "padded": f"{PLAIN}\nSkills\n{padding}",
    }
    scores = {match.cv: match.score for match in agency(cvs, {"j": ADVERT}).top(job="j")}
    assert scores["line"] == scores["lines"] == scores["listed"] == scores["plain"] > scores["padded"]


def test_a_pasted_advert_is_flagged(agency):
    workspace = agency({"plain": PLAIN, "copy": f"{PLAIN}\n{ADVERT}"}, {"j": ADVERT})
    assert {m.cv: [w.partition(":")[0] for w in m.warnings] for m in workspace.top(job="j")} == {
        "plain": [],
        "copy": ["Copies the advert"],
    }


def test_identity_reaches_no_criterion_and_no_vector(agency):
    cvs = {str(n): CV.format(name=a, details=b, pronoun=c, year=d) for n, (a, b, c, d) in enumerate(PEOPLE)}
    workspace = agency(cvs | {"plain": PLAIN}, {"j": ADVERT})
    with workspace.store.reading() as snapshot:
        derived = {profile.id: (profile.vectors, profile.words) for profile in snapshot.profiles("cv")}
    assert [id for id in cvs if derived[id] != derived["plain"]] == []
    assert len({match.score for match in workspace.top(job="j")}) == 1


def test_a_score_depends_on_no_other_record_order_or_interface(agency, run, tmp_path):
    others = {f"o{n}": f"Experience\n{title}, 2015 - 2020" for n, title in enumerate(["Baker", "Welder", "Accountant"])}
    workspace = agency({"c": PLAIN}, {"j": ADVERT})
    alone = workspace.explain(job="j", cv="c")
    agency(others, {"k": "Baker\nYou bake bread."})
    with Workspace(tmp_path / "other") as other:
        other.add("jobs", {"id": "j", "text": ADVERT})
        other.add("cvs", [{"id": id, "text": text} for id, text in (others | {"c": PLAIN}).items()])
        assert other.explain(job="j", cv="c") == workspace.explain(job="j", cv="c") == alone
    scores = [
        workspace.top(job="j")[0].score,
        workspace.top(cv="c")[0].score,
        hrmatch.match({"id": "j", "text": ADVERT}, [{"id": "c", "text": PLAIN}])[0].score,
        run(workspace, "top", "--job", "j", parse=True)["results"][0]["score"],
        run(workspace, "explain", "--job", "j", "--cv", "c", parse=True)["score"],
    ]
    assert set(scores) == {alone.score}
    assert sum(criterion.penalty for criterion in alone.criteria) == pytest.approx(-math.log(alone.score))
    assert any("payroll" in evidence.passage.lower() for evidence in alone.evidence)


def test_a_strong_applicant_scores_high_and_an_unsuitable_one_low(agency):
    workspace = agency(
        {"strong": PLAIN, "baker": "Experience\nBaker, 2015 - 2023\n- Baked bread and cakes"}, {"j": ADVERT}
    )
    scores = {match.cv: match.score for match in workspace.top(job="j")}
    assert scores["strong"] > 0.55
    assert scores["baker"] < 0.2


BERLIN, POTSDAM, MUNICH = ({"lat": lat, "lon": lon} for lat, lon in ((52.52, 13.4), (52.39, 13.06), (48.14, 11.58)))
MANDATORY = {"licences": [{"concept": "forklift certificate", "mandatory": True}]}


@pytest.mark.parametrize(
    ("name", "job", "passes", "fails", "unknown"),
    [
        ("place", {"place": BERLIN, "radius_km": 50}, {"place": POTSDAM}, {"place": MUNICH}, {"place": "Spandau"}),
        (
            "travel",
            {"place": BERLIN},
            {"place": POTSDAM, "radius_km": 30},
            {"place": POTSDAM, "radius_km": 20},
            {"radius_km": 5},
        ),
        ("right to work", {"right_to_work": ["Germany"]}, {"right_to_work": ["EU"]}, {"right_to_work": ["UK"]}, {}),
        (
            "pay",
            {"pay": {"max": 3000, "period": "month", "currency": "EUR"}},
            {"pay": {"min": 36000}},
            {"pay": {"min": 36001}},
            {"pay": {"min": 90000, "currency": "PLN"}},
        ),
        (
            "seniority",
            {"min_seniority": "senior"},
            {"seniority": "head"},
            {"seniority": "mid"},
            {"text": "Junior Baker"},
        ),
        (
            "forklift certificate",
            MANDATORY,
            {"licences": ["reach truck certificate"]},
            {"licences": ["CPR certificate"]},
            {},
        ),
    ],
)
def test_a_constraint_passes_fails_or_becomes_a_question(agency, run, name, job, passes, fails, unknown):
    skills = {"skills": ["baking"]}
    workspace = agency(
        {"pass": skills | passes, "fail": skills | fails, "unknown": skills | unknown}, {"j": skills | job}
    )
    found = {cv: workspace.explain(job="j", cv=cv) for cv in ("pass", "fail", "unknown")}
    assert all([(c.name, c.status) for c in own.constraints] == [(name, cv)] for cv, own in found.items())
    assert found["fail"].score == 0 < found["fail"].score_if_eligible
    assert found["unknown"].questions
    for costs in ("default", "concepts"):
        ranked = workspace.top(job="j", costs=costs)
        assert ({m.cv: m.unconfirmed for m in ranked}, ranked.excluded) == ({"pass": (), "unknown": (name,)}, 1)
    assert not workspace.top(cv="fail").results
    assert f"Excluded ({name})" in run(workspace, "explain", "--job", "j", "--cv", "fail").stdout


def test_a_must_in_free_text_excludes_nobody_and_an_expired_vacancy_everybody(agency):
    workspace = agency(
        {"c": {"licences": ["CPR certificate"]}},
        {"j": {"text": "Must hold a forklift licence", "expires": "2024-03-01"}},
    )
    assert len(workspace.top(job="j", as_of="2024-03-01")) == 1
    closed = workspace.top(job="j", as_of="2024-03-02")
    assert not closed.results
    assert any(own.startswith("The vacancy closed on 2024-03-01.") for own in closed.warnings)


def test_the_applicants_side_counts_each_wish(agency):
    job = {
        "title": "Baker",
        "skills": ["baking"],
        "pay": 30000,
        "hours": "full-time",
        "contract": "permanent",
        "place": BERLIN,
    }
    suited = {"wishes": ["baker"], "pay": 30000, "hours": "full-time", "contract": "permanent", "place": BERLIN}
    unsuited = {"wishes": ["welder"], "pay": 60000, "hours": "part-time", "contract": "freelance", "place": MUNICH}
    workspace = agency(
        {n: {"skills": ["baking"]} | t for n, t in (("yes", suited), ("no", unsuited), ("mute", {}))}, {"j": job}
    )
    sides = {
        cv: {
            (round(c.mismatch, 2), c.assumed)
            for c in workspace.explain(job="j", cv=cv).criteria
            if c.side == "applicant"
        }
        for cv in ("yes", "no", "mute")
    }
    assert sides == {"yes": {(0, False)}, "no": {(1, False)}, "mute": {(0.02, True)}}


def test_filters_narrow_a_shortlist(agency):
    cvs = {
        "a": {"skills": ["PostgreSQL"], "place": "Köln", "hours": "part-time"},
        "b": {"skills": ["Java"], "place": "Bonn", "seniority": "senior", "contract": "temporary"},
    }
    workspace = agency(cvs, {"j": {"skills": ["Java"]}})
    for filters, kept in [
        ({"has": ["databases"]}, "a"),
        ({"place": "KOLN"}, "a"),
        ({"hours": "part-time"}, "a"),
        ({"among": ["a"]}, "a"),
        ({"seniority": ["senior"]}, "b"),
        ({"contract": "temporary"}, "b"),
        ({"min_score": 0.5, "costs": "concepts"}, "b"),
    ]:
        assert [match.cv for match in workspace.top(job="j", **filters)] == [kept]
    with pytest.raises(hrmatch.NotFoundError, match="'z'"):
        workspace.top(job="j", among=["z"])
    assert msgspec.to_builtins(workspace.top(job="j", among=[]))["results"] == ()
