"""Cells that name a whole period: ranges, and weeks and months in their many spellings."""

import numpy as np
import pandas as pd
import pytest

from tests.core.tables.saving import one_column, read
from tests.refusals import refused


@pytest.mark.parametrize(
    "cell",
    [
        "14.03.2024 17:00 - 14.03.2024 18:00",
        "14/03/2024 17:00:00 (CET) - 14/03/2024 17:15:00 (CET)",
        "2024-03-14 17:00 - 18:00",
        "2024-03-14 17:00–18:00",
        "14 Mar 2024 17:00 to 15 Mar 2024 17:00",
        "2024-03-14T17:00/2024-03-14T18:00",
    ],
)
def test_a_range_is_read_as_its_start(cell):
    table = one_column(cell)
    assert (table.kind("x"), table.dates("x")[0]) == ("date", np.datetime64("2024-03-14T17:00"))
    assert table.utc_offsets("x") is None


def test_a_range_has_the_offset_of_its_start():
    assert one_column("2024-10-27T02:00+02:00/2024-10-27T02:00+01:00").utc_offsets("x").tolist() == [7_200]


@pytest.mark.parametrize("cell", ["2019 - 2020", "2024-03-14 - north", "2024-03-14 - 17:00", "10:00 - 11:00"])
def test_other_pairs_are_text(cell):
    assert one_column(cell).kind("x") == "text"


@pytest.mark.parametrize(
    ("step", "spelling"),
    [("MS", "%Y%m"), ("MS", "%y-%b"), ("MS", "%b-%y"), ("W-MON", "%G%V"), ("W-MON", "%G-W%V")],
)
@pytest.mark.parametrize("order", [list, sorted, lambda labels: labels[::-1]])
def test_months_and_weeks_are_dated_by_their_first_days(step, spelling, order):
    starts = pd.date_range("2019-06-01", periods=109, freq=step)
    by_label = dict(zip(starts.strftime(spelling), starts, strict=True))
    labels = order(list(by_label))
    table = one_column(*labels)
    assert table.can_be_dates("x")
    assert not table.lacks_year("x")
    assert table.dates("x").tolist() == [by_label[label] for label in labels]


@pytest.mark.parametrize("first_year", range(2015, 2023))
@pytest.mark.parametrize(("step", "spelling"), [("W-SUN", "%Y-W%U"), ("W-MON", "%Y-W%W"), ("W-MON", "%Y%W")])
def test_weeks_that_strftime_has_numbered_follow_without_a_gap(first_year, step, spelling):
    starts = pd.date_range(f"{first_year}-02-01", periods=156, freq=step)
    dates = one_column(*starts.strftime(spelling)).dates("x")
    assert set(np.diff(dates)) == {np.timedelta64(7, "D")}
    assert abs(dates[0] - starts[0]) <= pd.Timedelta(days=7)


def test_a_closed_week_does_not_renumber_the_others():
    mondays = pd.date_range("2020-06-01", periods=60, freq="7D").delete([10, 30])
    assert one_column(*mondays.strftime("%G-W%V")).dates("x").tolist() == list(mondays)


def test_numbered_quarters_are_no_serial_dates():
    table = one_column("20231", "20232", "20233", "20234", "20241")
    assert table.dates("x").tolist() == list(pd.date_range("2023-01-01", periods=5, freq="QS"))


@pytest.mark.parametrize(
    ("header", "second"), [("Month", "2024-02-01"), ("KW", "2024-01-08"), ("when", None)]
)
def test_the_header_says_whether_a_few_numbers_are_months_or_weeks(header, second):
    table = read(f"{header},sold\n202401,1\n202402,2\n202403,3\n")
    assert table.can_be_dates(header) == bool(second)
    assert not second or table.dates(header)[1] == np.datetime64(second)


def test_a_mistyped_month_does_not_turn_months_into_weeks():
    with refused("bad_value", "'202313'", row=4, column="x"):
        one_column("202311", "202312", "202313", "202402").dates("x")


@pytest.mark.parametrize("spelling", ["%b-%d", "%d-%b", "%b %d"])
@pytest.mark.parametrize(
    ("start", "step", "count"),
    [("01-01", "D", 180), ("01-01", "D", 31), ("11-01", "B", 90), ("01-07", "7D", 40)],
)
def test_days_without_a_year_are_told_from_months(spelling, start, step, count):
    labels = pd.date_range(f"2023-{start}", periods=count, freq=step).strftime(spelling)
    assert one_column(*labels).lacks_year("x")
    assert one_column(*sorted(labels)).lacks_year("x")
