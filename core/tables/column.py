"""Parsing one column as numbers or dates. A cell such as 1,234 is settled by the other cells, or refused."""

from collections.abc import Callable
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Floats, Ints, Texts
from core.error_codes import Code
from core.errors import InputError, Key, Location
from core.tables import dates, period_labels
from core.tables.cells import MISSING, Cells, Readings, all_match, among, containing, matching
from core.tables.dates import DAY_FIRST, MONTH_FIRST
from core.tables.numbers import parse_decimals, parse_numbers, truth_values

Kind = Literal["number", "date", "text", "empty"]
# Gives the table's decimal mark or date order. It is called only if the column itself leaves that open.
Fallback = Callable[[], str | None]
_MEND = "Correct it, or leave the cell empty if it is an input."


class Column:
    """Finds a column's type and parses its cells.

    Each distinct cell is parsed only once, so the private arrays have one entry for each distinct cell.
    """

    def __init__(self, file: str, name: str, lines: Ints, cells: Cells, serial_zero: date) -> None:
        self.file, self.name, self.lines, self.cells, self.serial_zero = file, name, lines, cells, serial_zero

    @cached_property
    def direct_numbers(self) -> Floats | None:
        """(rows,) The values, if the file stores numbers or writes them all like 2.5. Otherwise None."""
        written = self.cells.written
        if self.cells.numeric:
            return pc.cast(written, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return None if self.cells.is_dictionary else parse_decimals(written)

    @cached_property
    def _missing(self) -> Bools:
        missing = ~self._numbers.valid
        missing[missing] = among(self.cells.distinct.filter(missing), MISSING)
        return missing

    @cached_property
    def _numbers(self) -> Readings:
        parsed = parse_numbers(self.cells.distinct)
        if self.cells.stored is not None:  # no decimal mark can change what a workbook stores as a number
            rows = ~np.isnan(self.cells.stored)
            for values in parsed.values():
                values[self.cells.codes[rows]] = self.cells.stored[rows]
        return parsed

    @cached_property
    def _dates(self) -> Readings:
        return dates.parse_dates(self.cells.distinct)

    @cached_property
    def numbered_periods(self) -> pa.Array | None:
        """The distinct cells rewritten as dates, if they number months or weeks as 202411 does."""
        return period_labels.spelled_out(self.cells.distinct, self.name)

    @cached_property
    def _dates_or_serials(self) -> Readings:
        if self.numbered_periods is not None:
            return dates.parse_dates(self.numbered_periods)
        return dates.with_serials(self._dates, self.cells.distinct, self.serial_zero)

    @cached_property
    def _truths(self) -> Floats | None:
        """Read each distinct cell as 1 for yes or 0 for no. Return None unless all are yes, no or blank."""
        if len(self.cells.distinct) > 100:
            return None
        values = truth_values(self.cells.distinct)
        return values if (self._missing | ~np.isnan(values)).all() else None

    @cached_property
    def look(self) -> Kind:
        """Guess the column's kind from most of its cells.

        Yes and no count as numbers, and codes such as 007 as text.
        """
        if self.cells.numeric:
            if not len(values := self.cells.written.drop_null()):
                return "empty"
            if not 19_000_000 < values[0].as_py() < 21_000_000:  # which may be a date such as 20240131
                return "number"
        elif self.direct_numbers is not None:
            return "number"
        if self._missing.all():
            return "empty"
        if self._truths is not None:
            return "number"
        valid = self._numbers.valid
        if not self._mostly(valid):
            return "date" if self._mostly(self._dates.valid & ~valid) else "text"
        numbers = self.cells.distinct.filter(valid)
        if all_match(numbers, dates.COMPACT):
            return "date"
        are_codes = all_match(numbers, r"\d+") and matching(numbers, r"0\d+").any()  # such as 007
        return "text" if are_codes else "number"

    def has_serial_dates(self) -> bool:
        """Tell whether these numbers can be read as dates: Excel's serial days, or periods such as 202411."""
        valid = self._dates_or_serials.valid
        return self._mostly(valid) and bool((valid & ~self._dates.valid).any())

    def conventions(self, kind: Kind) -> set[str]:
        """Return the decimal marks (for the `kind` "number") or date orders ("date") that this column's cells require.

        The set is empty if the column is of another kind, settles nothing, or has invalid cells.
        """
        if self.look != kind or (kind == "number" and self.cells.numeric):
            return set()
        if kind == "number" and self.direct_numbers is not None:
            return {"."}
        parsed = self._numbers if kind == "number" else self._dates
        # A column with invalid cells shows nothing, since it may hold lists such as 1,2 and 1,2,3.
        return set(parsed.required) if (parsed.valid | self._missing).all() else set()

    def spellings(self, blank_missing: bool = False) -> Texts:
        distinct = self.cells.distinct.to_numpy(zero_copy_only=False)
        return np.where(self._missing, "", distinct) if blank_missing else distinct

    def numbers(self, fallback: Fallback) -> Floats:
        """Parse the column as numbers: one per row if it has `direct_numbers`, and else one per distinct cell."""
        if (values := self.direct_numbers) is None:
            values = self._written_numbers(fallback) if self._truths is None else self._truths
        if np.isinf(values).any():
            raise self._cell_error(
                np.isinf(np.fmax(*self._numbers.values())), f"is not a finite number. {_MEND}"
            )
        return values

    def _written_numbers(self, fallback: Fallback) -> Floats:
        parsed = self._numbers
        decimal = self._own_convention(parsed, "number", "have different decimal marks")
        if decimal is None and parsed.ambiguous.any() and (decimal := fallback()) is None:
            first = self.cells.codes[self._first_row(parsed.ambiguous)]
            point, comma = (values[first] for values in parsed.values())
            question = f"can mean {point:g} or {comma:g}, and nothing in the file settles it. Set "
            keys = Key("decimal", "."), " for the first, or ", Key("decimal", ","), " for the second."
            raise self._cell_error(parsed.ambiguous, question, *keys, code="ambiguous")
        values = parsed[decimal or "."]
        self._refuse_mixed_units(values)
        return values

    def _refuse_mixed_units(self, values: Floats) -> None:
        """Refuse 5% beside 7, and $5 beside €7, which are not on one scale."""
        if not matching(self.cells.distinct, r"(?s).*[%$€£¥₹].*").any():
            return
        percent = containing(self.cells.distinct, "%")
        if percent.any() and (plain := ~percent & (np.abs(values) > 1)).any():
            raise self._conflict_error(percent, plain, "mix a percentage with a plain number")
        currencies = [used for sign in "$€£¥₹" if (used := containing(self.cells.distinct, sign)).any()]
        if len(currencies) > 1:
            raise self._conflict_error(currencies[0], currencies[1], "are in different currencies")

    def dates(self, fallback: Fallback) -> np.ndarray:
        """Parse each distinct cell as a date. `fallback` gives the date order if the column leaves it open."""
        parsed, distinct = self._dates_or_serials, self.cells.distinct
        order = self._own_convention(parsed, "date", "have day and month in different orders")
        if dates.may_start_with_year(distinct.filter(parsed.valid)):
            raise self._cell_error(
                parsed.valid,
                "may start or end with its year. Save the dates with four-digit years.",
                code="ambiguous",
            )
        if order is None and parsed.ambiguous.any() and (order := fallback()) is None:
            dotted = matching(distinct.filter(parsed.ambiguous), r"\d+\..*")  # these are day-first everywhere
            if not dotted.all():
                question = "can have the day or the month first, and nothing in the file settles it. Set "
                keys = Key("date_order", DAY_FIRST), " or ", Key("date_order", MONTH_FIRST), "."
                raise self._cell_error(parsed.ambiguous, question, *keys, code="ambiguous")
        return parsed[order or DAY_FIRST].astype("datetime64[s]")

    def _own_convention(self, parsed: Readings, kind: Kind, clash: str) -> str | None:
        """Return the decimal mark or date order that some cell of this column requires, or None if none does.

        Refuses an invalid cell, and cells that require different conventions, which the message calls
        `clash`.
        """
        if (invalid := ~parsed.valid & ~self._missing).any():
            only_first = invalid[self.cells.codes[0]] and self._count(invalid) == 1
            header = " If this row holds units or more names, keep one row of names." if only_first else ""
            advice = f"is not a {kind}. {_MEND}{header} If the column holds labels, name it in "
            raise self._cell_error(invalid, advice, Key("categories"), ".")
        if len(required := parsed.required) > 1:
            one, other = required.values()
            raise self._conflict_error(one, other, clash)
        return next(iter(required), None)

    def _mostly(self, valid: Bools) -> bool:
        """Tell whether most of the filled cells are `valid`, counted either by rows or by distinct cells.

        So a column of numbers stays one even if a single word is often repeated in it.
        """
        others = ~valid & ~self._missing
        return bool(valid.sum() > others.sum() or (valid.any() and self._count(valid) > self._count(others)))

    def _count(self, chosen: Bools) -> int:
        return int(np.count_nonzero(chosen[self.cells.codes]))

    def _first_row(self, chosen: Bools) -> int:
        return int(chosen[self.cells.codes].argmax())

    def _first(self, chosen: Bools) -> tuple[int, str]:
        """Return the file's row number and the text of the first row whose cell is `chosen`, (distinct cells,)."""
        row = self._first_row(chosen)
        value = self.cells.at(row)
        return int(self.lines[row]), value if len(value) <= 60 else value[:60] + "…"

    def _cell_error(self, chosen: Bools, *complaint: str | Key, code: Code = "bad_value") -> InputError:
        line, value = self._first(chosen)
        return InputError(Location(self.file, line, self.name), f": '{value}' ", *complaint, code=code)

    def _conflict_error(self, one: Bools, other: Bools, what: str) -> InputError:
        """Make the error for two sets of cells that cannot both be right. It points at the rarer set."""
        rare, usual = sorted((one, other), key=self._count)
        line, value = self._first(usual)
        return self._cell_error(
            rare, f"and '{value}' in row {line} {what}. Write the whole column in one way."
        )
