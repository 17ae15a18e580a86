import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tests.core.tables.saving import one_column, read, xlsx
from tests.refusals import refused

SPELLINGS = {
    "2024-03-14": [
        *(
            "2024-03-14",
            "2024/3/14",
            "2024.03.14",
            "20240314",
            "14/03/2024",
            "3/14/2024",
            "14.3.24",
            "14-03-24",
        ),
        *("14 March 2024", "14-Mar-24", "Mar 14, 2024", "March 14th, 2024", "Thu, 14 Mar 2024", "14MAR2024"),
        *("14. März 2024", "14 de marzo de 2024", "2024年3月14日", "2024-W11-4", "3/14/2024 12:00 AM"),
    ],
    "2024-03-14T17:05": [
        *("2024-03-14 17:05", "2024-03-14T17:05:00.250Z", "2024-03-14 17:05:00+01:00", "3/14/24 5:05 PM"),
        "14.03.2024, 17:05",
    ],
    "2024-03-01": ["2024-03", "03/2024", "Mar 2024", "Mar-24", "2024M03"],
    "2024-04-01": ["2024-Q2", "Q2 2024"],
    "2024-12-30": ["2025-W01"],
    "1999-12-31": ["31/12/99"],
    "2024-03-04": ["04.03.2024"],
}


@pytest.mark.parametrize(
    ("cell", "expected"), [(c, when) for when, cells in SPELLINGS.items() for c in cells]
)
def test_spellings(cell, expected):
    table = one_column(cell, "", "n/a")
    assert table.kind("x") == "date"
    assert table.dates("x").dtype == "datetime64[s]"
    assert table.dates("x").tolist() == [np.datetime64(expected, "s").item(), None, None]


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("a,x\n1,03/04/2024\n2,13/04/2024\n", None, "2024-04-03"),
        ("a,x\n1,03/04/2024\n2,03/14/2024\n", "day-first", "2024-03-04"),
        ("a,x\n1,03/04/2024\n", "day-first", "2024-04-03"),
        ("a,x\n1,03/04/2024\n", "month-first", "2024-03-04"),
        ("a,x\n12/25/2023,03/04/2024\n", None, "2024-03-04"),
        ("a,x\n1,05/05/2024\n", None, "2024-05-05"),
    ],
)
def test_what_settles_the_order(text, given, expected):
    assert read(text, date_order=given).dates("x")[0] == np.datetime64(expected)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            ["01/01/2024", "03/04/2024"],
            refused("ambiguous", "'03/04/2024'", row=3, column="x", keys=["date_order"]),
        ),
        (
            ["13/01/2024", "14/01/2024", "01/15/2024"],
            refused("bad_value", "'01/15/2024'", "'13/01/2024'", "row 2", row=4, column="x"),
        ),
        (["2023-02-27", "2023-02-28", "2023-02-29"], refused("bad_value", "'2023-02-29'", row=4, column="x")),
        (["2024-01-01", "2024-01-02", "soon"], refused("bad_value", "'soon'")),
        (
            ["2024-01-01 10:00", "2024-01-01 11:00", "2024-01-01 25:00"],
            refused("bad_value", "'2024-01-01 25:00'"),
        ),
        ([f"24-01-{day:02}" for day in range(1, 29)], refused("ambiguous", "four-digit years")),
    ],
)
def test_refusals(cells, expected):
    with expected:
        one_column(*cells).kind("x")


def test_years_are_numbers_that_can_serve_as_dates():
    table = one_column("2023", "2024")
    assert (table.kind("x"), table.dates("x")[1]) == ("number", np.datetime64("2024-01-01"))


@pytest.mark.parametrize("cells", [["MON", "TUE"], ["May", "June"], ["10:30", "11:00"], ["1.2.3", "1.2.4"]])
def test_parts_of_dates_are_text(cells):
    assert one_column(*cells).kind("x") == "text"


@pytest.mark.parametrize(
    "content",
    [
        "k,x\na,45352\nb,45353.75\nc,\nd,45354.0416666667\n",
        "k;x\na;45352\nb;45353,75\nc;n/a\nd;45354,04166667\n",
        "k,x\na,2024-03-01\nb,45353.75\nc,\nd,2024-03-03 01:00\n",
        "k,x\na,2024-03-01\nb,45353.75\nc,\nd,45354.0416666667\n",
        xlsx(Data=[["k", "x"], ["a", 45352], ["b", 45353.75], ["c"], ["d", 45354 + 1 / 24]]),
        pd.DataFrame({"x": [45352, 45353.75, None, 45354 + 1 / 24]}),
    ],
    ids=["commas", "semicolons", "among dates", "with a date", "workbook", "frame"],
)
def test_serial_numbers_can_serve_as_dates(content):
    table = read(content)
    assert table.can_be_dates("x")
    expected = np.array(["2024-03-01", "2024-03-02T18:00", "NaT", "2024-03-03T01:00"], "datetime64[s]")
    assert table.dates("x").tolist() == expected.tolist()


def test_serial_numbers_stay_numbers_until_dates_are_asked_for():
    table = one_column("45352", "45353")
    assert (table.kind("x"), table.numbers("x").tolist()) == ("number", [45352, 45353])


@pytest.mark.parametrize(
    "cells", [["1", "2"], ["2023", "2024"], ["$45352", "$45353"], ["45352", "7", "8"], ["a"]]
)
def test_other_columns_cannot_be_dates(cells):
    assert not one_column(*cells).can_be_dates("x")


def test_a_number_far_from_the_other_dates_is_no_serial_date():
    with refused("bad_value", "'30124'", row=4, column="x"):
        one_column("2024-01-01", "2024-01-02", "30124").dates("x")


def test_serial_numbers_follow_a_workbook_that_counts_from_1904():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"date_1904": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x", 45352 - 1462])
    assert read(buffer.getvalue()).dates("x")[0] == np.datetime64("2024-03-01")


@pytest.mark.parametrize(
    ("ending", "hours"),
    [
        *[("+01:00", 1), (":00+0200", 2), (":00.5 -03:30", -3.5), ("-00:30", -0.5), ("+05", 5)],
        *[("Z", 0), (" UTC", 0), (" GMT+01:00", 1), (" AM -05:00", -5)],
    ],
)
def test_an_offset_is_given_beside_the_local_time(ending, hours):
    table = one_column(f"2024-10-27T02:00{ending}", "2024-10-27 03:00", "")
    assert table.dates("x")[0] == np.datetime64("2024-10-27T02:00")
    np.testing.assert_array_equal(table.utc_offsets("x"), [3_600 * hours, np.nan, np.nan])


@pytest.mark.parametrize(
    "cell", ["2024-10-27", "2024-10", "2024-10-27 02:00", "2024-10-27 02:00 CST", "45352.5"]
)
def test_times_without_an_offset_have_none(cell):
    assert one_column(cell).utc_offsets("x") is None


def test_a_stored_time_zone_gives_the_offsets():
    utc = pd.to_datetime(["2024-10-26 22:00", "2024-10-27 00:00", "2024-10-27 01:00", None], utc=True)
    frame = pd.DataFrame({"x": utc.tz_convert("Europe/Berlin")})
    for content in (frame, frame.astype(object), frame.to_parquet(), frame.to_csv()):
        table = read(content)
        assert table.dates("x")[1] == table.dates("x")[2] == np.datetime64("2024-10-27T02:00")
        np.testing.assert_array_equal(table.utc_offsets("x"), [7_200, 7_200, 3_600, np.nan])
    assert read(pd.DataFrame({"x": utc.tz_localize(None)})).utc_offsets("x") is None
