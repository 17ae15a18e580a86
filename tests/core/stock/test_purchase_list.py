"""Deciding from a count of the stock."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest

import dflboard
from core.decisions.printing import printed_rows
from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.errors import InputError
from core.runs.replay import Replay
from core.runs.train import execute
from core.tables import Files
from tests.core.stock.shop import PROBLEM, as_flags, sales, studied

SALES = sales()
COUNT = "product,on_hand,due_1,due_2\np0,2,3,\np1,500,0,8\np2,5,20,20\np3,0,0,0\n"


@cache
def trained(method="pfl", **problem):
    prepared = studied(SALES, [method], **problem)
    return prepared, execute(prepared, next(prepared.study.runs())).policy


def listed(count, run=None, rows=SALES, files=None, **options):
    prepared, policy = run or trained()
    files = Files(contents={"sales.csv": rows, "stock.csv": (count or "").encode()} | (files or {}))
    request = DecisionRequest(files=files, file="sales.csv", stock=count and "stock.csv", **options)
    decided = decide(prepared.study, prepared.dataset.files, policy, request)
    return printed_rows(decided, request), [warning.code for warning in decided.warnings]


@pytest.mark.parametrize("method", ["cover", "pfl", "saa", "dfl"])
def test_the_list_is_what_the_tested_replay_ordered_from_the_same_stock(method):
    replay = Replay(*trained(method))
    trace = replay.test.problem.replay(replay.decisions, replay.test.truth)
    orders, stock = trace.orders.reshape(-1, 4), trace.stock.reshape(-1, 4)
    count = {"product": SALES["product"][:4], "on_hand": stock[-2], "due_1": orders[-3], "due_2": orders[-2]}
    table, _ = listed(pd.DataFrame(count).to_csv(index=False), trained(method), SALES[:-4])
    assert table["decision"].tolist() == orders[-1].tolist()


def test_the_list_says_when_an_order_arrives_and_how_long_the_stock_lasts():
    table, warnings = listed(COUNT, explain=True, range=True)
    assert set(table["instance"]) == {"2024-04-22"}
    assert set(table["arrives"]) == {"2024-05-06"}
    assert table["due"].tolist() == [3, 8, 40, 0]
    assert table["decision"][1] == 0 < table["decision"][3]
    held = table["on_hand"] + table["due"] + table["decision"]
    np.testing.assert_allclose(table["lasts"], held / [3, 8, 20, 40], rtol=0.25)
    assert "nothing_due" not in warnings


def test_a_reason_names_the_lead_time_in_plain_words():
    items = pd.DataFrame({"product": ["p0", "p1", "p2", "p3"], "weeks": [1, 2, 1, 2]})
    data = {
        "features": "sales.csv",
        "items": "items.csv",
        "instance": "week",
        "item": "product",
        "history": {},
    }
    prepared = studied(SALES, ["pfl"], {"items.csv": items}, {"data": data}, lead_time="weeks")
    run = prepared, execute(prepared, next(prepared.study.runs())).policy
    table, _ = listed(COUNT.replace("20,20", "20,0"), run, explain=True)
    assert table.filter(like="reason").stack().str.startswith("Its lead time (").any()


def test_closed_days_do_not_count_towards_the_lead_time():
    days = pd.bdate_range("2024-01-01", "2024-06-13").strftime("%Y-%m-%d")  # up to a Thursday
    rows = sales(len(days)).assign(week=days.repeat(4))
    data = {"features": "sales.csv", "instance": "week", "item": "product", "history": {"missing": "skip"}}
    prepared = studied(rows, tables={"data": data})
    table, _ = listed(COUNT, (prepared, execute(prepared, next(prepared.study.runs())).policy), rows)
    assert set(table["arrives"]) == {"2024-06-18"}


def test_a_count_may_be_typed_loosely():
    loose = (
        "Monday\n\nDue 2;PRODUCT;On hand;Due 1;shelf\n0;P3;0;0;a\n20;p2 ;5;20;b\n8;p1;500,0;;c\n;p0;2;3;d\n"
    )
    pd.testing.assert_frame_equal(listed(loose)[0], listed(COUNT)[0])


def test_a_count_that_says_nothing_of_what_is_due_gets_a_warning():
    assert "nothing_due" in listed("product,on_hand\np0,1\np1,1\np2,1\np3,1\n")[1]


def test_an_item_that_is_left_out_needs_no_count():
    assert listed(COUNT.replace("p1,500,0,8\n", ""), skip=("p1",))[0]["item"].tolist() == ["p0", "p2", "p3"]


def test_an_item_that_has_been_sold_out_for_weeks_is_ordered_in_full_given_newer_flags():
    """The study's flags end four weeks early, and `p3` has been sold out since."""
    rows = SALES.assign(available=(SALES["product"] != "p3") | (SALES.index < len(SALES) - 16))
    prepared = studied(SALES[:-16], files={"flags.csv": as_flags(rows[:-16])}, in_stock="flags.csv")
    run = prepared, execute(prepared, next(prepared.study.runs())).policy
    sold = SALES.assign(sold=SALES["sold"] * rows["available"])

    wanted = listed(COUNT, run)[0]["decision"][3]
    stale, warnings = listed(COUNT, run, sold)
    assert stale["decision"][3] < 0.75 * wanted
    assert "flags_end_early" in warnings
    assert "flags_end_early" in listed(COUNT, run, sold[-16:])[1]
    newer, warnings = listed(COUNT, run, sold, {"newer.csv": as_flags(rows)}, in_stock="newer.csv")
    assert newer["decision"][3] == pytest.approx(wanted, rel=0.1)
    assert "flags_end_early" not in warnings


