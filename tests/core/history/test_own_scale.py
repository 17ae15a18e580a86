"""Each item of a history on its own scale, public holidays, and the penalty for short histories."""

import numpy as np
import pandas as pd
import pytest

from core.predictors.linear import Linear
from core.predictors.ridge import Ridge
from tests.core.history.test_history import ORDERS, history, inputs
from tests.core.studies import decided, metrics, run, sales
from tests.refusals import refused


def test_the_level_and_size_are_the_items_recent_mean_and_deviation():
    table = sales()
    features = history(table).tasks()[2].features
    before = table.query("product == 'pie'")["sold"].to_numpy()[:-1]
    assert features.transform.level[-1, 0] == pytest.approx(before[-28:].mean())
    assert features.transform.size[-1, 0] == pytest.approx(before[-56:].std(), rel=1e-3)


@pytest.mark.parametrize("method", ["pfl", "sfge", "margin", {"name": "dfl", "predictor": "trees"}])
def test_an_item_a_thousand_times_as_large_gets_a_thousand_times_the_order(method):
    table = sales()
    ready = history(table, ORDERS | {"step": 0}, study={"methods": [method]})
    output, larger = run(ready), table["sold"] * np.where(table["product"] == "cake", 1_000, 1)
    before, after = (
        decided(ready, output, one).table["decision"] for one in (table, table.assign(sold=larger))
    )
    np.testing.assert_allclose(after, before * [1, 1_000, 1])


def test_an_item_that_never_sold_gets_no_order_and_harms_no_other():
    table = pd.concat([sales(), sales(items=["soup"]).assign(sold=0.0)])
    ready = history(table, study={"methods": ["sfge"]})
    orders = decided(ready, run(ready), table).table["decision"]
    assert orders.iloc[3] == 0
    assert (orders[:3] > [10, 20, 30]).all()


def test_a_study_that_writes_out_the_defaults_gets_the_same_scale():
    stated = history(sales()).study.to_dict()["data"]["history"]
    assert stated.pop("scale") == history(sales(), **stated).study.data.history.scale == "own"


def test_a_short_history_is_forecast_better_than_by_last_week():
    errors = np.zeros(2)
    for seed in range(10):
        study = {"methods": ["pfl", "last"], "split": {"fractions": [0.6, 0.1, 0.3]}}
        ready = history(sales(45, items=("bread", "cake"), seed=seed), study=study)
        errors += [metrics(run(ready, number))["mse"] for number in (0, 1)]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("days", [8, 120])  # with fewer rows than inputs, and with more
def test_ridge_equals_scikit_learns_with_weights(days):
    from sklearn.linear_model import Ridge as Reference

    train = history(sales(days), study={"split": {"fractions": [0.6, 0.2, 0.2]}}).tasks()[0]
    features = train.features
    design = np.hstack([features.numbers, np.eye(features.levels + 1)[features.codes].sum(axis=1)])
    expected = Reference(7.0).fit(design, features.transform.apply(train.targets), features.weights[:, 0])
    for model in (Ridge.of(train).fitted(7.0), Linear(ridge=7).fitted(train)):
        np.testing.assert_allclose(
            model.standardised(features).ravel(), expected.predict(design).ravel(), atol=1e-9
        )


def test_public_holidays_are_an_input():
    table = sales(500, start="2023-01-01")
    kinds = inputs(history(table, country="de-by"))["date (holiday)"].xs("bread", level=1)
    assert list(kinds["2024-01-04":"2024-01-07"]) == [
        "ordinary",
        "before a holiday",
        "a holiday",
        "after a holiday",
    ]
    assert inputs(history(table, country="DE"))["date (holiday)"]["2024-01-06"].eq("ordinary").all()
    table["sold"] *= np.where(kinds.repeat(3) == "a holiday", 3, 1)
    assert metrics(run(history(table, country="DE-BY")))["mse"] < metrics(run(history(table)))["mse"] / 2


def test_the_holidays_of_england_are_its_published_bank_holidays():
    kinds = inputs(history(sales(366, start="2024-01-01"), country="GB-ENG"))["date (holiday)"]
    days = kinds.xs("bread", level=1).loc[lambda kind: kind == "a holiday"].index
    assert " ".join(str(day)[5:10] for day in days) == "01-01 03-29 04-01 05-06 05-27 08-26 12-25 12-26"


@pytest.mark.parametrize(
    ("country", "warned"),
    [("GB", True), ("CH", True), ("CA", True), ("GB-ENG", False), ("US", False), ("JP", False)],
)
def test_a_country_whose_holidays_are_mostly_regional_asks_for_its_region(country, warned):
    notices = history(sales(), country=country).dataset.notices
    assert ("regional_holidays" in {notice.code for notice in notices}) == warned


@pytest.mark.parametrize(
    ("country", "refusal"),
    [
        ("Germany", refused("unknown_name", at=("data", "history", "country"))),
        ("DE-XX", refused("unknown_name", "'XX'", at=("data", "history", "country"))),
    ],
)
def test_an_unknown_country_is_refused(country, refusal):
    with refusal:
        history(sales(), country=country)
