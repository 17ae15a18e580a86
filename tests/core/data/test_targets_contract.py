"""What all targets must do. A new kind adds its binding to BINDINGS. Those of a log are in tests/core/logs."""

import numpy as np
import pandas as pd
import pytest

from core.data.targets.registry import TARGETS
from tests.core.studies import decided, prepared, run
from tests.refusals import refused

# Each gives a benefit whose mean is 2x.
BINDINGS = {"columns": "gain", "trial": {"treatment": "treated", "outcome": "score", "propensity": "chance"}}


def people(name):
    rng = np.random.default_rng(0)
    x, treated, noise = rng.uniform(0, 1, 3_000), rng.integers(2, size=3_000), rng.normal(0, 0.3, 3_000)
    table = pd.DataFrame({"x": x, "gain": 2 * x + noise, "treated": treated, "chance": 0.5})
    targets = TARGETS[name].read(BINDINGS[name])
    table = table.assign(score=x + 2 * x * treated + noise)
    return table[["x", *targets.outcome_columns, *targets.design_columns]]


def study(name, table):
    return prepared(
        {"template": "top_k", "k": 3, "benefits": BINDINGS[name]}, data={"cohort_size": 20}, features=table
    )


pytestmark = pytest.mark.parametrize("name", [name for name in TARGETS if name != "logged"])


def test_no_other_kind_takes_its_binding(name):
    assert [other for other, kind in TARGETS.items() if kind.read(BINDINGS[name])] == [name]


def test_its_values_are_the_truth_on_average(name):
    ready = study(name, table := people(name))
    assert np.polyfit(table["x"], ready.targets[:, 0], 1) == pytest.approx([2, 0], abs=0.1)
    assert ready.scoring.has_regret == TARGETS[name].observed
    assert ready.warnings == []


def test_its_columns_are_no_inputs_and_new_rows_need_none_of_them(name):
    ready = study(name, people(name))
    assert ready.study.data.inputs == ("x",)
    chosen = decided(ready, run(ready), pd.DataFrame({"x": np.linspace(0, 1, 20)})).table
    assert np.flatnonzero(chosen["decision"]).tolist() == [17, 18, 19]


def test_the_test_part_does_not_change_the_training_targets(name):
    ready = study(name, table := people(name))
    fold, last = ready.folds[-1], ready.dataset.targets[0][1].outcome_columns[-1]
    table.loc[fold.test.rows, last] += 5
    np.testing.assert_array_equal(study(name, table).targets[fold.train.rows], ready.targets[fold.train.rows])


def test_a_blank_is_refused_by_its_row(name):
    for column in people(name).columns[1:]:
        table = people(name)
        table.loc[7, column] = np.nan
        with refused("blank_value", row=9, column=column):
            study(name, table)
