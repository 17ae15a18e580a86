"""One file, with blank rows for the days to come, serves training and deciding."""

import numpy as np
import pytest

from tests.core.history.test_history import history
from tests.core.history.test_history_warnings import codes
from tests.core.studies import ORDERS, decided, metrics, run, sales
from tests.refusals import refused


def with_tomorrow():
    table = sales(121).assign(promo=np.random.default_rng(0).choice(["yes", "no", "half"], 363))
    table.loc[360:, "sold"] = np.nan
    return table


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_training_is_as_without_the_rows_and_deciding_takes_them(step):
    table = with_tomorrow()[::step]
    ready = history(table, ahead=["promo"])
    (notice,) = ready.warnings
    assert notice.code == "blank_future"
    assert "3 rows after 2024-04-29 with no value for 'sold'" in notice.message
    output = run(ready)
    assert metrics(output) == metrics(run(history(table.dropna(), ahead=["promo"])))
    found = decided(ready, output, table)
    assert list(found.table["instance"]) == ["2024-04-30"] * 3
    assert codes(found) == []


def test_a_file_with_a_column_per_item_gets_the_same_notice():
    wide = with_tomorrow().pivot_table("sold", "date", "product", dropna=False).reset_index()
    assert codes(history(wide, ORDERS | {"demands": ["bread", "cake", "pie"]}, keys=())) == ["blank_future"]


@pytest.mark.parametrize("row", [100, 359], ids=["earlier", "on the last date with a target"])
def test_any_other_blank_is_refused(row):
    table = with_tomorrow()
    table.loc[row, "sold"] = np.nan
    with refused("blank_value", row=row + 2, column="sold"):
        history(table)
