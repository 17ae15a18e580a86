"""A plan's warnings that its stock may not be the real one, and counts that a spreadsheet changed. All is simulated."""

import pandas as pd
import pytest

from tests.core.stock.shop import PROBLEM, sales
from tests.db.plans.programmes import start
from tests.db.plans.test_stock import COUNT, DATA, PAST, decide, started


def doubts(decided):
    return [str(one.message) for one in decided.warnings if one.code == "stock_in_doubt"]


@pytest.mark.parametrize(("every", "warnings"), [(1, 1), (2, 0)])
def test_a_missed_list_is_warned_of_until_a_count_settles_it(home, every, warnings):
    till, plenty = started(home, 2, ["cover"], PROBLEM | {"every": every}), COUNT.assign(on_hand=300)
    decide(home, till, 0, plenty)
    found = doubts(decide(home, till, 2))
    assert ["nothing was ordered of 4 items since its list of 2023-05-08" in one for one in found] == [
        True
    ] * warnings
    assert not doubts(decide(home, till, 2, plenty))


def test_selling_more_than_the_plan_had_is_warned_of_and_selling_out_is_not(home):
    till = started(home, 1, ["cover"])
    decide(home, till, 0, COUNT)
    till.loc[4 * PAST :, "sold"] = (COUNT["on_hand"] + COUNT["due_1"] + [0, 1, -1, 0]).to_numpy()
    (said,) = doubts(decide(home, till, 1))
    assert said.startswith("More of 'p1' was sold than the plan had")


def test_a_count_may_have_lost_its_leading_zeros(home):
    till = sales(PAST).replace({"product": {"p0": "007", "p1": "012", "p2": "030", "p3": "A4"}})
    start(home, PROBLEM, till, DATA, ["cover"])
    count = pd.DataFrame({"product": ["a4", "30", "12", "7"], "on_hand": [4, 3, 2, 1]})
    table = decide(home, till, 0, count).table
    assert dict(zip(table["item"], table["on_hand"], strict=True)) == {"007": 1, "012": 2, "030": 3, "A4": 4}
