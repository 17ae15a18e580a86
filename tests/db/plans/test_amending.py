"""Renaming, withdrawing and restoring a list lose nothing."""

from datetime import date

import pandas as pd
import pytest

from core.errors import InputError
from core.plans.amending import rename_list, restore_list, withdraw_list
from core.plans.lists import list_to_act_on
from core.plans.reading_back import recorded_decisions
from core.plans.reviewing import track_record
from db.plans.store import open_plan
from tests.core.studies import HISTORY, ORDERS, sales
from tests.db.plans.programmes import POOL, TRIAL, codes, decide, give, people, start

WEEK = people(200, seed=3)


@pytest.fixture
def plan(home):
    start(home, TRIAL, people(600), POOL, ["pfl"])
    return open_plan(home, "plan")


def test_a_renamed_list_keeps_its_lots_and_takes_outcomes_under_its_new_name(home, plan):
    first = decide(home, WEEK, holdout=0.2, label="Marhc")
    decide(home, people(200, seed=4), label="April")
    with pytest.raises(InputError, match="already has a list 'april'"):
        rename_list(plan, "Marhc", "april")
    rename_list(plan, "Marhc", " March ")
    assert decide(home, WEEK, holdout=0.2, label="March").table.equals(first.table)
    assert [(line.instance, line.former_names) for line in plan.versions()] == [
        ("March", ["Marhc"]),
        ("April", []),
    ]
    assert give(home, WEEK, label="March").instances == 1


def test_a_withdrawn_list_does_not_count_until_it_is_put_back(home, plan):
    decide(home, WEEK, holdout=0.2, label="March")
    before, listed = give(home, WEEK), recorded_decisions(plan, "March")
    withdraw_list(plan, "March")
    assert (track_record(plan).instances, codes(track_record(plan))) == (0, ["withdrawn"])
    assert recorded_decisions(plan, "March", 1).equals(listed)
    with pytest.raises(InputError, match="already withdrawn"):
        withdraw_list(plan, "March")
    restore_list(plan, "March")
    assert (track_record(plan).effect, codes(track_record(plan))) == (before.effect, [])
    assert [line.withdrawn for line in plan.versions()] == [True, False]


def test_withdrawing_does_not_draw_the_lots_again(home, plan):
    first = decide(home, WEEK, holdout=0.2)
    withdraw_list(plan, first.lines[0].instance)
    again = decide(home, WEEK, holdout=0.2)
    assert again.table.equals(first.table)
    assert [(line.key, line.version) for line in plan.lines()] == [(first.lines[0].key, 2)]


def test_a_dated_list_is_withdrawn_and_put_back_with_all_its_parts_and_keeps_its_name(home):
    start(home, ORDERS, sales(), HISTORY, ["last"])
    plan, sold = open_plan(home, "plan"), sales(125)
    for is_first in (True, False):
        decide(home, sold[(sold.index % 3 == 0) == is_first])
    (line,) = plan.lines()
    with pytest.raises(InputError, match="named by a column"):
        rename_list(plan, line.instance, "Monday")
    for _ in range(2):
        withdraw_list(plan, line.instance)
        assert plan.lines() == []
        restore_list(plan, line.instance)
        assert len(recorded_decisions(plan, line.instance)) == 3


def test_of_several_days_decided_together_the_next_one_is_to_act_on(home):
    start(home, ORDERS, sales(), HISTORY | {"history": {"lead": 3}}, ["last"])
    lines = decide(home, sales(125), next_periods=3).lines
    days = [date.min, pd.Timestamp(lines[1].time, unit="s").date(), date.max]
    assert [list_to_act_on(lines, day) for day in days] == lines
