import pytest

from hrmatch.profiles import Record

WORK = "Experience\nWelder, Northgate Ltd, 2019 - 2022\nWelded steel frames."
SIDEBAR = "Skills\nMIG welding\nBlueprint reading\nFirst aid\nTeamwork"


@pytest.fixture
def redacted(extractor):
    return lambda text: extractor.redacted(Record("x", text))


@pytest.mark.parametrize(
    "name", ["Mason Baker", "TAYLOR COOK", "Ruby Cook", "Anna Ranger", "Fatima al-Hassan", "Nina d'Angelo"]
)
@pytest.mark.parametrize(
    "layout",
    [
        f"{{name}}\n{WORK}",
        f"Welder\n{{name}}\n{WORK}",
        f"{SIDEBAR}\n{{name}}\n07700 900123 | post@example.org\n{WORK}",
        f"{SIDEBAR}\n{{name}} | 07700 900123\n{WORK}",
        f"{SIDEBAR}\n{{name}}\nWelder\nProfile\nSteady and careful.\n{WORK}",
        f"{WORK}\nPersonal details\n{{name}}\nAge: 34",
        f"{WORK}\nName\t{{name}}",
        f"{WORK}\nFull name:\n{{name}}",
        f"{WORK}\nYours sincerely,\n{{name}}",
    ],
    ids=range(9),
)
def test_a_name_goes_wherever_it_stands(redacted, layout, name):
    assert redacted(layout.format(name=name)) == redacted(layout.format(name="Ngozi Okafor"))
    assert "Okafor" not in redacted(layout.format(name="Ngozi Okafor"))
    assert "Welder, Northgate" in redacted(layout.format(name=name))


@pytest.mark.parametrize("address", ["stone.mason@example.org", "smason84@example.org", "linkedin.com/in/stone-mason"])
def test_an_address_shows_which_words_are_the_name(redacted, address):
    assert "Mason" not in redacted(f"{SIDEBAR}\nStone Mason\n{WORK}\nMore\nAt\nThis\nPlace\n{address}")


@pytest.mark.parametrize(
    "headline", ["Head Baker", "Stone Mason", "Grant Writer", "ACCOUNTANT II", "VP OF FINANCE", "MONTESSORI TEACHER"]
)
def test_a_headline_is_no_name(redacted, headline):
    assert redacted(f"{headline}\n07700 900123\n{WORK}") == f"{headline}\n{WORK}"


def test_what_follows_a_name_does_not_depend_on_how_it_was_found(redacted):
    text = f"Updated in March\n{{}}\nSanta Monica, CA • rose.baker@example.org\n{WORK}"
    assert redacted(text.format("Rose Baker")) == redacted(text.format("Ngozi Okafor"))


def test_a_line_broken_before_the_word_name_gives_no_name(redacted):
    assert redacted("Experience\nWelder at Company\nName\nSenior Welder").endswith("Senior Welder")


def test_a_job_in_an_address_is_no_name(redacted):
    assert "Java Developer" in redacted(f"Java Developer\njavadeveloper@example.org\n{WORK}")


def test_a_surname_that_is_also_the_trade_leaves_the_trade(redacted):
    text = "Mason Baker\nBaker has led a team.\nExperience\nBaker, Crust & Co, 2019 - 2022"
    assert redacted(text) == "has led a team.\nExperience\nBaker, Crust & Co, 2019 - 2022"


@pytest.mark.parametrize(
    "details",
    ["34 years old, married, Polish", "Nationality\nPolish", "Geburtsdatum: 14 March 1988", "Sex\tF", "الجنسية: مصري"],
)
def test_personal_details_go_in_any_layout_and_language(redacted, details):
    assert redacted(f"Ngozi Okafor\n{details}\n{WORK}") == WORK
