"""What every layout must do, and a history's long table too. A new layout adds its study to STUDIES."""

import numpy as np
import pandas as pd
import pytest

from core.data.arrangement import Arrangement
from core.data.layouts.long import Long
from core.data.layouts.registry import LAYOUTS
from core.data.roles import target_columns
from core.study.file import parse_study
from tests.core.studies import HISTORY, LONG, ORDERS, TOP_2, decided, long_table, prepared, run, sales
from tests.refusals import refused


def wide_table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.uniform(1, 9, (40, 4)).round(2), columns=["x", "a", "b", "c"])


STUDIES = {
    "wide": (TOP_2 | {"benefits": ["a", "b", "c"]}, {}, wide_table()),
    "long": (TOP_2, LONG, long_table()),
    "list": (TOP_2, {"cohort_size": 6, "inputs": ["x", "kind"]}, long_table()),
    "history": (ORDERS, HISTORY, sales()),
    "horizon": (ORDERS, HISTORY | {"history": {"horizon": "week"}}, sales(140)),
}


@pytest.fixture(scope="module", params=[*LAYOUTS, "history", "horizon"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def ready(name):
    problem, data, table = STUDIES[name]
    return prepared(problem, data=data, features=table)


def test_a_study_gets_it_again_when_it_is_read_back(name, ready):
    stored = parse_study(ready.study.to_dict()).to_dict()
    again = prepared(stored["problem"], data=stored["data"], features=STUDIES[name][2])
    assert type(ready.dataset.layout) is type(again.dataset.layout) is LAYOUTS.get(name, Long)
    arrangement = Arrangement.of(again.study.data)
    assert (arrangement.name, again.study.data) == (name, ready.study.data)
    assert arrangement.summary


def test_its_units_have_distinct_names_and_hold_every_row(ready):
    layout = ready.dataset.layout
    assert len(set(layout.names)) == len(layout.offsets) - 1
    assert (layout.offsets[0], layout.offsets[-1]) == (0, len(layout.rows))
    assert (np.diff(layout.offsets) > 0).all()
    assert all(len(one.values) == len(layout.rows) for one in ready.dataset.inputs)


def test_the_parts_hold_every_target_of_the_file_once(name, ready):
    written = STUDIES[name][2][list(target_columns(ready.study.problem))].to_numpy()
    dealt = np.concatenate([task.targets.ravel() for task in ready.tasks()])
    np.testing.assert_array_equal(np.sort(dealt), np.sort(written.ravel()))


def test_an_instance_has_as_many_items_as_its_rows_hold(ready):
    for task in ready.tasks():
        rows = np.diff(task.features.offsets)
        np.testing.assert_array_equal(task.truth.sizes, rows * ready.dataset.layout.items_per_row)


def test_new_rows_get_one_decision_for_each_named_item(name, ready):
    table = decided(ready, run(ready), STUDIES[name][2]).table
    assert len(table) > 0
    assert not table.duplicated(["instance", "item"]).any()
    assert table["decision"].sum() > 0


@pytest.mark.parametrize("layout", ["lnog", "history"])
def test_an_unknown_layout_is_refused(layout):
    with refused("unknown_name", f"'{layout}'", "'long'", at=("data", "layout")):
        prepared(TOP_2, data=LONG | {"layout": layout}, features=long_table())
