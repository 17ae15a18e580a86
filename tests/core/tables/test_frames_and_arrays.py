from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tests.core.tables.saving import npz, read
from tests.refusals import refused

FRAME = pd.DataFrame(
    {
        "x": [1.234, np.nan, 0.1 + 0.2],
        "key": [123456789012.0, 7.0, np.nan],
        "n": pd.array([1, None, 3], "Int64"),
        "open": [True, False, True],
        "code": ["007", None, " 012"],
        "day": pd.to_datetime(["2024-03-04", None, "2024-03-05"]),
        "at": pd.to_datetime(["2024-03-04 00:30"] * 3).tz_localize("Europe/Berlin"),
        "price": [Decimal("1.250"), Decimal("2.500"), None],
        "compact": [20240304, 20240305, 20240306],
    },
    index=[5, 3, 9],
)


@pytest.mark.parametrize("content", [FRAME, FRAME.to_parquet()], ids=["frame", "parquet"])
def test_types_carry_over(content):
    table = read(content, decimal=",")
    assert table.columns == tuple(FRAME.columns)
    kinds = [table.kind(column) for column in table.columns]
    assert kinds == ["number"] * 4 + ["text", "date", "date", "number", "date"]
    assert_array_equal(table.numbers("x"), FRAME["x"])
    assert_array_equal(table.numbers("n"), [1, np.nan, 3])
    assert_array_equal(table.numbers("open"), [1, 0, 1])
    assert_array_equal(table.numbers("price"), [1.25, 2.5, np.nan])
    assert list(table.text("key")) == ["123456789012", "7", ""]
    assert list(table.text("code")) == ["007", "", "012"]
    assert list(table.text("day")) == ["2024-03-04", "", "2024-03-05"]
    assert table.dates("at")[0] == np.datetime64("2024-03-04T00:30")


def test_an_index_with_a_name_is_a_column():
    assert read(FRAME[["day", "x"]].set_index("day")).columns == ("day", "x")


def test_a_categorical_is_text():
    table = read(pd.DataFrame({"shop": pd.Categorical([3, 1, None])}))
    assert (table.kind("shop"), list(table.text("shop"))) == ("text", ["3", "1", ""])


def test_arrays_become_columns():
    costs = np.arange(6, dtype=">f4").reshape(3, 2) / 4
    days = np.array(["2024-01", "2024-02", "NaT"], "datetime64[M]")
    table = read(npz(c=costs, name=np.array(["a", "b", "c"]), day=days))
    assert table.columns == ("c_1", "c_2", "name", "day")
    assert list(table.numbers("c_2")) == [0.25, 0.75, 1.25]
    assert (list(table.text("name")), list(table.text("day"))) == (
        ["a", "b", "c"],
        ["2024-01-01", "2024-02-01", ""],
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (npz(x=np.array([{}, 1], object)), refused("bad_table", "'x'")),
        (npz(x=np.ones((2, 2, 2))), refused("bad_table", "'x'", "(2, 2, 2)")),
        (npz(x=np.ones(2), y=np.ones(3)), refused("bad_table", "differ in length")),
        (npz(x=np.array([1, np.inf])), refused("bad_value", "'inf'", row=2, column="x")),
        (pd.DataFrame({"x": [1.5, "two", 3]}), refused("bad_value", "'two'", row=2, column="x")),
        (pd.DataFrame({"x": [1j]}), refused("bad_table", "'x'")),
        (pd.DataFrame({"x": []}), refused("no_data")),
        (pd.DataFrame([[1, 2]], columns=["x", "x "]), refused("bad_table", "2 columns", "'x'")),
        (pd.DataFrame({"x": [[1, 2]]}).to_parquet(), refused("bad_table", "'x'")),
        (FRAME.to_parquet()[:-50], refused("unreadable_file", "damaged")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, expected):
    with expected:
        read(content).kind("x")
