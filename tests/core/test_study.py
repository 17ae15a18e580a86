import pytest

from core.errors import InputError
from core.study.file import parse_study, read_study, study_toml
from tests.core.studies import KNAPSACK, LONG, long_table, prepared
from tests.refusals import refused

STUDY = {"data": {"features": "f.csv"}, "problem": KNAPSACK, "methods": [{"name": "pfl"}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 3}, "Unknown key 'seed'. Did you mean 'seeds'?"),
        (
            {"data": {"features": "f.csv", "instanse": "day"}},
            "[data]: unknown key 'instanse'. Did you mean 'instance'?",
        ),
        ({"data": {}}, "[data] features: this is required."),
        (
            {"problem": KNAPSACK | {"template": "knapsak"}},
            "unknown template 'knapsak'. Did you mean 'knapsack'?",
        ),
        (
            {"problem": KNAPSACK | {"capacty": 3}},
            "[problem]: unknown key 'capacty'. Did you mean 'capacity'?",
        ),
        (
            {"problem": KNAPSACK | {"weights": [1, "a"]}},
            "[problem] weights: must be a number, a column's name",
        ),
        ({"problem": KNAPSACK | {"predict": ["penalty"]}}, "'predict' must name one or more of 'values'"),
        (
            {"methods": [{"name": "sfge", "sample": 3}]},
            "method 1: unknown key 'sample'. Did you mean 'samples'?",
        ),
        ({"methods": ["pfl", {"name": "sfge", "samples": "many"}]}, "method 2 samples: "),
        ({"methods": ["spo_plus"]}, "Did you mean 'spo+'?"),
        ({"methods": ["spo"]}, "Did you mean 'spo+'?"),
        ({"methods": ["pfl", "pfl"]}, "two methods are labelled 'pfl'"),
        ({"methods": ["saa"]}, "The method 'saa' does not fit this problem: it "),
        ({"methods": []}, "give at least one method"),
        ({"sweep": {"capacty": [1, 2]}}, "Did you mean 'capacity'?"),
        ({"sweep": {"values": [1, 2]}}, "'values' is predicted"),
        ({"sweep": {"capacity": [1], "penalty": [2]}}, "give one parameter"),
        ({"split": {"fractions": [0.5, 0.1, 0.1]}}, "add up to 1"),
        ({"seeds": [1, 1]}, "a seed is given twice"),
        ({"format": 2}, "A newer dflboard may read format 2"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(InputError) as refusal:
        parse_study(STUDY | change)
    assert message in str(refusal.value)


def test_broken_toml_names_the_file_and_line():
    with refused("unreadable_file", "line 2", file="mine.toml"):
        read_study(b'name = "a"\nseeds = = 3\n', "mine.toml")


def test_a_fault_in_a_file_keeps_its_place_and_keys():
    with refused("missing_option", file="mine.toml", at=("data",), keys=["population"]) as refusal:
        read_study(b'[data]\nfeatures = "f.csv"\npopulation = 9\n', "mine.toml")
    assert refusal.value.at == ("data",)
    assert [key.name for key in refusal.value.keys] == ["population", "cohort_size"]


def test_runs_are_every_seed_setting_and_method():
    problem = {key: value for key, value in KNAPSACK.items() if key != "capacity"}
    study = parse_study(STUDY | {"seeds": [4, 7], "problem": problem, "sweep": {"capacity": [5, 6.5]}})
    assert [(key.seed, key.setting["capacity"]) for key in study.runs()] == [
        (4, 5),
        (4, 6.5),
        (7, 5),
        (7, 6.5),
    ]


def test_a_resolved_study_states_its_guesses_and_survives_its_file():
    ready = prepared(KNAPSACK, features=long_table(), data=LONG, methods=["pfl", "sfge"])
    written = ready.study.to_dict()
    assert written["data"]["layout"] == "long"
    assert written["data"]["inputs"] == ["x", "kind", "weight"]
    assert written["split"]["kind"] == "random"
    assert "samples" in written["methods"][1]
    assert read_study(study_toml(ready.study).encode()).to_dict() == written
