"""A return in a till's export is taken off the sale that it undoes."""

import numpy as np
import pandas as pd
import pytest

from core.data.reading import as_history
from core.history.table.outcomes import read_outcomes
from core.rows.request import ReadRequest
from core.rows.rows import Rows
from core.tables import Files
from tests.core.history.test_history import history
from tests.core.studies import as_bytes, decided, run, sales
from tests.refusals import refused


def till(*more):
    """Two sales of each product a day, and then `more` rows of bread as (day of April, quantity)."""
    rows = pd.DataFrame([(f"2024-04-{day:02}", "bread", sold) for day, sold in more], columns=sales().columns)
    return pd.concat([sales(), sales(seed=1), rows], ignore_index=True)


def study(table):
    return history(table, repeats="sum")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([(20, 200), (22, -200)], []),
        ([(20, -200), (20, 200)], []),
        ([(18, 200), (20, 300), (22, -200), (22, 500)], [(20, 300), (22, 500)]),
        ([(20, 200), (22, -150)], [(20, 50)]),
    ],
    ids=["cancelled later", "the same day", "the sale of that amount", "in part"],
)
def test_studies_and_decisions_are_as_if_the_sale_had_not_been(written, meant):
    ready, clean = study(till(*written)), study(till(*meant))
    np.testing.assert_array_equal(ready.targets, clean.targets)
    output = run(clean)
    pd.testing.assert_frame_equal(*(decided(clean, output, till(*more)).table for more in (written, meant)))


def test_a_return_of_several_sales_comes_off_the_latest():
    bread = study(till((22, -60))).targets[::3, 0]
    whole = study(till()).targets[::3, 0]
    day = 112  # 22 April
    assert (whole.sum() - bread.sum(), bread[day]) == (60, 0)
    np.testing.assert_array_equal(
        np.delete(bread, range(day - 3, day + 1)), np.delete(whole, range(day - 3, day + 1))
    )


def test_a_return_of_what_was_sold_before_the_file_begins():
    table = till()
    table.loc[0, "sold"] = -500
    assert list(study(table).targets[:2, 0]) == [0, study(till()).targets[1, 0]]


def test_messages_quote_the_files_own_cell():
    (notice,) = study(till((20, 200), (22, -200))).warnings
    assert notice.message.startswith("features.csv, row 723, column 'sold': -200 is read as a return")
    with refused("bad_value", "-200", "at least 0", row=722, column="sold"):
        history(till((22, -200)), repeats="mean")
    with refused("suspect_value", "4,006,381,333,931", row=722, column="sold"):
        study(till((22, 4_006_381_333_931)))


def test_a_return_after_the_chosen_date_is_not_yet_known():
    ready, date = study(till()), pd.Timestamp("2024-04-21")
    tables = (till((20, 200)), till((20, 200), (22, -200)))
    pd.testing.assert_frame_equal(*(decided(ready, run(ready), table, date=date).table for table in tables))


def test_outcomes_are_scored_without_the_cancelled_sale():
    stored = study(till()).study

    def outcomes(table):
        files = Files(contents={"new.csv": as_bytes(table)})
        request = ReadRequest(Rows.of(files.table("new.csv")), stored.data, stored.problem, files)
        return dict(zip(*read_outcomes(as_history(request)), strict=True))

    assert outcomes(till((20, 200), (22, -200))) == outcomes(till())


def test_prices_below_zero_are_no_returns():
    problem = {"template": "top_k", "benefits": "sold", "k": 1}
    assert history(till((22, -200)), problem, repeats="sum").targets.min() < -100


def test_without_cleaning_a_return_counts_against_its_own_day():
    whole, netted = (history(table, repeats="sum", clean=False) for table in (till(), till((22, -5))))
    day = 112  # 22 April
    np.testing.assert_array_equal((whole.targets - netted.targets)[::3, 0], 5 * (np.arange(120) == day))
