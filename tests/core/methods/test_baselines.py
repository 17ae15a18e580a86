"""The methods with no training: rule, last, quantile and external."""

import numpy as np
import pandas as pd
import pytest

from core.runs.train import execute
from tests.core.methods.small_studies import fitted, picking, prepared
from tests.refusals import refused

ORDERED = {"kind": "ordered", "fractions": [0.5, 0.25, 0.25]}
PICK = {"template": "top_k", "benefits": "benefit", "k": 1}


def people():
    """Twelve lists of three. Rank 1 gains most, and `loss` is the benefit's negative."""
    rows = pd.DataFrame({"list": np.repeat(np.arange(12), 3), "person": list("abc") * 12})
    return rows.assign(rank=[2, 1, 3] * 12, benefit=[5.0, 9.0, 1.0] * 12, loss=[-5.0, -9.0, -1.0] * 12)


def on_people(method, rows, problem=PICK, **files):
    data = {"features": "rows.csv", "instance": "list", "item": "person"}
    return prepared(
        {"data": data, "split": ORDERED, "problem": problem, "methods": [method]}, rows=rows, **files
    )


def regret(ready):
    return execute(ready, next(ready.study.runs())).results[0].metrics["regret"]


def predictions(ready, part):
    parts = ready.tasks()
    return fitted(ready.study.methods[0], *parts[:2]).policy.predict(parts[part].features)[:, 0]


@pytest.mark.parametrize(("better", "expected"), [("higher", 9 - 1), ("lower", 0)])
def test_a_rule_follows_its_column(better, expected):
    assert regret(on_people({"name": "rule", "column": "rank", "better": better}, people())) == expected


@pytest.mark.parametrize("column", ["rank", "loss"])
def test_a_ranking_still_spends_a_budget(column):
    problem = {"template": "knapsack", "values": "benefit", "weights": 1, "capacity": 2}
    assert regret(on_people({"name": "rule", "column": column, "better": "lower"}, people(), problem)) == 0


def test_a_blank_counts_as_the_columns_training_mean():
    rows = people().astype({"rank": float})
    rows.loc[33:, "rank"] = [np.nan, 50, 70]
    assert predictions(on_people({"name": "rule", "column": "rank"}, rows), 2)[-3:].tolist() == [2, 50, 70]


@pytest.mark.parametrize(
    ("column", "refusal"),
    [
        ("rnak", refused("missing_column", "rank")),
        ("benefit", refused("leak", "only after")),
        (["rank", "loss"], refused("mismatch", "2 columns")),
        ("early", refused("no_data", "'early'")),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused_before_any_run(column, refusal):
    rows = people().assign(early=[1.0] * 6 + [np.nan] * 30)
    with refusal:
        on_people({"name": "rule", "column": column}, rows)


def test_outside_predictions_are_matched_by_key():
    made = people()[["list", "person"]].assign(benefit=[9.0, 5.0, 1.0] * 12).sample(frac=1, random_state=0)
    assert regret(on_people({"name": "external", "predictions": "made.csv"}, people(), made=made)) == 9 - 5


@pytest.mark.parametrize(
    ("person", "refusal"),
    [(None, refused("missing_rows", "'11 / c'")), ("z", refused("mismatch", "'11 / z'"))],
)
def test_missing_and_surplus_keys_are_refused_by_name(person, refusal):
    made = people()[["list", "person", "benefit"]]
    made.loc[35, "person"] = person
    with refusal:
        on_people({"name": "external", "predictions": "made.csv"}, people(), made=made.dropna())


def on_history(method, sold, underage=1, lead=1):
    days = pd.date_range("2024-01-01", periods=len(sold)).strftime("%Y-%m-%d")
    history = {"lags": [lead], "windows": [], "lead": lead}
    contents = {
        "data": {"features": "sales.csv", "instance": "date", "item": "product", "history": history},
        "split": ORDERED,
        "problem": {"template": "newsvendor", "demands": "sold", "underage": underage, "overage": 1},
        "methods": [method],
    }
    return prepared(contents, sales=pd.DataFrame({"date": days, "product": "bread", "sold": sold}))


@pytest.mark.parametrize(("lead", "back"), [(1, 7), (7, 7), (8, 14)])
def test_last_is_the_newest_known_value_of_the_same_weekday(lead, back):
    ready = on_history({"name": "last"}, np.arange(100.0), lead=lead)
    assert predictions(ready, 2).tolist() == (ready.tasks()[2].targets[:, 0] - back).tolist()


@pytest.mark.parametrize("name", ["last", "quantile"])
def test_a_day_with_no_past_expects_no_sales(name):
    ready = on_history({"name": name}, 50 + np.arange(100.0))
    assert list(predictions(ready, 0)[:2]) == [0, 50]


@pytest.mark.parametrize("level", [0, 0.3, 1])
def test_a_quantile_is_numpys_over_the_recent_same_weekdays(level):
    sold = np.random.default_rng(0).permutation(100).astype(float)
    ready = on_history({"name": "quantile", "level": level, "window": 4}, sold)
    for predicted, target in zip(predictions(ready, 0), ready.tasks()[0].targets[:, 0], strict=True):
        if (day := np.flatnonzero(sold == target)[0]) >= 7:
            assert predicted == pytest.approx(np.quantile(sold[day - 7 :: -7][:4], level))


@pytest.mark.parametrize(("underage", "critical_ratio"), [(4, 0.8), (1 / 4, 0.2)])
def test_the_level_that_validation_chooses_is_near_the_critical_ratio(underage, critical_ratio):
    sold = np.random.default_rng(0).uniform(0, 100, 2_000)
    ready = on_history({"name": "quantile", "window": 20}, sold, underage)
    chosen = fitted(ready.study.methods[0], *ready.tasks()[:2]).chosen
    assert chosen["level"] == pytest.approx(critical_ratio, abs=0.11)


@pytest.mark.parametrize("name", ["last", "quantile"])
def test_they_need_a_history(name):
    contents, files = picking()
    with refused("not_applicable", "'history'"):
        prepared(contents | {"methods": [name]}, **files)
