"""The agency's commands, letters and saved reports, as a user meets them."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from lxml import html
from python_calamine import CalamineWorkbook

from hrmatch import Workspace
from hrmatch.errors import HrmatchError
from hrmatch.reports import save

MARKUP, FORMULA = "<b>x</b> $^$", "=1+1"
WELDING = ["MIG welding", "TIG welding", "pipe welding"]
CONCEPTS = ("--costs", "concepts")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Ann lacks the certificate that a vacancy of two openings makes mandatory."""
    certificate = {"concept": "welding certificate", "mandatory": True}
    people = [
        {"id": "ann", "name": MARKUP, "skills": WELDING, "licences": ["first aid certificate"]},
        *({"id": id, "skills": WELDING, "licences": ["first aid certificate"]} for id in ("bo", "cy")),
        {"id": FORMULA, "name": "Rival Person", "skills": WELDING, "licences": ["welding certificate"]},
        {"id": MARKUP, "skills": ["baking"], "licences": ["food hygiene certificate"]},
    ]
    jobs = [
        {"id": "coded", "title": MARKUP, "openings": 2, "skills": [*WELDING, "punctuality"], "licences": [certificate]},
        {"id": "plain", "title": "Workshop welder", "skills": WELDING, "expires": "2999-01-01"},
        {"id": "closed", "title": "Yard welder", "skills": WELDING, "expires": "2001-01-01"},
        {"id": "second", "title": "Site welder", "skills": WELDING},
        {"id": "bakery", "title": "Baker", "skills": ["baking"]},
    ]
    course = {"id": "test", "title": "Welder test", "price": 400, "days": 2, "licences": ["welding certificate"]}
    with Workspace(tmp_path_factory.mktemp("shop") / "workspace") as own:
        for kind, records in (("cvs", people), ("jobs", jobs), ("courses", [course])):
            assert not own.add(kind, records).failed
        yield own


@pytest.mark.parametrize(
    "words",
    [
        ("gaps",),
        ("gaps", "--cv", "ann"),
        ("gaps", "--job", "coded"),
        ("gaps", "--cv", "ann", "--job", "coded"),
        ("plan", "--budget", 500),
        ("assign",),
        ("letter", "--cv", "ann", "--job", "coded"),
    ],
)
def test_each_command_prints_in_each_format(shop, run, words):
    assert run(shop, *words, *CONCEPTS).stdout.count("\n") > 3
    assert run(shop, *words, *CONCEPTS, "--format", "csv").stdout.count("\n") > 1
    assert run(shop, *words, *CONCEPTS, parse=True)


def test_the_demo_has_shortages_that_a_plan_relieves_better_than_the_rule(demo):
    market, plan = demo.gaps(), demo.plan(budget=10_000, curve=False)
    assert plan.baseline == market.fillable == len(demo.assign(objective="placements").results) < market.openings
    assert plan.additional > plan.rule_additional and plan.cost <= 10_000
    assert "modelled" in plan.caveat


def test_assigned_scores_are_those_of_explain(demo):
    for placed in demo.assign().results[::12]:
        assert placed.score == demo.explain(job=placed.job, cv=placed.cv).score


def test_acquiring_what_gaps_proposes_gives_the_score_that_it_promised(shop):
    (promised,) = shop.gaps(cv="ann", job="coded", costs="concepts").sets
    assert [added.label for added in promised.additions] == ["welding certificate"]
    assert promised.score == shop.explain(cv=FORMULA, job="coded", costs="concepts").score


def test_pins_forbidden_pairs_and_openings_are_obeyed(shop, run):
    rules = ("--pin", "ann", "second", "--forbid", FORMULA, "coded", "--openings", "plain", 0)
    found = run(shop, "assign", "--qualified", *rules, *CONCEPTS, parse=True)
    assert {own["cv"]: own["job"] for own in found["results"]} == {"ann": "second", MARKUP: "bakery"}
    assert "pinned" in found["unplaced"][0]["reason"]


def test_a_letter_gives_the_way_forward_and_nothing_about_others(shop):
    letter = shop.letter(cv="ann", job="coded", costs="concepts")
    told = letter.feedback
    assert set(told.strengths) == set(WELDING)
    assert told.not_found == told.smallest_change == ("welding certificate",)
    assert [course.id for course in told.courses] == ["test"]
    assert [vacancy.id for vacancy in told.vacancies] == ["plain", "second"]
    assert "Welder test" in letter.text
    assert not any(word in letter.text for word in (FORMULA, "Rival", "punctuality"))


