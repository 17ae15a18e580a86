"""Tables for download, in which a user's text can never run as a formula."""

import io
import re
from datetime import date
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.errors import InputError

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

# A signed number is harmless, and an apostrophe would stop it from being read back as the same key.
# +44 20 7946 0958 is no formula either, but a spreadsheet would work out +1-555-0100, which has no space in it.
_FORMULA = r"(?![+-]\d+(?:\.\d+)?\Z|\+(?=.*\d \d)[\d ()./-]+\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_WHOLE = re.compile(r"0|[1-9][0-9]{0,10}")  # Excel would show a longer one with an exponent
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


def to_csv(frame: pd.DataFrame, raw: bool = False) -> str:
    """Write a frame as CSV. Unless `raw`, text that a spreadsheet would run gets a leading apostrophe."""
    if not raw:
        names = _disarmed(pd.Series(frame.columns.map(str)))
        frame = pd.DataFrame({place: _disarmed(cells) for place, (_, cells) in enumerate(frame.items())})
        frame.columns = names
    # Python quotes a cell for the characters of its line ending only, and a bare CR would start a new row.
    text = frame.to_csv(index=False, lineterminator="\r\n")
    parts = text.split('"')
    parts[::2] = [unquoted.replace("\r\n", "\n") for unquoted in parts[::2]]
    return '"'.join(parts)


def _disarmed(cells: pd.Series) -> pd.Series:
    cells = cells.reset_index(drop=True)
    if cells.dtype.kind in "biufM":
        return cells
    cells = cells.astype(object)
    formula = re.compile(_FORMULA)
    risky = {cell: f"'{cell}" for cell in cells.unique() if isinstance(cell, str) and formula.match(cell)}
    return cells.where(~cells.isin(risky), cells.map(risky)) if risky else cells


def to_excel(frame: pd.DataFrame) -> bytes:
    """Write a frame as a workbook. Text is stored as text, so it never runs, and codes keep their leading zeros.

    Only a column of text that is all plain whole numbers, such as ids, is stored as numbers.
    """
    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(
            f"A table of {len(frame):,} rows and {frame.shape[1]:,} columns does not fit on an Excel sheet. "
            "Save it as CSV.",
            code="past_limit",
        )
    import xlsxwriter

    buffer = io.BytesIO()
    # In memory, because xlsxwriter would otherwise leave the user's data in temporary files.
    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, (name, cells) in enumerate(frame.items()):
            sheet.write_string(0, place, str(name), bold)
            sheet.set_column(
                place, place, 19 if cells.dtype.kind == "M" else min(max(len(str(name)), 10), 40) + 2
            )
            if all(isinstance(cell, str) and _WHOLE.fullmatch(cell) for cell in cells):
                cells = cells.astype(np.int64)
            for row, value in zip(np.flatnonzero(cells.notna()), cells.dropna().tolist(), strict=True):
                _write(sheet, int(row) + 1, place, value)
    return buffer.getvalue()


def _write(sheet: "Worksheet", row: int, place: int, value: object) -> None:
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, place, bool(value))
    elif isinstance(value, int | float | np.integer | np.floating) and np.isfinite(float(value)):
        sheet.write_number(row, place, value)
    elif isinstance(value, date):
        sheet.write_datetime(row, place, value)
    else:
        sheet.write_string(row, place, str(value))
