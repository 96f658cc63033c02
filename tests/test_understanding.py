import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrmatch.errors import InputError
from hrmatch.profiles import Profile, Record, level_name
from hrmatch.scoring.costs import load_costs
from hrmatch.scoring.explanation import explain
from hrmatch.scoring.scorer import Scorer


@pytest.fixture
def cv(extractor, today):
    return lambda text: {item.label: item for item in extractor.profile(Record("c", text), "cv", today).items}


@pytest.fixture
def job(extractor, today):
    return lambda text: {need.label: need for need in extractor.profile(Record("j", text), "job", today).requirements}


@pytest.mark.parametrize(
    ("text", "found", "absent"),
    [
        ("Ines R. Holt, licence C, ready to go", ["driving licence category C"], ["R", "C", "Go", "licensing officer"]),
        ("Tom C. Swift\nVitamin C sales, R&D support, ready to Go anywhere", [], ["R", "C", "Go", "Swift"]),
        ("PostgreSQL Kubernetes Java", ["PostgreSQL", "Kubernetes", "Java"], []),
        ("Speaks German (A2)", ["German"], []),
        ("Mark French\nWelder", ["welder"], ["French"]),
        ("Holds a category C driving licence", ["driving licence category C"], ["C"]),
        ("Driving licence (B, C and D)", [f"driving licence category {code}" for code in "BCD"], ["C"]),
        ("Tools: R, SQL", ["R", "SQL"], []),
        ("Built services in Go and wrote models in R.", ["Go", "R"], []),
        ("C++/C#, .NET.", ["C++", "C#", ".NET"], ["C"]),
        ("Excellent with JavaScript", ["JavaScript"], ["Microsoft Excel", "Java"]),
        (
            "I excel at word games and have a positive outlook",
            [],
            ["Microsoft Excel", "Microsoft Word", "Microsoft Outlook"],
        ),
        ("Proficient in Word, Excel and Access", ["Microsoft Word", "Microsoft Excel", "Microsoft Access"], []),
        ("Able to react quickly", [], ["React"]),
        ("Built dashboards with React", ["React", "JavaScript"], []),
        ("Head chef", ["head chef"], ["Chef"]),
        ("Skills: Ansible, Chef, Terraform", ["Chef"], ["chef"]),
        ("access to a car", [], ["Microsoft Access"]),
        ("Access to a car", [], ["Microsoft Access"]),
        ("SQL-driven stock reports", ["SQL"], []),
        ("Install and repair boilers", ["boiler installation", "boiler repair"], []),
        ("Ran accounts payable and receivable", ["accounts payable", "accounts receivable"], []),
        ("Communicates clearly", ["communication"], []),
        ("ﬁrst aid, experiance in acounting", ["first aid", "accounting"], []),
        ("Polish floors and cook French cuisine", [], ["Polish", "French"]),
        ("Nationality: Polish\nWelder", ["welder"], ["Polish"]),
        ("Worked in site security", [], ["CompTIA Security+"]),
        ("Skilled in plumbing, and keen to learn welding", ["plumbing"], ["welding"]),
        ("No experience of payroll", [], ["payroll"]),
        ("Reported to the finance manager", [], ["finance manager"]),
        ("Studying for a forklift licence", [], ["forklift certificate"]),
    ],
)
def test_words_are_read_in_context(cv, text, found, absent):
    items = cv(text)
    assert set(found) <= items.keys()
    assert not set(absent) & items.keys()


@pytest.mark.parametrize("title", ["Driver", "Nurse", "Cleaner"])
def test_a_broad_title_is_the_broad_occupation(cv, title):
    for text in (title, f"Ana Silva\nExperience\n{title}, Northgate Ltd, 2019 - 2022"):
        assert [label for label, item in cv(text).items() if item.facet == "occupations"] == [title.lower()]


def test_an_unknown_phrase_is_kept_and_matches_the_same_words(cv, job):
    item = cv("Skills: Zorvex tills")["Zorvex tills"]
    assert not item.linked
    for advert in (
        "Experience with the Zorvex till is essential.",
        "Requirements\n- Zorvex tills",
        "Must know Zorvex tills",
    ):
        assert any(item.concept in need.concepts for need in job(advert).values()), advert


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("Baker, 03/2021 to date", 36),
        ("Baker\nMarch 2021 – Present", 36),
        ("Baker since 2021-03", 36),
        ("Baker, Jan 2019–Dec 2021\nBaker, Jan–Dec 2020", 36),
        ("Experience\n01.2019 - 12.2019 | Crust & Co | Baker\n2020/01 - 2020/06 Senior Baker", 18),
        ("Baker 2018–2022", 48),
        ("Baker\nMarch 2021 Present", 36),
        ("04/2020 03/2021 Baker", 12),
        ("Baker with 5 years of experience", 60),
    ],
)
def test_months_count_overlaps_once_and_fix_the_present(cv, text, months):
    assert cv(text)["baker"].months == months


def test_a_rate_of_credit_for_training_is_not_the_experience_asked(job):
    text = "Baker\nThree years of experience as a baker.\nSix months of experience count for each year of school."
    assert job(text)["baker"].steps[0].months == 36


