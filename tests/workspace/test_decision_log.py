import datetime
import math

import pytest
from agency import JOB, files_holding, person

from hrmatch import InputError, NotFoundError, Workspace, WorkspaceError
from hrmatch.store.redaction import masked
from hrmatch.users import acting_as

COMMANDS = ("top --job job -k 4", "top --cv c00006", "skyline --job job", "assign", "letter --job job --cv c00006")


@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_past_decision_is_shown_as_it_was_given_whatever_has_changed(staffed, run, format):
    given = [run(staffed, *command.split(), "--format", format).stdout for command in COMMANDS]
    staffed.costs_use("hops")
    staffed.add("jobs", {"id": "job", "skills": ["welding"]})
    staffed.correct("cv", "c00006", remove="Java")
    for number, (command, text) in enumerate(zip(COMMANDS, given, strict=True), 1):
        assert run(staffed, "log", number, "-k", 10, "--format", format).stdout.endswith(text)
        assert run(staffed, *command.split(), "--format", format).stdout != text


def test_an_entry_has_its_time_user_versions_and_options(staffed):
    with acting_as("mira"):
        found = staffed.top(job="job", k=3, has=["Java"], among=["c00000", "c00002"], as_of="2024-02-29")
    decision = staffed.log(1)
    entry = decision.entry
    age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(entry.time)
    assert (entry.user, entry.action, entry.job, entry.cv) == ("mira", "top", "job", None)
    assert (entry.taxonomy, entry.encoder) == (staffed.kb_show().version, "none")
    assert (entry.costs, entry.costs_version) == ("default", staffed.costs_show().version)
    assert 0 <= age.total_seconds() < 60
    assert decision.asked == {"k": 3, "as_of": "2024-02-29", "has": ["Java"], "among": 2}
    assert decision.result == found


def test_filters_choose_entries(staffed, run):
    staffed.top(job="job", k=1)
    with acting_as("mira"):
        staffed.letter(job="job", cv="c00001")
    staffed.top(cv="c00002")
    today, day = datetime.datetime.now(datetime.UTC).date(), datetime.timedelta(days=1)

    def numbers(**filters):
        return [entry.number for entry in staffed.log(**filters)]

    assert numbers() == numbers(job="job") == numbers(since=today - day, until=today) == [3, 2, 1]
    assert numbers(cv="c00006") == [1]
    assert numbers(user="mira") == numbers(action="letter") == numbers(before=3, limit=1) == [2]
    assert numbers(since=today + day) == numbers(until=today - 2 * day) == []
    assert [entry["number"] for entry in run(staffed, "log", "-k", 2, parse=True)] == [3, 2]
    assert "--before 2" in run(staffed, "log", "-k", 2).stderr
    for wrong in ({"number": 4}, {"number": 10**30}, {"cv": "nobody"}):
        with pytest.raises(NotFoundError):
            staffed.log(**wrong)
    with pytest.raises(InputError, match="Choose from"):
        staffed.log(action="tops")


def test_previews_and_analyses_are_not_logged(staffed):
    staffed.top(job="job", log=False)
    staffed.skyline(job="job", log=False)
    staffed.assign(log=False)
    staffed.letter(job="job", cv="c00001", log=False)
    staffed.explain(job="job", cv="c00001")
    staffed.costs_diff("default", "hops")
    assert staffed.log() == []


def test_a_decision_that_cannot_be_logged_is_not_given(staffed):
    staffed.store.journal.connection.execute("PRAGMA query_only = ON")
    with pytest.raises(WorkspaceError, match="cannot be logged"):
        staffed.top(job="job")
    assert len(staffed.top(job="job", log=False)) == 10


def test_logging_does_not_wait_for_an_import(staffed):
    with Workspace(staffed.path) as other, other.store.writing() as writer, writer.transaction():
        staffed.top(job="job")
    assert len(staffed.log()) == 1


def test_erasure_leaves_the_others_in_their_places(staffed, run):
    found = staffed.top(job="job", k=3)
    staffed.erase("cv", found[1].cv)
    decision = staffed.log(1)
    assert decision.result.results == (found[0], found[2])
    assert (decision.erased_places, decision.entry.erased) == ((2,), 1)
    lines = run(staffed, "log", 1).stdout.splitlines()
    assert [line.split()[:2] for line in lines[-3:-1]] == [["1", found[0].cv], ["3", found[2].cv]]
    assert "(#2)" in lines[-1]
    staffed.add("cvs", {"id": found[1].cv, "skills": ["welding"]})
    assert staffed.log(cv=found[1].cv) == []


def test_a_decision_about_an_erased_person_keeps_only_its_heading(staffed, run):
    staffed.letter(job="job", cv="c00001")
    staffed.erase("cv", "c00001")
    decision = staffed.log(1)
    assert (decision.entry.job, decision.entry.cv, decision.result) == ("job", "(erased)", None)
    assert "erased" in run(staffed, "log", 1).stdout


def test_an_erased_person_leaves_the_reasons_of_an_assignment(plain):
    plain.add("jobs", {"id": "both", "skills": ["Java", "SQL"]}, {"id": "second", "skills": ["Java", "SQL", "Git"]})
    plain.add("cvs", {"id": "ada", "skills": ["Java", "SQL"]}, {"id": "quill", "skills": ["Java"]})
    found = plain.assign(forbid=[("quill", "second")], min_score=0)
    assert any("quill" in placement.reason for placement in found.results)
    plain.erase("cv", "quill")
    (left,) = plain.log(1).result.results
    assert (left.cv, left.job, left.reason[:8]) == ("ada", "second", "(erased)")
    assert plain.log(1).result.total_score == left.score
    assert files_holding(plain.path, "quill") == []


@pytest.mark.parametrize("html", [False, True])
def test_an_erased_vacancy_leaves_the_letters_that_suggested_it(plain, html):
    plain.add("jobs", JOB, {"id": "oven-7", "title": "Quill & Sons baker", "skills": ["baking", "welding"]})
    plain.add("cvs", person(95))
    assert "Sons baker" in plain.letter(job="job", cv="c00095", html=html).text
    plain.erase("job", "oven-7")
    assert "Thank you" in plain.log(1).result.text
    assert files_holding(plain.path, "Sons baker") == files_holding(plain.path, "oven-7") == []


def test_only_whole_ids_are_masked():
    assert masked("1 (0.1), c1, 1-2, a/1, 1.5 and 1.", ["1"], "X") == "X (0.1), c1, 1-2, a/1, 1.5 and X."


@pytest.mark.parametrize("side", [{"job": "job"}, {"cv": "c00003"}])
def test_a_matchs_penalties_are_those_of_its_explanation(staffed, side):
    for match in staffed.top(**side, k=5, penalties=True):
        criteria = staffed.explain(job=match.job, cv=match.cv).criteria
        assert match.penalties == {criterion.name: criterion.penalty for criterion in criteria}
        assert math.exp(-sum(match.penalties.values())) == pytest.approx(match.score)
