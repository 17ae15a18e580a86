import numpy as np
import pandas as pd
import pytest

from core.rows.options import Split
from tests.core.studies import KNAPSACK, LONG, TOP_2, decided, long_table, metrics, prepared, run
from tests.refusals import refused

ITEMS = [f"i{item}" for item in range(6)]
ORDERED = {"kind": "ordered"}
SETS = (
    "set,cost,"
    + ",".join(ITEMS)
    + "\nall,9,1,1,1,1,1,1\nfront,4,1,1,1,0,0,0\nback,3,0,0,0,1,1,1\nodd,4,0,1,0,1,0,1\n"
)


def widened(table, column, prefix=""):
    return table.pivot(index="day", columns="item", values=column).add_prefix(prefix).reset_index()


@pytest.mark.parametrize(
    ("problem", "predicted"),
    [
        ({"template": "top_k", "k": 2}, "benefits"),
        ({"template": "knapsack", "weights": "size", "capacity": 8}, "values"),
        ({"template": "knapsack", "values": "size", "capacity": 30, "predict": ["weights"]}, "weights"),
        ({"template": "set_cover", "sets": "sets.csv"}, "demands"),
    ],
)
def test_wide_and_long_agree_on_the_same_predictions(problem, predicted):
    table = long_table().assign(guess=lambda frame: 10 + 2 * frame["x"]).sample(frac=1, random_state=0)
    shared = {
        "split": ORDERED,
        "items": pd.DataFrame({"item": ITEMS[::-1], "size": [3, 1.5, 4, 2.25, 5, 2.6]}),
        "files": {"sets.csv": SETS},
    }
    long = prepared(
        problem | {predicted: "value"},
        features=table,
        data=LONG,
        methods=[{"name": "rule", "column": "guess"}],
        **shared,
    )
    wide = prepared(
        problem,
        features=widened(table, "guess", "guess "),
        targets=widened(table, "value"),
        data={"instance": "day"},
        methods=[{"name": "rule", "column": [f"guess {item}" for item in ITEMS]}],
        **shared,
    )
    assert (long.study.data.layout, wide.study.data.layout) == ("long", "wide")
    ours, theirs = (run(ready).results[0].outcomes for ready in (long, wide))
    assert ours.regret.max() > 0
    assert list(ours.instance) == list(theirs.instance) == [f"{day:03}" for day in range(54, 60)]
    np.testing.assert_allclose([ours.best, ours.regret], [theirs.best, theirs.regret], atol=1e-9)


def test_two_files_join_on_their_keys_in_any_order_and_letter_case():
    table = long_table()
    targets = table[["day", "item", "value"]].sample(frac=1, random_state=1)
    targets = targets.assign(item=targets["item"].str.upper()).rename(columns=str.upper)
    apart = prepared(KNAPSACK, features=table.drop(columns="value"), targets=targets, data=LONG)
    assert metrics(run(apart)) == metrics(run(prepared(KNAPSACK, features=table, data=LONG)))


def test_features_of_whole_instances_reach_each_of_their_items():
    table = long_table()[["day", "item", "value"]]
    days = pd.DataFrame({"day": table["day"].unique(), "heat": np.arange(60) % 7})
    apart = prepared(TOP_2, features=days[::-1], targets=table, data=LONG)
    assert metrics(run(apart)) == metrics(run(prepared(TOP_2, features=table.merge(days), data=LONG)))


def test_a_list_scales_its_limit_and_keeps_groups_in_one_part():
    table = long_table(days=100).drop(columns="item")
    ready = prepared(
        TOP_2 | {"k": 10}, features=table, data={"cohort_size": 25, "population": 100}, split={"group": "day"}
    )
    parts = ready.tasks()
    assert [sorted(set(task.truth.sizes)) for task in parts] == [[25, 26], [30], [30]]
    assert [set(task.truth["k"]) for task in parts] == [{3}, {3}, {3}]
    days = [set(table["day"][task.features.rows]) for task in parts]
    assert sum(map(len, days)) == len(set.union(*days)) == 100

    output = run(ready)
    assert decided(ready, output, table[:200]).table["decision"].sum() == 20
    assert decided(ready, output, table[:200], changes={"k": 7}).table["decision"].sum() == 7


def test_dates_are_split_in_order_whatever_the_order_of_the_file():
    table = long_table()
    table["day"] = (pd.Timestamp("2023-12-01") + pd.to_timedelta(table["day"].astype(int), "D")).dt.strftime(
        "%d/%m/%Y"
    )
    ready = prepared(TOP_2, features=table.sample(frac=1, random_state=0), data=LONG)
    assert ready.study.split.kind == "ordered"
    assert list(ready.folds[0].test.names) == [f"{day}/01/2024" for day in range(24, 30)]


