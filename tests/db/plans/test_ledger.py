"""A recorded list is never changed or lost."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from core.plans.reading_back import recorded_decisions
from core.plans.reviewing import track_record
from core.plans.superseding import ListInUseError
from core.tables.writing import to_csv
from db.plans.names import adopt, get_plan
from db.plans.store import open_plan
from tests.core.data.test_layout_contract import wide_table
from tests.core.studies import HISTORY, ORDERS, TOP_2, sales
from tests.db.plans.programmes import CALLS, POOL, TRIAL, codes, decide, give, people, start
from tests.refusals import refused

WEEK = people(200, seed=3)
SHOWN = ["item", "decision", "holdout", "predicted_benefits"]


@pytest.fixture
def trial(home):
    start(home, TRIAL, people(600), POOL, ["pfl"])
    return home


def versions(home):
    lines = open_plan(home, "plan").versions()
    return [(line.instance, line.version, bool(line.superseded)) for line in lines]


def cost(orders, sold):
    excess = np.asarray(orders) - np.asarray(sold)
    return np.where(excess > 0, excess, -9 * excess).sum()


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (WEEK, {"holdout": 0.25, "changes": {"k": 30}}),
        (WEEK, {}),
        (WEEK, {"holdout": 0.25, "skip": ["P03000"]}),
        (people(200, seed=4), {"holdout": 0.25, "label": "WEEK 1"}),
    ],
    ids=["another budget", "no holdout", "one left out", "other people"],
)
def test_a_list_in_use_is_superseded_only_on_purpose_and_can_still_be_read(trial, rows, options):
    first = decide(trial, WEEK, holdout=0.25, label="week 1").table
    with refused("in_use", "'week 1'", "run 1", "200 rows", "25%"):
        decide(trial, rows, **options)
    assert versions(trial) == [("week 1", 1, False)]

    second = decide(trial, rows, replace=True, **options)
    assert (codes(second), versions(trial)) == (
        ["decided_again"],
        [("week 1", 1, True), ("week 1", 2, False)],
    )
    assert recorded_decisions(open_plan(trial, "plan"), "week 1", 1)[SHOWN].equals(first[SHOWN])
    assert recorded_decisions(open_plan(trial, "plan"), "week 1")["decision"].equals(second.table["decision"])
    assert get_plan(trial, "plan").instances == 1


def test_a_treatments_outcomes_stay_with_the_version_that_led_to_them(trial):
    decide(trial, WEEK, holdout=0.25)
    effect = give(trial, WEEK).effect
    decide(trial, WEEK, holdout=0.5, replace=True)
    assert track_record(open_plan(trial, "plan")).effect is None
    decide(trial, WEEK, holdout=0.25, replace=True)
    assert track_record(open_plan(trial, "plan")).effect == effect is not None


def test_the_same_rows_get_the_recorded_list_from_another_run_too(trial):
    first = decide(trial, WEEK, holdout=0.25, explain=True)
    start(trial, TRIAL, people(600, seed=7).assign(age=lambda table: 100 - table["age"]), POOL, ["pfl"])
    again = decide(trial, WEEK[::-1], holdout=0.25, changes={"k": 80}, replace=True)
    assert again.table[SHOWN][::-1].reset_index(drop=True).equals(first.table[SHOWN])
    assert again.ranks["rank"].tolist()[::-1] == first.ranks["rank"].tolist()
    assert (
        again.reasons.of(again.table.index[-1:])
        .iloc[0]
        .equals(first.reasons.of(first.table.index[:1]).iloc[0])
    )
    assert (codes(again), len(versions(trial))) == (["already_recorded"], 1)

    anew = decide(trial, WEEK, holdout=0.25, anew=True, replace=True)
    assert (anew.table["decision"] != first.table["decision"]).sum() > 50
    assert [line.run for line in track_record(open_plan(trial, "plan")).lines] == [2]


def test_a_file_may_hold_recorded_and_new_instances(home):
    problem, table = TOP_2 | {"benefits": ["a", "b", "c"]}, wide_table()
    start(home, problem, table, {}, ["pfl"])
    first = decide(home, table[:4]).table
    start(home, problem, table.assign(a=table["c"], c=table["a"]), {}, ["pfl"])
    both = decide(home, table[:6]).table
    assert both[:12].equals(first)
    assert [line.run for line in track_record(open_plan(home, "plan")).lines] == [1, 1, 1, 1, 2, 2]
    name = versions(home)[1][0]
    assert recorded_decisions(open_plan(home, "plan"), name)[["item", "decision"]].equals(
        first[["item", "decision"]][3:6].reset_index(drop=True)
    )


def test_a_changed_cost_is_another_request(home):
    rows = people(600).assign(minutes=[1, 2] * 300)
    start(
        home,
        {"template": "outreach", "benefits": "need", "costs": "minutes", "budget": 9},
        rows,
        POOL,
        ["pfl"],
    )
    decide(home, rows[:50])
    assert codes(decide(home, rows[:50].assign(minutes=3))) == ["decided_again"]


def test_a_list_that_is_named_later_stays_one_list_with_its_lots(trial):
    first = decide(trial, WEEK, holdout=0.25).table
    assert decide(trial, WEEK, holdout=0.25, label="week 1").table.equals(first)
    assert decide(trial, WEEK, holdout=0.25).table.equals(first)
    assert versions(trial) == [("week 1", 1, False)]
    decide(trial, WEEK, holdout=0.25, label="week 2")  # the same people may come up again
    assert get_plan(trial, "plan").instances == 2


def test_of_writers_at_once_one_records_and_the_others_are_refused(trial):
    def record(count):
        try:
            return decide(trial, WEEK, holdout=0.25, changes={"k": count}).table
        except ListInUseError:
            return None

    with ThreadPoolExecutor(4) as pool:
        (table,) = (one for one in pool.map(record, [20, 30, 40, 50]) if one is not None)
    ((name, _, _),) = versions(trial)
    assert recorded_decisions(open_plan(trial, "plan"), name)[SHOWN].equals(table[SHOWN])


def test_each_part_of_a_date_is_scored_under_its_own_limit(home):
    start(
        home,
        CALLS,
        people(600).assign(week=np.arange(600) // 50),
        {"instance": "week", "item": "id", "inputs": ["age", "risk"]},
    )
    north, south = (people(seed=seed).assign(week=99) for seed in (1, 2))
    decide(home, north)
    assert codes(decide(home, south)) == []
    assert codes(decide(home, north, changes={"k": 8})) == ["decided_again"]
    assert versions(home) == [("99", 1, True), ("99", 2, False), ("99", 3, False)]

    record = give(home, both := pd.concat([south, north]))
    chosen = recorded_decisions(open_plan(home, "plan"), "99")["decision"].to_numpy() == 1
    assert (chosen.sum(), record.instances, record.lines[0].rows) == (13, 1, 100)
    assert record.achieved == pytest.approx(both["need"][chosen].sum())
    assert record.best == pytest.approx(north["need"].nlargest(8).sum() + south["need"].nlargest(5).sum())


@pytest.fixture
def shop(home):
    """Its till has no row for what did not sell."""
    start(home, ORDERS, sales(120), HISTORY | {"history": {"missing": "zero"}}, ["pfl"])
    return home


def test_the_north_and_the_south_add_up_and_neither_scores_the_other_as_zero(shop):
    sold = sales(121)
    is_south = sold["product"] == sold["product"][0]
    tables = [decide(shop, sold[:360][own[:360]]).table for own in (~is_south, is_south)]
    assert [line.rows for line in track_record(open_plan(shop, "plan")).lines] == [3]

    decide(shop, sold[~is_south])
    assert track_record(open_plan(shop, "plan")).lines[0].known == 2
    assert codes(decide(shop, sold[is_south])) == []
    orders = pd.concat(tables).set_index("item")["decision"][sold["product"][360:]]
    line = track_record(open_plan(shop, "plan")).lines[0]
    assert (
        recorded_decisions(open_plan(shop, "plan"), line.instance)
        .set_index("item")["decision"][orders.index]
        .tolist()
        == orders.tolist()
    )
    assert (line.known, line.achieved) == (3, pytest.approx(cost(orders, sold["sold"][360:])))


def test_a_history_that_has_lost_its_leading_zeros_is_about_the_same_products(home):
    sold = sales(121)
    numbers = sold["product"].factorize()[0] * 50 + 1
    intact, stripped = (sold.assign(product=[f"{one:{form}}" for one in numbers]) for form in ("03", ""))
    start(home, ORDERS, intact[:360], HISTORY | {"history": {"missing": "zero"}}, ["pfl"])
    orders = decide(home, intact[:360]).table
    assert decide(home, stripped[:360]).table.equals(orders)
    (line,) = give(home, stripped[360:]).lines
    ordered = orders.set_index("item")["decision"][intact["product"][360:]]
    assert (line.rows, line.known, line.achieved) == (3, 3, pytest.approx(cost(ordered, sold["sold"][360:])))
    (notice,) = [
        one for one in give(home, stripped[360:361].assign(sold=999)).warnings if "corrected" in one.code
    ]
    assert " / 001'" in notice.message


def test_a_historys_repeat_is_told_from_its_correction(shop):
    first = decide(shop, sales(120)).table
    start(shop, ORDERS, sales(100), HISTORY | {"history": {"missing": "zero"}}, ["pfl"])
    assert decide(shop, sales(120)[::-1]).table.equals(first)
    corrected = sales(120)
    corrected.loc[359, "sold"] += 30
    assert codes(decide(shop, corrected)) == ["decided_again"]
    adopt(shop, 1, "plan")
    assert len(versions(shop)) == 2


def test_a_historys_blank_or_absent_date_is_no_outcome(shop):
    sold = sales(123)
    for days in (120, 121, 122):
        decide(shop, sold[: 3 * days])
    before = track_record(open_plan(shop, "plan")).lines[1]
    record = give(shop, pd.concat([sold[360:363], sold[366:].assign(sold=sold["sold"][367:])]))
    assert ([line.known for line in record.lines], record.lines[1]) == ([3, 3, 2], before)
    assert "outcomes_corrected" not in codes(record)


def test_keys_that_the_printed_list_escapes_all_match(trial):
    keys = [f"{'+-=@'[number % 4]}1-555-{number:04}" for number in range(198)]
    table = decide(trial, WEEK.assign(id=[*keys, "+a", "+A"]), holdout=0.25).table
    printed = to_csv(table.assign(came=table["decision"]))
    assert printed.count(",'") == 200
    record = give(trial, printed.encode())
    assert (record.lines[0].known, record.effect.per_person, codes(record)) == (200, 1, [])


def test_an_outcome_that_a_later_list_awaits_does_not_overwrite_an_earlier_one(home):
    start(home, CALLS, people(600), POOL)
    first, second = (people(seed=seed, first=0) for seed in (1, 2))
    decide(home, first, label="week 1")
    give(home, first)
    decide(home, second[:45], label="week 2")
    with refused("ambiguous", "'week 1'", "'week 2'"):
        give(home, second[["id", "need"]])
