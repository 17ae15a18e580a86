import numpy as np
import pytest

from core.history.entries.entries import Entries
from core.history.inputs.spikes import without_spikes
from tests.core.studies import HISTORY, ORDERS, decided, prepared, run, sales


def entries(*series):
    items = np.repeat(np.arange(len(series)), [len(one) for one in series])
    places = np.arange(len(items))
    return Entries(items, places, np.concatenate(series).astype(float), places, np.ones(len(items), bool))


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        ([[1, 2, 1, 100, 1]], [1, 2, 1, 6, 1]),
        ([[1, 2, 1, -100, 1]], [1, 2, 1, -6, 1]),
        ([[1, 2, 1, 100, 100]], [1, 2, 1, 6, 100]),
        ([[0, 0, 0, 100]], [0, 0, 0, 100]),
        ([[1, 100]], [1, 100]),
        ([[1, 1, 1, 1], [1, 100, 1]], [1, 1, 1, 1, 1, 100, 1]),
    ],
    ids=[
        "a spike",
        "a negative one",
        "a new level",
        "after zeros",
        "too soon to tell",
        "another item's past",
    ],
)
def test_a_value_counts_as_at_most_three_times_the_largest_before_it(series, expected):
    assert without_spikes(entries(*series), window=3).targets.tolist() == expected


@pytest.mark.parametrize("days_ago", [1, 7, 35])
def test_one_mistyped_sale_neither_doubles_nor_halves_the_order(days_ago):
    table = sales(300)
    ready = prepared(ORDERS, features=table, data=HISTORY)
    output, mistyped = run(ready), table.copy()
    mistyped.loc[len(table) - 3 * days_ago, "sold"] *= 100
    usual, upset = (decided(ready, output, one).table["decision"].to_numpy() for one in (table, mistyped))
    assert (abs(np.log2(upset / usual)) < 1).all()
