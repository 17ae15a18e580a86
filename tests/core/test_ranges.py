"""The forecast and its 80% range, on simulated data whose true distribution is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.decisions.printing import printed_rows, refuse_unprintable
from core.decisions.request import DecisionRequest
from core.tables import Files
from tests.core.studies import decided, prepared, run
from tests.core.test_reasons import people, trained
from tests.refusals import refused

RATES = np.geomspace(1.5, 400, 24)
ORDERS = {"template": "newsvendor", "demands": "sold", "underage": 19, "overage": 1}
DAILY = {"instance": "day", "item": "product", "history": {}}


def asking(**options):
    return DecisionRequest(files=Files(), file="new.csv", range=True, **options)


def sales(days, rates=RATES):
    rows = pd.MultiIndex.from_product(
        [pd.date_range("2024-01-01", periods=days), [f"p{number:02}" for number in range(len(rates))]],
        names=["day", "product"],
    ).to_frame(index=False)
    return rows.assign(sold=np.random.default_rng(0).poisson(np.tile(rates, days)))


@pytest.fixture(scope="module")
def cautious():
    ready = prepared(ORDERS, data=DAILY, features=sales(200), methods=["quantile"])
    return ready, run(ready)


@pytest.mark.parametrize("days", [200, 40], ids=["its own past", "the study's rows"])
def test_a_cautious_method_gets_an_accurate_forecast_whose_range_holds_four_in_five(cautious, days):
    table = printed_rows(decided(*cautious, sales(200).tail(days * len(RATES))), asking())
    assert (table["decision"] / RATES).mean() > 1.2
    assert (table["forecast"] / RATES).mean() == pytest.approx(1, abs=0.05)
    low, high = np.ceil(table["forecast_low"]), np.floor(table["forecast_high"])
    chances = stats.poisson.cdf(high, RATES) - stats.poisson.cdf(low - 1, RATES)
    assert [half.mean() for half in np.split(chances, 2)] == pytest.approx([0.8, 0.8], abs=0.05)
    assert (table["forecast_low"] >= 0).all()


def test_a_forecast_for_an_earlier_date_sees_nothing_later(cautious):
    rows, date = sales(200), pd.Timestamp("2024-06-01")
    changed = rows.assign(sold=rows["sold"].mask(rows["day"] >= date, 7))
    one, other = (decided(*cautious, file, date=date).ranges.of_decisions for file in (rows, changed))
    pd.testing.assert_frame_equal(one, other)


def test_the_range_follows_a_new_file_that_has_grown_steadier(cautious):
    rows = sales(200).assign(sold=np.tile(RATES.round(), 200))
    table = decided(*cautious, rows).ranges.of_decisions
    assert (table["forecast_high"] - table["forecast_low"]).max() < 1


def test_an_item_that_never_sells_has_a_range_of_nothing():
    rows = sales(60, np.zeros(2))
    rows.loc[0, "sold"] = 1
    ready = prepared(ORDERS, data=DAILY, features=rows, methods=["last"])
    assert decided(ready, run(ready), rows).ranges.of_decisions.to_numpy() == pytest.approx(0, abs=0.1)


def test_a_list_that_goes_by_a_rule_gets_a_forecast_of_the_benefit():
    new = people(400, 1)
    table = printed_rows(decided(*trained({"name": "rule", "column": "noise"}), new), asking())
    assert table["forecast"].to_numpy() == pytest.approx(
        0.5 * new["Age"] + 2 * new["Region"].eq("North"), abs=0.2
    )
    assert 0.72 < new["benefit"].between(table["forecast_low"], table["forecast_high"]).mean() < 0.88


def test_shifts_have_a_range_for_each_period_and_the_cost_that_poisson_arrivals_would_give():
    hours = pd.date_range("2024-01-01", periods=24 * 120, freq="h")
    rates = 10 + 6 * np.sin(np.arange(24) * np.pi / 12)
    rows = pd.DataFrame({"time": hours, "arrivals": np.random.default_rng(0).poisson(np.tile(rates, 120))})
    roster = {"starts": [0, 8, 16], "length": 8, "serves": 2, "wage": 10, "shortage_cost": 30}
    data = {"instance": "time", "history": {"horizon": "day"}}
    ready = prepared({"template": "shifts", "demands": "arrivals", **roster}, data=data, features=rows)
    made = decided(ready, run(ready), rows)
    periods = printed_rows(made, asking(periods=True))
    assert periods["forecast"].to_numpy() == pytest.approx(rates, abs=1.5)
    arrivals = np.arange(80)[:, None]
    unserved = (stats.poisson.pmf(arrivals, rates) * (arrivals - periods["cover"].to_numpy()).clip(0)).sum()
    assert made.ranges.expected == pytest.approx(80 * made.table["decision"].sum() + 30 * unserved, rel=0.1)
    with refused("not_applicable", "Add --periods"):
        refuse_unprintable(made, asking())