def test_no_advice_rests_on_a_licence_about_which_the_cv_is_silent(demo):
    told = demo.letter(cv="leanne-stott", job="rigid-driver").feedback
    assert set(told.conditions) == {"driving licence category C", "Driver CPC"}
    assert told.qualifies or set(told.conditions) <= set(told.smallest_change)


def test_an_html_letter_keeps_markup_as_text(shop):
    page = html.fromstring(shop.letter(cv="ann", job="coded", html=True).text)
    assert f"Dear {MARKUP}," in page.text_content()
    assert page.xpath("//li") and not page.xpath("//b")


def test_the_agency_can_edit_the_template(shop, run, tmp_path):
    template = tmp_path / "ours.txt"
    template.write_text(run(None, "letter", "--show-template").stdout.replace("The placement team", "Aire Staffing"))
    assert shop.letter(cv="ann", job="coded", template=template).text.endswith("Aire Staffing")


@pytest.mark.parametrize("mistake", ["{{ salary }}", "{% if %}", "{{ name.__class__.__mro__ }}", "{{ 1 / 0 }}"])
def test_a_mistake_in_a_template_is_named_by_its_line(shop, tmp_path, mistake):
    template = tmp_path / "ours.txt"
    template.write_text(f"Dear {{{{ name }}}},\n{mistake}")
    with pytest.raises(HrmatchError, match=r"ours\.txt, line 2"):
        shop.letter(cv="ann", job="coded", template=template)


@pytest.mark.parametrize("words", [("top", "--job", "plain"), ("gaps",), ("plan", "--budget", 500), ("assign",)])
def test_an_html_report_stands_alone_with_a_chart(shop, run, tmp_path, words):
    run(shop, *words, *CONCEPTS, "--save", tmp_path / "report.html")
    page = html.fromstring((tmp_path / "report.html").read_bytes())
    sources = page.xpath("//@src | //@href")
    assert sources and all(source.startswith("data:image/svg+xml") for source in sources)
    assert page.xpath("//td") and not page.xpath("//b | //script")


def test_a_workbook_keeps_a_formula_as_text_and_a_score_as_a_number(shop, tmp_path):
    ranked, file = shop.top(job="plain"), tmp_path / "shortlist.xlsx"
    save(ranked, file)
    rows = CalamineWorkbook.from_path(str(file)).get_sheet_by_name("Shortlist", load_merged_cells=False).to_python()
    assert [(row[1], row[3]) for row in rows[1:]] == [(match.cv, match.score) for match in ranked]
    assert FORMULA in [row[1] for row in rows]
    with zipfile.ZipFile(file) as parts:
        assert b"<f>" not in parts.read("xl/worksheets/sheet2.xml")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("plan", "--budget", "nan"), "budget"),
        (("gaps", "--cv", "nobody"), "no CV"),
        (("gaps", "--save", "market.pdf"), ".html or .xlsx"),
        (("gaps", "--save", "nowhere/market.html"), "no folder"),
        (("assign", "--pin", "ann", "closed"), "closed"),
        (("assign", "--openings", "plain", -1), "openings of plain"),
        (("letter", "--cv", "ann", "--job", "coded", "--template", "absent.txt"), "absent.txt"),
    ],
)
def test_bad_input_names_the_problem(shop, run, words, message):
    assert message in run(shop, *words, status=1).stderr


def test_when_every_vacancy_has_closed_nobody_is_placed(workspace):
    workspace.add("cvs", [{"id": "ann", "skills": WELDING}])
    with pytest.raises(HrmatchError, match="add jobs"):
        workspace.gaps()
    workspace.add("jobs", [{"id": "closed", "skills": WELDING, "expires": "2001-01-01"}])
    assert workspace.gaps().openings == workspace.plan(budget=5).additional == 0
    assert workspace.assign().results == workspace.gaps(cv="ann").skyline == ()


def test_solvers_and_plotting_load_on_first_use():
    program = "import sys, hrmatch.workspace; print({'scipy.optimize', 'matplotlib', 'jinja2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_agencys_week_runs_as_written(demo, run, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "agency-week.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    commands = [line.split()[1:] for line in page.splitlines() if line.startswith("hrmatch ") and "demo" not in line]
    printed = "".join(run(demo, *words).stdout for words in commands)
    assert "German B1 instead of B2" in printed
    assert len(list(tmp_path.glob("*.html"))) == 3