def test_newer_flags_are_refused_where_the_study_has_none():
    with pytest.raises(InputError, match="no file of flags"):
        listed(COUNT, in_stock="stock.csv")


def test_backorders_are_negative_stock():
    run = trained(unmet="backordered")
    owed, none = (listed(COUNT.replace("p3,0", f"p3,{stock}"), run)[0]["decision"][3] for stock in (-7, 0))
    assert owed == none + 7


@pytest.mark.parametrize(
    ("count", "code", "words"),
    [
        (None, "missing_option", "give a stock count"),
        (COUNT + "p33,1,0,0\n", "unknown_name", "row 6.*no sales of 'p33'. Did you mean 'p3'"),
        (COUNT.replace("p1,500,0,8\n", ""), "missing_rows", "stock.csv has no row for 'p1'"),
        (COUNT + "P1,1,0,0\n", "repeated_key", "rows 3 and 6"),
        (COUNT.replace("500", "-4"), "bad_value", "row 3.*on_hand.*negative"),
        (COUNT.replace("20,20", "-1,20"), "bad_value", "row 4.*due_1.*negative"),
        (COUNT.replace("500", ""), "blank_value", "row 3.*stock is blank"),
        (COUNT.replace("due_2", "due_3"), "mismatch", "row 3.*'p1' is due in period 3.*lead time is 2"),
        (COUNT.replace("due_2", "due"), "ambiguous", "due_1"),
        (COUNT.replace("on_hand", "stock"), "missing_column", "on_hand"),
        (COUNT.replace("product", "name"), "missing_column", "product"),
    ],
)
def test_a_bad_count_is_refused(count, code, words):
    with pytest.raises(InputError, match=words) as refusal:
        listed(count)
    assert refusal.value.code == code


def test_costs_that_a_run_cannot_follow_are_refused():
    with pytest.raises(InputError, match="Copy the study with the new costs"):
        listed(COUNT, changes={"shortage_cost": 9})
    usual, dear = (listed(COUNT, trained("saa"), changes={"shortage_cost": cost})[0] for cost in (1, 9))
    assert dear["decision"].sum() > usual["decision"].sum()


def test_python_takes_the_count_as_a_frame():
    methods, data = ["cover"], {"instance": "week", "item": "product", "history": {}}
    result = dflboard.run_study(
        {"data": data, "problem": PROBLEM, "methods": methods, "seeds": 1}, features=SALES
    )
    table = result.decide(1, SALES, stock=pd.read_csv(io.StringIO(COUNT)))
    assert table["decision"].tolist() == listed(COUNT, trained("cover"))[0]["decision"].tolist()
