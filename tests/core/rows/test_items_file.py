import pandas as pd
import pytest

from tests.core.studies import KNAPSACK, LONG, ORDERS, decided, long_table, prepared, run, sales
from tests.refusals import refused


def weights(ready):
    known = ready.tasks()[0].instances.known
    return known["weights"][: known.offsets[1]].tolist()


def test_the_key_is_found_by_name_though_the_first_column_would_fit_too():
    table = long_table(items=3).drop(columns="weight").replace({"i0": "1", "i1": "2", "i2": "3"})
    items = "line,Item,weight\n1,3,7\n2,1,5\n3,2,6\n"
    assert weights(prepared(KNAPSACK, features=table, data=LONG, items=items)) == [5, 6, 7]


def test_in_the_wide_layout_the_names_may_be_in_any_column():
    table = long_table(items=2).pivot(index="day", columns="item", values="value").assign(x=range(60))
    items = "weight,colour,name\n6,red,i1\n5,red,i0\n"
    assert weights(prepared(KNAPSACK | {"values": ["i0", "i1"]}, features=table, items=items)) == [5, 6]


@pytest.mark.parametrize(
    ("items", "most"),
    [
        ("product,store,room\ncake,b,4\nbread,a,1\ncake,a,2\nbread,b,3\n", [1, 2, 3, 4]),
        ("product,room\ncake,2\nbread,1\n", [1, 2, 1, 2]),
        ("name,room\nb / cake,4\na / bread,1\na / cake,2\nb / bread,3\n", [1, 2, 3, 4]),
    ],
)
def test_a_key_of_two_columns_is_joined_on_those_that_the_file_has(items, most):
    table = pd.concat(sales(items=("bread", "cake")).assign(store=store) for store in "ab")
    data = {"instance": "date", "item": ["store", "product"], "history": {}}
    ready = prepared(ORDERS | {"most": "room"}, features=table, data=data, items=items)
    assert decided(ready, run(ready), table).table["decision"].tolist() == most


def test_an_item_without_a_row_is_named():
    with refused("missing_rows", "'i1'", file="items.csv"):
        prepared(KNAPSACK, features=long_table(items=2), data=LONG, items="size,item\n1,i0\n")
