import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.tables.writing import to_csv, to_excel
from tests.refusals import refused

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "{=1}"]


def parsed(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_csv_disarms_formulas_and_nothing_else(dtype):
    cells = [*RISKY[:-1], "007", "-3", "a\r=1", 'say "hi"\r\nthen go', None]
    frame = pd.DataFrame({"=key": pd.Series(cells, dtype=dtype), "n": -3.5}).set_axis([0] * len(cells))
    expected = [f"'{cell}" for cell in RISKY[:-1]] + cells[-5:-1] + [""]
    assert parsed(to_csv(frame)) == [["'=key", "n"]] + [[cell, "-3.5"] for cell in expected]


def test_raw_csv_is_untouched():
    assert (
        to_csv(pd.DataFrame({"=a": ["=1"], "n": [0.1 + 0.2]}), raw=True) == "=a,n\n=1,0.30000000000000004\n"
    )


def test_excel_holds_text_as_text():
    cells = [cell for cell in RISKY if "\r" not in cell] + ["007", "http://example.com"]
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel(pd.DataFrame({"=key": cells})))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(cell, "s") for cell in ["=key", *cells]]


def test_excel_holds_values_as_values():
    day = pd.Timestamp("2024-03-04")
    frame = pd.DataFrame({"n": [-3.5, np.nan, np.inf], "day": [day, None, day], "open": [True, False, True]})
    sheet = openpyxl.load_workbook(io.BytesIO(to_excel(frame))).active
    assert list(sheet.values)[1:] == [(-3.5, day, True), (None, None, False), ("inf", day, True)]


def test_excel_refuses_what_a_sheet_would_cut_off():
    with refused("past_limit", "CSV"):
        to_excel(pd.DataFrame({"n": np.zeros(1_048_576)}))


def test_a_phone_number_is_guarded_only_if_a_spreadsheet_could_work_it_out():
    phones = pd.DataFrame({"phone": ["+44 (0)20 7946-0958", "+1-555-0100", "+1 - 555", "+1 2+A1"]})
    assert to_csv(phones).splitlines()[1:] == ["+44 (0)20 7946-0958", "'+1-555-0100", "'+1 - 555", "'+1 2+A1"]
