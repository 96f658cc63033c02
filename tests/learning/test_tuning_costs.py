import tomllib

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from hrmatch import InputError, NotFoundError, Workspace, load_costs
from hrmatch.scoring.costs_text import as_toml, parameters_of, with_values
from hrmatch.users import acting_as

JOB = "warehouse-lead"
DEFAULT = load_costs("default")
STRICT = DEFAULT.changed(insertion={"licences": 6})


def ids(shortlist):
    return [match.cv for match in shortlist]


def test_a_model_in_use_scores_by_default_and_can_be_left_again(agency, run, tmp_path):
    file, usual = tmp_path / "ours.toml", agency.top(job=JOB)
    file.write_text('extends = "default"\n[insertion]\nlicences = 6\n')
    assert run(agency, "costs", "use", file, parse=True)["name"] == "ours@1"
    file.write_text("[insertion]\nlicences = 0.1\n")
    assert Workspace(agency.path).top(job=JOB) == agency.top(job=JOB, costs=STRICT) != usual
    assert agency.explain(job=JOB, cv="marta-kowal").costs == "ours@1"
    assert agency.costs_use(file).name == agency.costs_use(file).name == agency.costs_show("ours").name == "ours@2"
    assert [own.name for own in agency.costs_list() if own.in_use] == ["ours@2"]
    assert [agency.costs_use(back=True).name for _ in range(2)] == ["ours@1", "default"]
    assert agency.top(job=JOB) == usual
    assert "No other cost model" in run(agency, "costs", "use", "--back", status=1).stderr


def test_saving_changes_no_score_and_records_who_did_it(agency):
    with acting_as("ana"):
        assert agency.costs_save(STRICT).name == "own-default@1"
    assert [(own.name, own.user) for own in agency.costs_list() if own.time] == [("own-default@1", "ana")]
    assert agency.costs_show().name == "default"


@pytest.mark.parametrize("name", ["default", "a@2", "../x", "ours.toml", "x" * 65])
def test_a_name_that_could_be_mistaken_is_refused(agency, name):
    with pytest.raises(InputError, match="cannot name a cost model"):
        agency.costs_use(STRICT, name=name)
    assert agency.costs_show().name == "default"


def test_a_model_with_mistakes_is_never_put_to_use(agency, tmp_path):
    (tmp_path / "bad.toml").write_text('[insertion]\nskils = 2\n[deletion.concepts]\n"Pyhton" = 1\n')
    with pytest.raises(InputError, match=r"(?s)Did you mean skills.*Did you mean 'Python'"):
        agency.costs_use(tmp_path / "bad.toml")
    assert agency.costs_show().name == "default"


def test_no_model_is_saved_without_a_workspace(workspace):
    with pytest.raises(NotFoundError):
        workspace.costs_use("concepts")
    assert not workspace.path.exists()


def test_a_diff_names_the_parameter_the_moves_and_their_operation(demo, run):
    found = demo.costs_diff("default", STRICT, job=JOB)
    assert [(own.parameter, own.before, own.after) for own in found.parameters] == [("insertion.licences", 1.2, 6)]
    before, after = (ids(demo.top(job=JOB, costs=costs)) for costs in ("default", STRICT))
    assert {move.cv for move in found.moves} == {
        cv for cv in {*before, *after} if cv not in before or cv not in after or before.index(cv) != after.index(cv)
    }
    for move in found.moves:
        assert move.score_after == demo.explain(job=JOB, cv=move.cv, costs=STRICT).score
    newcomer = next(move for move in found.moves if move.rank_before is None)
    assert newcomer.rises and newcomer.through == "insert" and "certificate" in newcomer.reason
    assert "same parameters" in run(demo, "costs", "diff", "default", "default", "--job", JOB).stdout


def test_a_diff_measures_quality_on_labels(demo):
    ranked = ids(demo.top(job=JOB, costs=STRICT, k=12))
    labels = {JOB: {cv: 3 - place // 3 for place, cv in enumerate(ranked)}}
    quality = {own.metric: own for own in demo.costs_diff("default", STRICT, job=JOB, labels=labels).quality}
    assert quality.keys() == {"nDCG@10", "agreement with employers"}
    assert all(own.before < own.after == pytest.approx(1) for own in quality.values())


@pytest.mark.parametrize("order", [False, True])
def test_the_top_k_holds_to_the_end_of_a_range_and_not_beyond(demo, order):
    def top(value):
        found = ids(demo.top(job=JOB, k=5, costs=DEFAULT.changed(insertion={"licences": value})))
        return found if order else set(found)

    (found,) = demo.costs_range(job=JOB, k=5, parameter="insertion.licences", order=order)
    assert found.low.value <= 1.2 < found.high.value and found.high.changes
    assert top(found.low.value) == top(found.high.value) == top(1.2) != top(found.high.value * 1.05)
    assert set(found.high.enters) <= set(top(found.high.value * 1.05))


def test_an_unknown_parameter_gets_a_suggestion(demo, run):
    assert "paths.decay?" in run(demo, "costs", "range", "--job", JOB, "--parameter", "path.decay", status=1).stderr


_KEYS = sorted({part for key in parameters_of(DEFAULT) for part in key} | {"extends", "name", "concepts", "Java"})
_VALUES = st.recursive(
    st.floats() | st.integers() | st.text(max_size=8) | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(tables=st.dictionaries(st.sampled_from(_KEYS), _VALUES, max_size=3), tail=st.binary(max_size=3))
def test_any_cost_file_gives_a_usable_model_or_a_message(demo, tmp_path_factory, tables, tail):
    file = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    file.write_bytes(tomlkit.dumps(tables).encode() + (tail if len(tail) == 3 else b""))
    try:
        costs = demo.costs_check(file)
    except InputError as error:
        assert str(file) in str(error)
    else:
        assert 0 <= demo.explain(job=JOB, cv="marta-kowal", costs=costs).score <= 1


def test_notes_and_names_stay_text_in_a_written_model():
    costs = with_values(DEFAULT, {("insertion", "concepts", 'a."b"\n[x]'): 2.0})
    tables = tomllib.loads(as_toml(costs, ["one\n[employer]\x00\nbeta = 9"]))
    assert tables["employer"]["beta"] == 1 and tables["insertion"]["concepts"] == {'a."b"\n[x]': 2.0}
