"""Bad data gets one message that names the file and the row, column or key."""

import pytest

from core.errors import InputError
from core.study.file import read_study
from tests.core.studies import KNAPSACK, LONG, TOP_2, long_table, prepared
from tests.refusals import refused


def changed(row, column, value):
    frame = long_table().assign(part=["train"] * 240 + ["validation"] * 60 + ["test"] * 60).astype(object)
    frame.loc[row, column] = value
    return frame


def refusal(problem=KNAPSACK, **study):
    with pytest.raises(InputError) as caught:
        prepared(problem, **({"features": long_table(), "data": LONG} | study))
    return str(caught.value)


@pytest.mark.parametrize(
    ("column", "value", "code", "word"),
    [
        ("value", "", "blank_value", "predict"),
        ("value", "lots", "bad_value", "'lots'"),
        ("x", "high", "bad_value", "'high'"),
        ("day", "", "blank_value", "key"),
        ("weight", -1, "bad_value", "at least 0"),
        ("part", "tset", "bad_value", "'tset'"),
        ("part", "test", "mismatch", "row 8"),
    ],
)
def test_a_bad_cell(column, value, code, word):
    with refused(code, word, file="features.csv", row=9, column=column):
        prepared(KNAPSACK, features=changed(7, column, value), data=LONG, split={"column": "part"})


def test_a_repeated_key():
    with refused("repeated_key", "rows 8 and 9", "'001 / i0'", file="features.csv"):
        prepared(KNAPSACK, features=changed(7, "item", "i0"), data=LONG, split={"column": "part"})


def test_keys_missing_from_either_file():
    table = long_table()
    features, targets = table.drop(columns="value"), table[["day", "item", "value"]]
    assert "targets.csv has no row for the key '001 / i1' (day / item) of features.csv, row 9" in refusal(
        features=features, targets=targets.drop(index=7)
    )
    assert "features.csv has no row for the key '000 / i2'" in refusal(
        features=features.drop(index=2), targets=targets
    )
    assert "targets.csv, rows 2 and 362: the key '000 / i0'" in refusal(
        features=features, targets=targets.iloc[[*range(360), 0]]
    )


def test_files_joined_in_order_must_be_equally_long():
    table = long_table()
    message = refusal(features=table.drop(columns="value"), targets=table[["value"]][:-1])
    assert "features.csv has 360 rows and targets.csv has 359" in message


def test_an_undeclared_key_is_not_taken_for_a_target():
    table = long_table().rename_axis("id").reset_index()
    problem = {"template": "top_k", "k": 1}
    message = refusal(problem, features=table[["id", "x"]], targets=table[["id", "value", "weight"]], data={})
    assert "'id' is the same in features.csv and targets.csv" in message


@pytest.mark.parametrize(
    ("study", "part"),
    [
        (
            {"problem": KNAPSACK | {"weights": "wieght"}},
            "features.csv has no column 'wieght', which 'weights' names. Did you mean 'weight'?",
        ),
        ({"data": LONG | {"inputs": ["x", "kinds"]}}, "Did you mean 'kind'?"),
        ({"data": LONG | {"inputs": ["x", "Value"]}}, "'value' is known only after the decision"),
        ({"data": LONG | {"exclude": ["x", "kind", "weight"]}}, "features.csv has no column to predict from"),
        (
            {
                "features": long_table()[["day", "item", "value"]].assign(
                    note=[f"n{row}" for row in range(360)]
                ),
                "problem": TOP_2,
            },
            "Nothing can be learned from 'note'",
        ),
        (
            {
                "features": long_table().assign(arm=[0, 1] * 180),
                "problem": TOP_2 | {"benefits": {"treatment": "arm", "outcome": "value"}},
            },
            "the same 'item' has the same arm, so each is kept in one part of the split. But they share instances",
        ),
        (
            {"problem": KNAPSACK | {"capacity": "weight"}},
            "'capacity' must be the same on all the rows of an instance",
        ),
        ({"problem": KNAPSACK | {"weights": [1, 2]}}, "the list has 2 entries, but there are 6 items"),
        ({"problem": TOP_2 | {"k": 1.5}}, "[problem] k: 1.5 must be a whole number"),
        ({"features": long_table(days=4)}, "the test part is empty, since 4 instances are too few"),
        (
            {"features": long_table().assign(part="train"), "split": {"column": "part"}},
            "column 'part': the validation part is empty",
        ),
        ({"items": "item,size\ni0,1\n"}, "items.csv has no row for the item 'i1'"),
        ({"methods": [{"name": "rule", "column": "value"}]}, "The rule cannot use 'value'"),
    ],
)
def test_a_study_that_does_not_fit_its_data(study, part):
    assert part in refusal(**study)


