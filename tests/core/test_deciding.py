from itertools import product

import numpy as np
import pytest

import dflboard
from core.runs.trained import TrainedRun
from tests.core.studies import (
    KNAPSACK,
    LONG,
    TOP_2,
    decided,
    long_table,
    prepared,
    run,
)
from tests.refusals import refused

ORDERED = {"kind": "ordered", "fractions": [0.6, 0.1, 0.3]}
UNKNOWN_WEIGHTS = KNAPSACK | {"predict": ["values", "weights"], "penalty": 2}
QUICK_SFGE = {"name": "sfge", "epochs": 3}


def recounted(day, chosen, capacity=8, penalty=2):
    """One day's regret by trying every subset, in code that shares nothing with the engine."""
    values, weights = day["value"].to_numpy(), day["weight"].to_numpy()
    fitting = [np.array(keep) for keep in product((0, 1), repeat=len(day)) if weights @ keep <= capacity]
    best = max(values @ keep for keep in fitting)
    kept = max(values @ keep for keep in fitting if (keep <= chosen).all())
    return best - (kept - penalty * (values @ chosen - kept))


@pytest.mark.parametrize("method", ["pfl", QUICK_SFGE, {"name": "saa", "scenarios": [3]}])
def test_regret_recounted_from_the_decisions_is_the_reported_regret(method):
    table = long_table()
    ready = prepared(UNKNOWN_WEIGHTS, features=table, data=LONG, split=ORDERED, methods=[method])
    output, test = run(ready), table[table["day"] >= "042"]
    merged = test.merge(
        decided(ready, output, test.drop(columns=["value", "weight"])).table,
        left_on=["day", "item"],
        right_on=["instance", "item"],
    )
    regrets = [recounted(day, day["decision"].to_numpy()) for _, day in merged.groupby("day")]
    reported = output.results[0].metrics
    assert reported["regret"] == pytest.approx(np.mean(regrets))
    load = (merged["weight"] * merged["decision"]).groupby(merged["day"]).sum()
    assert reported["infeasibility"] == pytest.approx((load > 8).mean())
    errors = (
        merged[["value", "weight"]].to_numpy() - merged[["predicted_values", "predicted_weights"]].to_numpy()
    )
    assert reported["mse"] == pytest.approx((errors**2).mean())


@pytest.mark.parametrize("method", ["pfl", "mle", "margin", QUICK_SFGE, {"name": "saa", "scenarios": [1, 2]}])
def test_the_test_targets_change_no_policy(method):
    table = long_table()
    tested = table["day"] >= "042"
    other = table.assign(
        value=table["value"].mask(tested, 99 - table["value"]), weight=table["weight"] + tested
    )
    first, second = (
        run(prepared(UNKNOWN_WEIGHTS, features=frame, data=LONG, split=ORDERED, methods=[method]))
        for frame in (table, other)
    )
    assert first.results[0].metrics["regret"] != second.results[0].metrics["regret"]
    ours, theirs = TrainedRun.from_bytes(first.policy), TrainedRun.from_bytes(second.policy)
    np.testing.assert_equal(vars(ours), vars(theirs))


@pytest.fixture(scope="module")
def trained():
    ready = prepared(TOP_2, features=long_table(), data=LONG)
    return ready, run(ready)


def test_new_rows_keep_their_keys_and_surprises_are_warned_of(trained):
    new = decided(*trained, "Day;Item;x;Kind;weight\n007;=1+1;0,5;RED;1\n007;b;9;pink;1\n007;c;-1;blue;1\n")
    assert new.table[["instance", "item", "decision"]].to_numpy().tolist() == [
        ["007", "=1+1", 1],
        ["007", "b", 1],
        ["007", "c", 0],
    ]
    assert {notice.code: notice.message.split()[0] for notice in new.warnings} == {
        "out_of_range": "'x'",
        "unseen_category": "'kind'",
    }


@pytest.mark.parametrize(
    ("rows", "options", "refusal"),
    [
        (long_table().drop(columns="kind"), {}, refused("missing_column", "'kind'", "new.csv")),
        (long_table().drop(columns="day"), {}, refused("missing_column", "'day'", "new.csv")),
        (long_table(), {"changes": {"kk": 3}}, refused("unknown_name", "mean 'k'")),
        (long_table(), {"changes": {"k": -3}}, refused("bad_value", "at least 0", at=("problem", "k"))),
        (long_table(), {"scenarios": 5}, refused("not_applicable", "scenarios")),
        (long_table(), {"next_periods": 1}, refused("not_applicable", "history")),
    ],
)
def test_what_cannot_be_decided_is_refused(trained, rows, options, refusal):
    with refusal:
        decided(*trained, rows, **options)


def test_a_notebook_runs_a_study_from_data_frames(trained):
    table = long_table()
    findings = dflboard.run_study(
        {"seeds": 1, "data": LONG, "problem": TOP_2, "methods": ["pfl"]}, features=table
    )
    assert findings.results["regret"].tolist() == [trained[1].results[0].metrics["regret"]]
    assert findings.outcomes(1)["regret"].mean() == pytest.approx(findings.results["regret"][0])
    assert findings.decide(1, table[:6], k=4)["decision"].sum() == 4


def test_a_model_with_further_variables_shows_the_predictions_that_it_has():
    model = "Maximize\n 3 a + 5 b - extra\nSubject To\n room: a + b - extra <= 1\nBounds\n extra <= 1\nEnd\n"
    table = long_table()[["x"]].eval("a = 2 * x").eval("b = 1 - x")
    problem = {"template": "custom", "model": "m.lp", "objective": ["b", "a"]}
    ready = prepared(problem, features=table, files={"m.lp": model})
    found = decided(ready, run(ready), "x\n0.25\n").table.set_index("item")["predicted_objective"]
    assert found.dropna().to_dict() == pytest.approx({"a": 0.5, "b": 0.75})


def test_outside_predictions_match_whatever_their_letter_case():
    table = long_table()
    outside = table[["day", "item", "value"]].assign(item=table["item"].str.upper())
    methods = [{"name": "external", "predictions": "p.csv"}]
    ready = prepared(TOP_2, features=table, data=LONG, methods=methods, files={"p.csv": outside})
    assert run(ready).results[0].metrics["regret"] == 0


def test_new_rows_need_no_chance_of_treatment():
    table = long_table().assign(called=np.random.default_rng(0).integers(2, size=360), chance=0.5)
    trial = {"treatment": "called", "outcome": "value", "propensity": "chance"}
    ready = prepared(TOP_2 | {"benefits": trial}, features=table, data=LONG)
    assert len(decided(ready, run(ready), long_table().drop(columns="value")).table) == 360
