import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.decisions.hindsight import Hindsight
from core.errors import Key
from core.runs.replay import Replay
from core.runs.train import refit
from tests.core.studies import ORDERS, decided, metrics, prepared, run, sales
from tests.refusals import refused

# Sunday 31 March is closed.
BAKERY = "date,product,sold\n" + "".join(
    f"2024-{day},bread,{sold}\n"
    for day, sold in zip(
        ["03-28", "03-29", "03-30", "04-01", "04-02", "04-03"], [4, 6, 11, 2, 8, 5], strict=True
    )
)
THIRDS = {"fractions": [0.34, 0.33, 0.33]}


def history(table, problem=ORDERS, *, keys=("product",), study=None, ahead=None, **options):
    data = {"instance": "date", "item": list(keys), "inputs": ahead, "history": options}
    return prepared(problem, features=table, data=data, **(study or {}))


def inputs(ready):
    layout = ready.dataset.layout
    index = pd.MultiIndex.from_arrays(
        [np.repeat(layout.names, np.diff(layout.offsets)), layout.item_names[:]]
    )
    columns = {
        one.name: one.values if one.levels is None else np.array(one.levels)[one.values]
        for one in ready.dataset.inputs
    }
    return pd.DataFrame(columns, index=index)


def test_a_gap_is_named_with_both_choices():
    with refused(
        "missing_rows",
        "2024-03-31",
        file="features.csv",
        keys=[Key("missing", "zero"), Key("missing", "skip")],
    ):
        history(BAKERY)
    with refused("missing_rows", "'cake'", "2024-01-03"):
        history(sales().drop(index=7))


@pytest.mark.parametrize(
    ("missing", "lag_1", "lag_3", "mean_3", "weekdays"),
    [
        (
            "zero",
            [4, 6, 11, 0, 2, 8],
            [4, 5, 4, 6, 11, 0],
            [4, 5, 7, 17 / 3, 13 / 3, 10 / 3],
            "fr sa su mo tu we",
        ),
        ("skip", [4, 6, 11, 2, 8], [4, 5, 6, 11, 11], [4, 5, 8.5, 6.5, 5], "fr sa mo tu we"),
    ],
)
def test_inputs_across_a_closed_sunday_and_the_end_of_a_month(missing, lag_1, lag_3, mean_3, weekdays):
    table = inputs(
        history(BAKERY, lags=[1, 3], windows=[3], missing=missing, scale="shared", study={"split": THIRDS})
    )
    assert table.iloc[0, :3].isna().all()
    np.testing.assert_allclose(table.iloc[1:, :3].to_numpy(float).T, [lag_1, lag_3, mean_3])
    assert " ".join(table["date (weekday)"][1:].str[:2]) == weekdays
    assert list(table["date (month)"][-4:]) == ["march", "april", "april", "april"]


@settings(max_examples=20)
@given(
    lead=st.integers(1, 9),
    day=st.integers(0, 39),
    missing=st.sampled_from(["zero", "skip"]),
    seed=st.integers(0, 99),
)
def test_inputs_use_only_the_items_own_past_as_far_as_lead_allows(lead, day, missing, seed):
    rng = np.random.default_rng(seed)
    table = sales(days=40, seed=seed).sample(frac=0.85, random_state=seed)
    table["sold"] += rng.random(len(table)).round(2)

    def built(frame):
        ready = history(frame, lead=lead, missing=missing)
        seasons = ready.dataset.source.seasons(np.arange(len(ready.targets)))
        level, size = ready.dataset.history.timeline.own_scale
        earlier = {f"season {back}": seasons[:, back] for back in range(4)}
        return inputs(ready).assign(level=level, size=size, **earlier)

    before, date = built(table), pd.Timestamp("2024-01-01") + pd.Timedelta(days=day)
    too_new = pd.to_datetime(table["date"]) > date - pd.Timedelta(days=lead)
    after = built(table.assign(sold=table["sold"] + 1e4 / 3 * too_new))
    through = pd.to_datetime(before.index.get_level_values(0)) <= date
    pd.testing.assert_frame_equal(before[through], after[through], check_exact=True)

    after = built(table.assign(sold=table["sold"] + 1e4 / 3 * (table["product"] == "bread")))
    others = before.index.get_level_values(1) != "bread"
    pd.testing.assert_frame_equal(before[others], after[others], check_exact=True)
    assert not before[~others].equals(after[~others])


def test_the_order_and_layout_of_the_file_change_nothing():
    table = sales()
    expected = metrics(run(history(table)))
    assert metrics(run(history(table.sample(frac=1, random_state=0)))) == expected
    wide = table.pivot(index="date", columns="product", values="sold").reset_index()
    assert metrics(run(history(wide, ORDERS | {"demands": ["pie", "bread", "cake"]}, keys=()))) == expected


