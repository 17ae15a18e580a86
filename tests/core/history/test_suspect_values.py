"""Values that are read, but that their owner cannot have meant."""

import numpy as np
import pytest

from tests.core.history.test_history import history
from tests.core.history.test_history_warnings import codes, following
from tests.core.studies import LONG, ORDERS, TOP_2, decided, long_table, prepared, run, sales
from tests.refusals import refused

BARCODE = 4_006_381_333_931


def with_value(table, row, column, value):
    table.loc[row, column] = value
    return table


def only(found):
    (notice,) = found.warnings
    return f"{notice.code}: {notice.message}"


def test_a_barcode_in_a_history_is_refused_in_a_study_and_in_a_decision():
    scanned = with_value(sales(), 301, "sold", BARCODE)
    for read in (history, lambda table: following(sales(), table)):
        with refused("suspect_value", "4,006,381,333,931", row=303, column="sold"):
            read(scanned)


def test_what_may_be_a_bulk_order_in_a_wide_history_is_named_by_its_own_column():
    wide = sales().pivot_table("sold", "date", "product").reset_index()
    problem = ORDERS | {"demands": ["bread", "cake", "pie"]}
    assert "row 12, column 'cake'" in only(history(with_value(wide, 10, "cake", 50_000), problem, keys=()))


def test_a_barcode_in_a_table_is_refused():
    with refused("suspect_value", "4,006,381,333,931", row=9, column="value"):
        prepared(TOP_2, features=with_value(long_table(), 7, "value", BARCODE), data=LONG)


def test_items_of_very_different_sizes_and_rare_large_sales_are_not_suspect():
    table = sales()
    table.loc[table["product"] == "pie", "sold"] *= 1e6
    table.loc[table["product"] == "cake", "sold"] = np.resize([0] * 18 + [1, 200], 120)
    assert codes(history(table)) == []


def test_negative_sales_in_a_history_to_decide_from_are_refused():
    with refused("bad_value", "-500", file="new.csv", row=352, column="sold"):
        following(sales(), with_value(sales(), 350, "sold", -500))


@pytest.mark.parametrize(("decimal", "expected"), [(",", ["option_overruled"]), (".", []), (None, [])])
def test_a_new_files_columns_overrule_the_studys_option(decimal, expected):
    table = long_table().assign(x=[f"{1 + row % 9}.{row:03}" for row in range(360)])
    ready = prepared(TOP_2, features=table, data=LONG)
    output = run(ready)
    data = ready.study.data.model_copy(update={"decimal": decimal})
    ready.study = ready.study.model_copy(update={"data": data})
    new = table.drop(columns="value").assign(weight=table["weight"] + 0.5)
    assert codes(decided(ready, output, new)) == expected


@pytest.mark.parametrize("column", ["x", "value"])
def test_an_option_that_its_own_file_contradicts_is_refused(column):
    table = long_table().assign(**{column: [f"{1 + row % 9}.{row:03}" for row in range(360)]})
    with refused("ambiguous", f"'{column}'", keys=["decimal"]):
        prepared(TOP_2, features=table, data=LONG | {"decimal": ","})


@pytest.mark.parametrize(
    ("rows", "said"),
    [([10], "the only such value in the column"), ([10, 50, 90], "column has 3 such values")],
)
def test_negative_sales_are_refused_with_their_count_and_a_remedy(rows, said):
    with refused("bad_value", "-7", said, "set it to 0", row=12, column="sold"):
        history(with_value(sales(), rows, "sold", -7))


def test_a_known_number_out_of_bounds_is_counted_but_is_no_return():
    table = with_value(sales().assign(cost=1), [3, 4], "cost", -1)
    with refused("bad_value", "2 such values. Correct them."):
        history(table, ORDERS | {"overage": "cost"})
