"""The record's figures, against a recount."""

import numpy as np
import pandas as pd
import pytest

from core.plans.record import Line
from core.plans.reviewing import track_record
from core.plans.track_record import TrackRecord
from core.plans.tracking.baseline import AgainstBaseline
from db.plans.store import open_plan
from db.results import read_outcomes
from db.runs import list_runs
from tests.core.data.test_layout_contract import wide_table
from tests.core.studies import HISTORY, KNAPSACK, LONG, ORDERS, TOP_2, long_table, sales
from tests.db.plans.programmes import CALLS, POOL, codes, decide, give, people, start
from tests.refusals import refused

ORDERED = {"kind": "ordered", "fractions": [0.6, 0.1, 0.3]}
TREES = {"name": "pfl", "label": "trees", "predictor": {"name": "trees", "rounds": 3}}


@pytest.fixture
def calls(home):
    start(home, CALLS, people(600), POOL)
    return home


def recount(week, table, k=5):
    chosen = table["item"][table["decision"] == 1]
    by_rule, best = week.nlargest(k, "risk"), week.nlargest(k, "need")
    return week["need"][week["id"].isin(chosen)].sum(), by_rule["need"].sum(), best["need"].sum()


def figures(record):
    return record.achieved, record.baseline, record.best


@pytest.mark.parametrize(
    ("problem", "data", "table", "targets"),
    [
        (
            KNAPSACK | {"predict": ["values", "weights"], "penalty": 2},
            LONG,
            long_table(),
            ["value", "weight"],
        ),
        (TOP_2, {"instance": "day", "inputs": ["x", "kind"]}, long_table(), ["value"]),
        (TOP_2 | {"benefits": ["a", "b", "c"]}, {}, wide_table(), ["a", "b", "c"]),
    ],
    ids=["two-stage", "no item key", "no key at all"],
)
def test_the_test_part_gets_the_studys_own_figures(home, problem, data, table, targets):
    plan = start(home, problem, table, data, [TREES, "pfl"], split=ORDERED)
    theirs, ours = (read_outcomes(home, run.id) for run in list_runs(home, plan.run.study_id))
    tested = table.tail(len(table) * 3 // 10)
    decide(home, tested.drop(columns=targets))
    record = give(home, tested.sample(frac=1, random_state=0))
    assert record.instances == len(ours) >= 10
    assert figures(record) == pytest.approx((ours.achieved.mean(), theirs.achieved.mean(), ours.best.mean()))
    assert record.low <= record.baseline - record.achieved <= record.high
    assert codes(record) == []


def test_the_printed_decisions_come_back_with_their_outcomes(home):
    rows = long_table()
    start(home, TOP_2, rows, LONG, ["pfl"])
    table = decide(home, rows).table
    record = give(home, table.assign(value=table["decision"] * 3))
    assert (record.instances, record.achieved, codes(record)) == (rows["day"].nunique(), 6, [])


def test_weekly_lists_are_told_apart_and_a_file_counts_once(calls):
    weeks = [people(seed=seed) for seed in range(1, 13)]
    tables = [decide(calls, week.drop(columns="need")).table for week in weeks]
    decide(calls, weeks[0].drop(columns="need").iloc[::-1])
    assert give(calls, weeks[3][["id", "need"]]).instances == 1
    record = give(calls, pd.concat(weeks))
    assert (len(record.lines), record.instances, record.outcome) == (12, 12, "better")
    assert figures(record) == pytest.approx(np.mean([*map(recount, weeks, tables)], axis=0))

    again = give(calls, weeks[5])
    assert (figures(again), again.instances, codes(again)) == (figures(record), 12, ["already_scored"])


def test_the_same_people_on_several_lists(calls):
    weeks = [people(seed=seed, first=0) for seed in (1, 2, 3)]
    tables = [decide(calls, week, label=f"week {n}").table for n, week in enumerate(weeks, start=1)]
    with refused("ambiguous", "'week 1'", "'week 2'", "'week 3'"):
        give(calls, weeks[0][["id", "need"]])
    give(calls, weeks[1])  # its inputs say which list it is
    give(calls, weeks[0][["id", "need"]], label="Week 1")
    assert codes(give(calls, weeks[0][["id", "need"]])) == ["already_scored"]
    record = give(calls, weeks[2][["id", "need"]])  # the only list that is still waiting
    expected = [recount(week, table)[0] for week, table in zip(weeks, tables, strict=True)]
    assert record.frame()["achieved"].tolist() == pytest.approx(expected)


def test_a_corrected_list_supersedes_the_one_before_and_keeps_its_limits(calls):
    week = people(seed=1)
    decide(calls, week)
    week.loc[0, "age"] = 79
    corrected = decide(calls, week, changes={"k": 8})
    assert codes(corrected) == ["decided_again"]
    record = give(calls, week)
    assert len(record.lines) == 1
    assert figures(record) == pytest.approx(recount(week, corrected.table, k=8))

    with refused("in_use", "k = 8", "50 outcomes"):
        decide(calls, week)
    assert codes(late := decide(calls, week, replace=True)) == ["decided_again"]
    assert figures(track_record(open_plan(calls, "plan"))) == pytest.approx(recount(week, late.table))


def test_outcomes_that_come_in_parts(calls):
    week = people(seed=1)
    table = decide(calls, week).table
    listed = week["id"].isin(table["item"][table["decision"] == 1])
    record = give(calls, week[listed])
    assert (record.instances, record.achieved, codes(record)) == (0, None, ["outcomes_missing"])

    lost = week["risk"].idxmax()
    record = give(calls, week.assign(need=week["need"].drop(lost)))
    assert (record.instances, codes(record)) == (1, ["outcomes_missing"])
    assert record.baseline == pytest.approx(week.nlargest(5, "risk")["need"].drop(lost).sum())

    record = give(calls, week.loc[[lost]])
    assert (figures(record), codes(record)) == (pytest.approx(recount(week, table)), [])
    assert codes(give(calls, week.assign(need=week["need"] + 1))) == ["outcomes_corrected"]
    assert track_record(open_plan(calls, "plan")).best == pytest.approx(record.best + 5)


def test_outcomes_that_do_not_fit_change_nothing(calls):
    week = people(seed=1)
    with refused("wrong_state"):
        give(calls, week)
    decide(calls, week)
    for table, refusal in [
        (people(seed=2), refused("mismatch", "row 2", "'P02000'")),
        (pd.concat([week, week.tail(1)]), refused("repeated_key", "rows 51 and 52", "'P01049'")),
        (week.drop(columns="need"), refused("missing_column", "'need'")),
        (week.drop(columns="id"), refused("missing_column", "'id'")),
        (week.assign(need=None), refused("no_data", "'need'")),
        (week.assign(need=["soon", *week["need"][1:]]), refused("bad_value", row=2, column="need")),
    ]:
        with refusal:
            give(calls, table)
    assert track_record(open_plan(calls, "plan")).lines[0].known == 0

    record = give(calls, pd.concat([week.assign(id=week["id"].str.lower()), people(3, seed=2)]))
    assert (record.instances, codes(record)) == (1, ["outcomes_unlisted"])


@pytest.mark.parametrize(
    ("history", "days"), [({}, 1), pytest.param({"horizon": "week"}, 7, marks=pytest.mark.slow)]
)
def test_a_historys_next_upload_scores_its_last_decision(home, history, days):
    sold = sales(140 + 3 * days)
    start(home, ORDERS, sold.head(3 * 140), HISTORY | {"history": history}, ["last", "pfl"])
    costs = []
    for end in range(140, 140 + 3 * days, days):
        table = decide(home, sold.head(3 * end)).table
        then = sold.iloc[3 * end : 3 * (end + days)].sort_values(["product", "date"])["sold"].to_numpy()
        last_week = sold.iloc[3 * (end - 7) : 3 * (end - 7 + days)].sort_values(["product", "date"])["sold"]
        excess = np.array([table["decision"], last_week]) - then
        costs.append(np.where(excess > 0, excess, -9 * excess).sum(axis=1))
    record = track_record(open_plan(home, "plan"))
    assert (len(record.lines), record.instances) == (3, 2)
    assert figures(record) == pytest.approx((*np.mean(costs[:2], axis=0), 0))

    with refused("bad_value", "-3", row=2, column="sold"):
        give(home, sold.tail(3 * days).assign(sold=-3))
    respelled = sold.assign(date=pd.to_datetime(sold["date"]).dt.strftime("%d %b %Y")).tail(3 * days)
    record = give(home, respelled)
    assert (figures(record), codes(record)) == (pytest.approx((*np.mean(costs, axis=0), 0)), [])


@pytest.mark.slow
def test_an_item_that_sold_nothing_has_no_row(home):
    sold = sales(121)
    start(home, ORDERS, sold.head(360), HISTORY | {"history": {"missing": "zero"}}, ["last"])
    excess = decide(home, sold.head(360)).table["decision"].to_numpy() - [*sold["sold"][360:362], 0]
    assert give(home, sold[360:362]).achieved == pytest.approx(
        np.where(excess > 0, excess, -9 * excess).sum()
    )


@pytest.mark.slow
def test_a_baseline_that_cannot_decide_does_not_stop_the_plan(home):
    start(home, CALLS, people(600), POOL | {"inputs": ["age"]})
    week = people(seed=1)
    assert codes(decide(home, week.drop(columns="risk"))) == ["no_baseline"]
    record = give(home, week)
    assert (record.instances, record.baseline) == (1, None)


def test_a_plans_lead_is_not_said_to_exceed_all_that_the_baseline_lost():
    def sentence(share_won):
        decided = {
            "run": 1,
            "decided": "",
            "time": None,
            "digest": "",
            "rows": 1,
            "changed": False,
            "inputs": {},
        }
        lines = [
            Line(str(lost), str(lost), **decided, known=1, achieved=share_won * lost, baseline=0, best=lost)
            for lost in range(5, 25)
        ]
        return AgainstBaseline().summarise(TrackRecord("plan", lines, True, "rule")).sentence

    assert "ahead, very likely by between" in sentence(0.5)
    assert "ahead, very likely by at least" in sentence(1.0)
