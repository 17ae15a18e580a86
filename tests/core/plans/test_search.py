"""Which lists are read to take a file's outcomes."""

import numpy as np
import pytest

from core.plans.record import Line
from core.plans.search import ListSearch
from core.rows.options import Data


def lists_read(data, lists, keys):
    """The keys of the `lists` that are read for these rows' `keys`. The latest, which always is, is left out."""
    times = [int(np.datetime64(key[:16], "s").astype(int)) if "history" in data else None for key in lists]
    lines = [Line(key, key, 1, "", time, "", 1, False, {}) for key, time in zip(lists, times, strict=True)]
    search = ListSearch(lines, lambda line: line.key, Data(features="rows.csv", **data))
    return search.holding(np.array(keys, object))[:-1]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["2024-01-08 / tea", "2024-01-22 / tea"], ["2024-01-08", "2024-01-22"]),
        (["2024-01-14T23:45 / tea"], ["2024-01-08"]),  # a week's periods are decided together
        (["2023-12-31 / tea"], []),
        ([], []),
    ],
)
def test_a_history_reads_the_lists_that_cover_the_files_dates(keys, expected):
    weeks = ["2024-01-01", "2024-01-08", "2024-01-15", "2024-01-22", "2024-01-29"]
    assert lists_read({"instance": "date", "history": {}}, weeks, keys) == expected


def test_both_lists_of_an_hour_that_comes_twice_are_read():
    hours = [
        "2024-10-27T01:00+02:00",
        "2024-10-27T02:00+02:00",
        "2024-10-27T02:00+01:00",
        "2024-10-27T03:00+01:00",
    ]
    assert (
        lists_read({"instance": "time", "history": {}}, hours, ["2024-10-27T02:00 / calls #2"]) == hours[1:3]
    )


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("North / 7 / tea", ["north / 007"]),
        ("'+1 / 8 / tea", ["+1 / 8"]),
        ("A / B / 9 / tea", ["a / b / 9"]),  # the shop's own name has a slash
        ("South / 7 / tea", ["south"]),  # decided by a run whose instances were shops
    ],
)
def test_named_instances_are_found_however_a_spreadsheet_spells_them(key, expected):
    lists = ["south", "north / 007", "north / 8", "+1 / 8", "a / b / 9", "last / 1"]
    assert lists_read({"instance": ["shop", "week"]}, lists, [key]) == expected


def test_a_person_may_be_on_any_list_that_no_column_names():
    assert lists_read({"item": "id"}, ["monday", "tuesday", "friday"], ["P1"]) == ["monday", "tuesday"]