def test_an_input_that_gives_the_target_away_is_refused():
    table = long_table()
    assert prepared(TOP_2, features=table, data=LONG).warnings == []
    assert "'revenue'" in refusal(TOP_2, features=table.assign(revenue=table["value"] * 3 + 1), data=LONG)


@pytest.mark.parametrize("data", [{"instance": "day"}, {"cohort_size": 6}])
def test_files_in_different_orders_are_not_joined_by_order(data):
    table = long_table()
    features, targets = table.drop(columns="value"), table[["day", "item", "value"]]
    prepared(TOP_2, features=features, targets=targets, data=data)
    swapped = targets.iloc[[1, 0, *range(2, 360)]]
    message = refusal(TOP_2, features=features, targets=swapped, data=data)
    assert "features.csv, row 2, column 'item' is 'i0', but would be joined to 'i1' in targets.csv" in message


def test_an_input_named_like_a_target_is_not_dropped_in_silence():
    table = long_table()
    study = {"targets": table[["value"]], "data": LONG}
    assert prepared(TOP_2, features=table, **study).warnings == []
    respelled = table.assign(value=table["value"].map("{:.4f}".format))
    assert prepared(TOP_2, features=respelled, **study).warnings == []
    other = table.assign(value=table["x"])
    assert "under the same names: 'value'" in refusal(TOP_2, features=other, **study)
    without = prepared(TOP_2, features=other, **study | {"data": LONG | {"exclude": "value"}})
    assert without.targets.ravel().tolist() == table["value"].tolist()
    only = table[["x"]].rename(columns={"x": "value"})
    assert "under the same names" in refusal(TOP_2, features=only, targets=table[["value"]], data={})


@pytest.mark.parametrize(
    ("study", "part"),
    [
        ({"problem": KNAPSACK | {"weights": "value"}}, "weights: 'value' is known only after the decision"),
        ({"problem": TOP_2 | {"benefits": {"treatment": "x", "outcome": "x"}}}, "'x' is named twice"),
        ({"features": changed(7, "x", 1.7e308)}, "row 9, column 'x': 1.7e+308 is too large"),
        ({"split": {"group": "item"}}, "'item' ties the 60 instances into fewer groups"),
        ({"split": {"fractions": [0.8, 0, 0.2]}}, "the validation part is empty. Give it a share above 0"),
        ({"split": {"fractions": 0.8}}, "[split] fractions: give a list in square brackets, not 0.8."),
        ({"data": LONG | {"history": True}}, "history: give a table of keys"),
        ({"seeds": 0}, "seeds: give a count of at least 1"),
    ],
)
def test_an_everyday_slip(study, part):
    assert part in refusal(**study)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ('[methods]\nname = "pfl"', "[[methods]], in double brackets"),
        ('[[methods]]\nname = "pfl"\nseeds = 2', "Move it to the top"),
        ('model = "C:\\data"', "write paths with /"),
    ],
)
def test_a_slip_in_writing_toml(text, part):
    with pytest.raises(InputError) as caught:
        read_study(f'[data]\nfeatures = "f.csv"\n[problem]\ntemplate = "top_k"\nk = 1\n{text}'.encode())
    assert part in str(caught.value)
