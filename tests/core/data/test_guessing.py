import pandas as pd
import pytest

from core.data.guessing import guess, suggest_template
from core.examples import outreach
from core.examples.registry import EXAMPLES
from core.prepared import prepare
from core.problems.registry import TEMPLATES
from core.study_file import parse_study, read_study
from core.tables import Dialect, Files
from tests.core.studies import as_bytes, long_table, sales


def guessed(features, targets=None, template=None):
    files = Files(contents={"f.csv": as_bytes(features), "t.csv": as_bytes(targets)})
    second = None if targets is None else "t.csv"
    template = template or suggest_template(files, "f.csv", second, Dialect())
    found = guess(files, "f.csv", second, None, TEMPLATES[template], Dialect())
    return found["data"] | found["split"] | found["problem"]


@pytest.mark.parametrize("name", ["knapsack", "pyepo-knapsack", "cubic", "advertising", "portfolio"])
def test_an_examples_files_alone_give_its_keys_and_targets(name):
    contents = EXAMPLES[name].files()
    files, study = Files(contents=contents), read_study(contents["study.toml"])
    data = study.data
    assert suggest_template(files, data.features, data.targets, Dialect(), data.items) == study.problem.name
    found = guess(files, data.features, data.targets, data.items, type(study.problem), Dialect())
    ours, theirs = prepare(parse_study(found | {"methods": ["pfl"]}), files), prepare(study, files)
    assert (ours.study.data.instance, ours.study.data.item) == (data.instance, data.item)
    assert (ours.study.problem.predict, ours.dataset.source.targets) == (
        study.problem.predict,
        theirs.dataset.source.targets,
    )


def test_two_files_share_their_keys():
    table = long_table()
    found = guessed(table.drop(columns="value"), table[["day", "item", "value"]])
    assert found.items() >= {"template": "knapsack", "values": "value", "weights": "weight"}.items()
    assert (found["instance"], found["item"], found["kind"]) == (["day"], ["item"], "folds")


@pytest.mark.parametrize(
    ("table", "item"),
    [
        (sales(), ["product"]),
        (pd.concat([sales().assign(store="north"), sales().assign(store="south")]), ["product", "store"]),
        (
            pd.concat([sales(), sales()], ignore_index=True).rename_axis("receipt id").reset_index(),
            ["product"],
        ),
        (sales(items=["bread"]).drop(columns="product"), None),
    ],
)
def test_a_history_is_noticed(table, item):
    found = guessed(table)
    assert (found["template"], found["demands"], found["history"]) == ("newsvendor", "sold", {})
    assert (found["instance"], found.get("item")) == (["date"], item)


def test_a_list_of_people_keeps_each_person_together_and_the_future_out():
    found = guessed(EXAMPLES["call-list"].files()["people.csv"])
    assert (found["benefits"], found["cohort_size"], found["group"]) == ("next_doctor_visits", 100, "person")
    assert found["exclude"] == ["next_medical_cost", "next_admissions"]


def test_a_trial_is_noticed():
    found = guessed(outreach.trial(1_000), template="outreach")
    assert (found["benefits"], found["item"]) == ({"treatment": "called", "outcome": "stayed"}, ["mother"])
