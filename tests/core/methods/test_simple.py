"""A history's default baseline is the best simple rule, and its name says what it does."""

import numpy as np
import pandas as pd
import pytest

from core.methods.names import method_names
from core.runs.train import refit
from dflboard import run_study
from tests.core.studies import ORDERS, decided, metrics, prepared, run

EVEN = ORDERS | {"underage": 1, "step": 0}


def series(values, step):
    dates = pd.date_range("2015-01-05", periods=len(values), freq=step)
    return pd.DataFrame({"date": dates, "sold": np.round(values, 1)})


def study(table, methods=("simple",), **history):
    return prepared(EVEN, features=table, data={"instance": "date", "history": history}, methods=methods)


def noise(count):
    return np.random.default_rng(0).normal(size=count)


def repeating(cycle, count):
    """A pattern that repeats, and drifts slowly from one cycle to the next."""
    return (100 + 20 * noise(cycle) + noise(count).reshape(-1, cycle).cumsum(axis=0)).ravel()


@pytest.mark.parametrize(
    ("values", "step", "title", "back"),
    [
        (500 + 5 * noise(400).cumsum(), "7D", "The same as the last week", 1),
        (repeating(52, 416), "7D", "The same week a year before", 52),
        (repeating(7, 700), "D", "The same day a week before", 7),
        (repeating(24, 1_440), "h", "The same hour a day before", 24),
    ],
)
def test_the_rule_that_made_the_data_is_chosen_and_named(values, step, title, back):
    table = series(values, step)
    ready = study(table)
    output = run(ready)
    assert method_names(ready.study.methods, titles={"simple": output.diagnostics["title"]}) == {
        "simple": title
    }
    assert decided(ready, output, table).table["decision"].item() == pytest.approx(table["sold"].iloc[-back])


def test_last_years_week_is_a_weak_baseline_for_growing_sales():
    table = series(100 + np.arange(156) / 2 + 10 * noise(156), "7D")
    ready = study(table, ["simple", "last"])
    simple, last = run(ready), run(ready, 1)
    assert last.diagnostics["title"] == "The same week a year before"
    assert metrics(simple)["regret"] < metrics(last)["regret"] / 2
    weeks = simple.diagnostics["chosen"]["count"]
    assert simple.diagnostics["title"] == f"The mean of the last {weeks} weeks"
    order = decided(ready, refit(ready, simple.policy), table).table["decision"].item()
    assert order == pytest.approx(table["sold"].tail(weeks).mean())


def test_a_stated_rule_sees_only_what_is_known_that_far_ahead():
    table = series(np.arange(100.0), "D")
    ready = study(table, [{"name": "simple", "every": 7, "count": 3}], lead=8)
    output = run(ready)
    assert output.diagnostics["title"] == "The mean of the same day in the last 3 weeks"
    assert metrics(output)["regret"] == pytest.approx((14 + 21 + 28) / 3)


def test_the_test_part_has_no_say():
    values = repeating(7, 700)
    other = np.append(values[:630], 500 + 50 * noise(70).cumsum().clip(-9))
    assert [run(study(series(one, "D"))).diagnostics["chosen"]["every"] for one in (values, other)] == [7, 7]


def test_a_study_that_names_no_methods_is_compared_with_the_best_simple_rule():
    table = series(100 + 10 * noise(60), "7D")
    given = {"seeds": 1, "data": {"instance": "date", "history": {}}, "problem": EVEN}
    findings = run_study(given, features=table, progress=False)
    assert findings.results["label"].tolist() == ["simple", "pfl", "auto"]
    assert findings.verdicts[0].baseline == "simple"
