import pytest

from app.tables.setup import inputs_in_words, problem_facts
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files
from tests.core.studies import as_bytes, sales


@pytest.mark.parametrize("scale", ["own", "shared"])
def test_a_historys_built_inputs_are_summed_up(scale):
    data = {"features": "f.csv", "instance": "date", "item": "product", "history": {"scale": scale}}
    problem = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}
    study = parse_study({"data": data, "problem": problem, "methods": ["pfl"]})
    summary = prepare(study, Files(contents={"f.csv": as_bytes(sales(days=150))})).summary
    names = list(summary.inputs)
    built = sum(name.startswith("sold (") for name in names)
    said = inputs_in_words([*names, "price (EUR)"], summary.past_of)
    assert said.startswith(f"{built} figures worked out from earlier values of sold,")
    assert "sold (" not in said
    assert said.endswith("price (EUR)")


def test_a_users_own_lag_keeps_its_name():
    assert inputs_in_words(["price (lag 1)", "size"], {}) == "price (lag 1), size"


def test_an_option_that_is_empty_is_not_shown():
    trial = {"treatment": "called", "outcome": "came", "depends_on": []}
    problem = {"template": "outreach", "benefits": trial, "budget": 8}
    study = parse_study({"data": {"features": "f.csv"}, "problem": problem, "methods": ["pfl"]})
    assert problem_facts(study).iloc[0, 1].startswith("treatment: called, outcome: came")
    assert "depends_on" not in problem_facts(study).iloc[0, 1]