def test_transactions_are_summed_only_on_request():
    table = sales()
    halves = pd.concat(
        [
            table.assign(sold=1.0, date=table["date"] + " 09:12"),
            table.assign(sold=table["sold"] - 1, date=table["date"] + " 17:40"),
        ]
    )
    halves["receipt"] = np.arange(len(halves))
    with refused("repeated_key", keys=[Key("repeats", "sum")]):
        history(halves.drop(columns="receipt"))
    assert metrics(run(history(halves, repeats="sum"))) == metrics(run(history(table)))


def test_a_row_that_zero_fills_in_does_not_stand_out():
    table = sales().assign(heat=np.repeat(np.arange(120), 3), price=np.tile([2, 3, 4], 120)).drop(index=31)
    assert inputs(history(table, missing="zero")).loc[("2024-01-11", "cake"), ["heat", "price"]].tolist() == [
        10,
        3,
    ]


def test_items_may_start_late_and_end_early():
    table = sales()
    table = table[~((table["product"] == "cake") & (table["date"] < "2024-02-01"))]
    table = table[~((table["product"] == "pie") & (table["date"] > "2024-02-10"))]
    for missing in (None, "zero", "skip"):
        ready = history(table, missing=missing)
        assert ready.summary.rows == len(table)
        assert list(decided(ready, run(ready), table).table["item"]) == ["bread", "cake"]


@pytest.mark.parametrize(
    ("step", "period", "following"),
    [("h", "hour", "2024-01-05T03:00"), ("W-WED", "week", "2025-11-26"), ("ME", "month", "2032-04-30")],
)
def test_the_period_is_the_datas_own(step, period, following):
    dates = pd.date_range("2024-01-01", periods=99, freq=step)
    table = pd.DataFrame({"date": dates, "product": "bread", "sold": np.arange(99)})
    ready = history(table, scale="shared")
    assert ready.study.data.history.period == period
    assert inputs(ready)["sold (lag 1)"].tolist()[1:] == list(range(98))
    assert list(decided(ready, run(ready), table).table["instance"]) == [following]


@pytest.mark.parametrize("method", ["pfl", "last", "quantile", {"name": "saa", "scenarios": [5]}])
@pytest.mark.parametrize("rows_ahead", [True, False])
def test_next_gives_the_decision_that_was_scored(method, rows_ahead):
    table = sales()
    table = table[pd.to_datetime(table["date"]).dt.day_of_week != 6]
    ready = history(table, missing="skip", study={"split": {"kind": "folds"}, "methods": [method]})
    output, monday = run(ready), "2024-04-22"
    known = table.assign(sold=table["sold"].where(table["date"] < monday))
    orders = decided(ready, output, known if rows_ahead else known.dropna(), next_periods=1).table
    assert set(orders["instance"]) == {monday}
    np.testing.assert_allclose(
        orders["decision"], Hindsight.of(Replay(ready, output.policy), monday).items["decision"], rtol=1e-12
    )
    short = table.loc[table["date"] == monday, "sold"].to_numpy() - orders["decision"].to_numpy()
    scored = output.results[0].outcomes.frame().set_index("instance")["achieved"]
    assert np.maximum(9 * short, -short).sum() == pytest.approx(scored[monday], rel=1e-12)


def test_inputs_known_ahead_come_from_rows_with_a_blank_target():
    table = sales().assign(promotion=np.random.default_rng(0).integers(0, 2, 360))
    table["sold"] += 50 * table["promotion"]
    ready = history(table, ahead=["promotion"], lead=2)
    output = run(ready)
    with refused("missing_rows", "2024-04-30", "'promotion'"):
        decided(ready, output, table)
    with refused("bad_option", "2 ahead"):
        decided(ready, output, table, next_periods=3)
    ahead = pd.DataFrame({"date": ["2024-04-30", "2024-05-01"], "product": "bread", "promotion": [0, 1]})
    orders = decided(ready, output, pd.concat([table, ahead]), next_periods=2).table
    plain, promoted = orders.loc[orders["item"] == "bread", "decision"]
    assert promoted - plain == pytest.approx(50, abs=8)


def test_a_key_of_two_columns_is_joined_and_kept_apart():
    table = pd.concat([sales().assign(store="007"), sales(seed=1).assign(store="010")])
    ready = history(table, keys=("store", "product"))
    first = decided(ready, run(ready), table).table.iloc[0]
    assert first[["item", "key_store", "key_product"]].tolist() == ["007 / bread", "007", "bread"]


def test_a_refit_learns_from_the_newest_rows_too():
    table = sales()
    changed = table.assign(sold=table["sold"] + 30 * (table.index == 345))
    first, second = (history(one, ORDERS | {"step": 0}) for one in (table, changed))
    assert run(first).policy == run(second).policy
    orders = [
        decided(ready, refit(ready, run(ready).policy), table).table["decision"] for ready in (first, second)
    ]
    assert not np.allclose(*orders)