def test_a_skill_takes_the_dates_of_the_role_that_shows_it(cv):
    item = cv("Experience\nAccountant, Jan 2015 - Dec 2016\n- Reconciled bank statements every week")[
        "bank reconciliation"
    ]
    assert (item.months, item.last_used) == (24, datetime.date(2016, 12, 31))
    assert item.evidence == "Reconciled bank statements every week"


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("Languages: German A2, English (fluent), Polish native", {"German": "A2", "English": "C1", "Polish": "C2"}),
        ("Fluent English and Dutch, basic French", {"English": "C1", "Dutch": "C1", "French": "A2"}),
        ("Languages\nSpanish - B1\nItalian", {"Spanish": "B1", "Italian": None}),
        ("Education\nBachelor of Science: Nursing, Lakeside University", {"nursing": "bachelor"}),
        ("Education\nMSc Physics 2012\nBA in History 2009", {"physics": "master", "history": "bachelor"}),
        ("Education\nMaster of Arts in Economics, expected 2025", {"economics": "bachelor"}),
        ("Education\nHigh School Diploma, Boston, MA", {"unstated field": "upper secondary"}),
    ],
)
def test_levels_are_read(cv, text, levels):
    ladders = ("languages", "education")
    assert {label: level_name(i.facet, i.level) for label, i in cv(text).items() if i.facet in ladders} == levels


def test_a_licence_keeps_its_expiry(cv):
    items = cv("Forklift licence, expires 06/2026; first aid certificate (expired)")
    assert items["forklift certificate"].expires == datetime.date(2026, 6, 30)
    assert items["first aid certificate"].expires < datetime.date(2024, 2, 29)


def test_a_long_cv_is_read_to_its_end(cv):
    filler = "\n".join(f"Visited customer number {n} in district {chr(97 + n % 26) * 3}." for n in range(400))
    assert "Kubernetes" in cv(f"{filler}\nDeployed Kubernetes clusters.")


def test_a_cv_in_another_language_is_held_back(cv):
    with pytest.raises(InputError, match="German"):
        cv("Ich bin seit fünf Jahren als Bäcker bei der Firma tätig und für die Herstellung von Brot zuständig.")


@pytest.mark.parametrize(
    ("text", "priorities"),
    [
        ("No payroll duties; bookkeeping essential", {"bookkeeping": "required"}),
        ("Payroll experience is not required. Bookkeeping is essential.", {"bookkeeping": "required"}),
        ("Welding essential, Dutch welcome", {"welding": "required", "Dutch": "preferred"}),
        ("Must know SQL, ideally also Tableau", {"SQL": "required", "Tableau": "preferred"}),
        ("Docker and Kubernetes are a plus", {"Docker": "preferred", "Kubernetes": "preferred"}),
        ("Requirements\n- Python\nNice to have\n- Docker", {"Python": "required", "Docker": "preferred"}),
        ("French or Spanish", {"French or Spanish": "required"}),
        ("Java, Kotlin or Scala, and SQL", {"Java or Kotlin or Scala": "required", "SQL": "required"}),
        ("A bachelor's degree recognised by the Department of Education is required", {"any field": "required"}),
        ("Baker\nTwo years of experience as a cook or butcher", {"baker or cook or butcher": "required"}),
        ("We are looking for a Java developer.", {"Java": "required", "Java developer": "required"}),
        ("We offer free yoga", {}),
        ("Perks include German lessons, massages and a pension.", {}),
        ("We welcome applicants of every background and never discriminate by age, faith or disability.", {}),
        ("Email your CV in Word format to our recruitment team by Friday.", {}),
        ("Since 1952 our family firm has grown into the region's best-known name in plumbing and heating.", {}),
    ],
)
def test_an_advert_asks_for_what_it_means(job, text, priorities):
    assert {label: need.priority for label, need in job(text).items()} == priorities


def test_a_title_in_capitals_is_no_heading(job):
    assert {"payroll", "Microsoft Excel"} <= job("BENEFITS ANALYST\nYou run payroll and analyse data in Excel.").keys()


def test_one_ladder_is_one_requirement(job):
    (need,) = job("Bachelor required, master preferred").values()
    assert [(step.priority, level_name("education", step.level)) for step in need.steps] == [
        ("required", "bachelor"),
        ("preferred", "master"),
    ]


def test_an_advert_gives_years_levels_licences_and_seniority(extractor, today):
    text = "Senior Accountant\nAt least three years of experience in payroll. German B2. "
    text += "A valid driving licence. A degree in finance."
    profile = extractor.profile(Record("j", text), "job", today)
    steps = {need.label: need.steps[0] for need in profile.requirements}
    assert (steps["accountant"].months, steps["payroll"].months, steps["German"].level, steps["finance"].level) == (
        36,
        36,
        4,
        6,
    )
    assert "driving licence" in steps
    assert profile.seniority == 3


_PIECES = """Java C# R Go Excel baker nurse manager senior German B2 fluent no not or and required preferred with of in
Experience Skills: Education Languages bachelor master degree forklift licence expires expired 3 years months Jan 2019
03/2021 13/13/2020 '19 to present since - – , ; : . ( ) / & • 1. 2. Name: Mr Ana é İ ß 中 + $ \\ ["""


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*_PIECES.split(), "\n", "\n", "\t"]), max_size=25), st.sampled_from(["cv", "job"]))
def test_any_jumble_of_words_gives_a_profile_that_can_be_scored(extractor, taxonomy, today, pieces, kind):
    profile = extractor.profile(Record("x", " ".join(pieces)), kind, today)
    scorer = Scorer(taxonomy, load_costs("default"), today)
    job, cv = (profile, Profile("c")) if kind == "job" else (Profile("j"), profile)
    assert 0 < explain(scorer.offer(job), cv).score <= 1