def test_k_fold_tests_every_instance_once():
    folds = prepared(TOP_2, features=long_table(), data=LONG, split={"kind": "folds"}).folds
    assert sorted(name for fold in folds for name in fold.test.names) == [f"{day:03}" for day in range(60)]
    assert all(len(set(fold.whole.names)) == len(fold.whole) == 60 for fold in folds)


def test_rolling_origins_test_the_last_half_on_what_came_before():
    table = long_table()
    table["day"] = (pd.Timestamp("2024-01-01") + pd.to_timedelta(table["day"].astype(int), "D")).dt.strftime(
        "%Y-%m-%d"
    )
    ready = prepared(TOP_2, features=table, data=LONG, split={"kind": "folds"})
    days = list(table["day"].unique())
    assert [list(fold.whole.names) for fold in ready.folds] == [days[:end] for end in (36, 42, 48, 54, 60)]
    assert list(run(ready).results[0].outcomes.instance) == days[30:]


def test_inputs_are_encoded_on_the_training_part_alone():
    features = (
        "x,kind,when,a,b\n1,Red,2024-01-01,1,2\n3,red ,2024-01-02,2,1\n,blue,2024-01-08,1,2\n"
        "2,blue,2024-01-01,1,2\n100,green,2024-02-06,2,1\n"
    )
    problem = {"template": "top_k", "benefits": ["a", "b"], "k": 1}
    train, _, test = prepared(
        problem, features=features, split=ORDERED | {"fractions": [0.6, 0.2, 0.2]}
    ).tasks()
    assert train.features.numbers.tolist() == [[-1, 0], [1, 0], [0, 1]]
    # blue, red; Monday, Tuesday; January. The sixth code is for what training never saw.
    assert train.features.codes.tolist() == [[1, 2, 4], [1, 3, 4], [0, 2, 4]]
    assert (test.features.numbers.tolist(), test.features.codes.tolist()) == ([[98, 0]], [[5, 3, 5]])


def test_a_capacity_predicted_in_the_long_layout_is_the_mean_over_the_rows():
    table = long_table().assign(room=lambda frame: 8 + frame["day"].astype(int) % 3)
    problem = KNAPSACK | {"capacity": "room", "predict": ["values", "capacity"]}
    instances = prepared(problem, features=table, data=LONG).tasks()[0].instances.take(np.array([0, 1]))
    assumed = instances.assume(np.column_stack([np.zeros(12), np.arange(12)]))
    assert assumed["capacity"].tolist() == [2.5, 8.5]
    noise = instances.noise(np.random.default_rng(0), 1)[0]
    assert (len(set(noise[:, 0])), len(set(noise[:, 1]))) == (12, 2)


def test_outside_predictions_are_matched_by_key():
    table = long_table().assign(guess=lambda frame: frame["x"] + frame["weight"])
    made = table[["item", "day", "guess"]].sample(frac=1, random_state=0)
    methods = [{"name": "external", "predictions": "made.csv"}, {"name": "rule", "column": "guess"}]

    def study(predictions):
        return prepared(
            TOP_2, features=table, data=LONG, split=ORDERED, methods=methods, files={"made.csv": predictions}
        )

    ready = study(made[made["day"] >= "048"])
    assert metrics(run(ready, 0)) == metrics(run(ready, 1))
    with refused("missing_rows", "'059 / i5'", file="made.csv"):
        study(made.drop(index=359))
    with refused("mismatch", "'060 / i0'", file="made.csv", row=362):
        study(pd.concat([made, pd.DataFrame([{"item": "i0", "day": "060", "guess": 1}])]))


def test_a_number_of_folds_is_enough_to_ask_for_them():
    assert len(prepared(TOP_2, features=long_table(), data=LONG, split={"folds": 5}).folds) == 5
    assert Split.model_validate(Split().model_dump()).kind is None


def test_a_list_of_numbers_is_refused_where_the_file_has_several_orders():
    table, problem = long_table(), KNAPSACK | {"weights": [1, 2, 3, 4, 5, 6]}
    assert prepared(problem, features=table, data=LONG).warnings == []
    with refused("ambiguous", at=("problem", "weights")):
        prepared(problem, features=table.iloc[[1, 0, *range(2, 360)]], data=LONG)
