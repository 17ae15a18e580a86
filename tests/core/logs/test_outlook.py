"""The Brief's curves, against what the simulated programme really does."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logs.worlds import Minutes, Relapse, by_lot
from core.runs.outlook import PERIODS, Outlook
from core.runs.what_if import Seeds
from tests.core.logs.logs import study
from tests.core.studies import decided, run


@pytest.mark.parametrize(
    ("kind", "people", "within"),
    [
        (Relapse, 600, 0.06),
        pytest.param(Relapse, 6_000, 0.02, marks=pytest.mark.slow),
        pytest.param(Minutes, 3_000, 0.4, marks=pytest.mark.slow),
    ],
)
def test_the_curves_are_near_the_truth_and_the_rest_limits_how_often_anyone_is_reached(kind, people, within):
    world, calls = kind(people, 0), people // 10
    past = world.run(20, by_lot(2 * calls, 0))
    ready = study(pd.concat(past[0]), methods=["in_turn", "lasting"], budget=calls, rest=5)
    theirs, ours = (run(ready, number) for number in range(2))
    outlook = Outlook.of(ready, *(Seeds([one.policy], None) for one in (ours, theirs)))

    def following(output):
        def call(weeks, states):
            listed = decided(ready, output, pd.concat(weeks[-14:])).table.query("decision > 0")["item"]
            return np.isin(np.arange(people), listed.astype(int))

        return call

    callers = {"none": lambda weeks, states: np.zeros(people, bool)}
    callers |= {"ours": following(ours)} if people > 600 else {}
    for name, call in callers.items():
        true = np.mean([week["outcome"] for week in world.run(PERIODS, call, 1, past)[0][-8:]])
        assert outlook.outcomes[name][-8:].mean() == pytest.approx(true, abs=within), name
    assert outlook.outcomes.iloc[-1].sort_values().index.tolist() == ["none", "theirs", "ours"]
    assert outlook.reached.loc["4 times or more"].tolist() == [0, 0, 0]
    assert outlook.reached.loc["Never", ["none", "theirs"]].tolist() == [1, 0]
