"""Turning input columns into numbers, with everything fitted on the training rows alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from core.arrays import Coded, Floats, Ints, as_slice, narrowed, sorted_distinct
from core.errors import Notice, counted, listing
from core.options import limits
from core.options.names import places_among
from core.rows.keys import folded
from core.rows.rows import Rows

Kind: TypeAlias = Literal["number", "text", "date", "time"]
FAR = 0.5  # an input is far outside the training range once it is this many widths of that range beyond it
_BLOCK_ROWS = 4_096


@dataclass(frozen=True)
class Input:
    """A column to predict from: numbers, or a category."""

    name: str
    values: np.ndarray  # (rows,) numbers with NaN for blanks, or positions in `levels`
    levels: tuple[str, ...] | None = None
    # Of an input that is built from a column's earlier values: that column, and what it takes of them, such as "lag 7".
    past_of: str | None = None
    figure: str | None = None
    # How a reason tells a built input's value, such as "{name} {value} one week ago". Empty if its name says enough.
    wording: str = ""
    # Standardising divides by at least this, so that an input which hardly varied in training is not blown up later.
    least_deviation: float = 0.0

    @classmethod
    def from_past(
        cls, column: str, figure: str, values: np.ndarray, when: str = "", *, relative: bool = False
    ) -> Self:
        """Make an input named `column (figure)` from a statistic (`figure`) of a column's past, such as "lag 7".

        `when` says the same in words, such as "one week ago". `relative` values are standardised by their
        item's own past.
        """
        name = f"{column} ({figure}, less its level)" if relative else f"{column} ({figure})"
        return cls(name, values, past_of=column, figure=figure, wording=when and f"{{name}} {{value}} {when}")

    @classmethod
    def of_text(cls, name: str, texts: np.ndarray) -> Self:
        """Make a categorical input with a level for each distinct text, ignoring letter case and stray spaces."""
        codes, levels = pd.factorize(folded(texts), sort=True)
        return cls(name, narrowed(codes), tuple(levels))

    def take(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])


def input_kind(rows: Rows, column: str) -> Kind:
    """How a column is read as an input. It is a "time" if it holds dates with a time of day."""
    kind = rows.kind(column)
    if kind == "date":
        dates = rows.coded_dates(column).pruned().values
        return "time" if (dates > dates.astype("datetime64[D]")).any() else "date"
    return "text" if kind == "text" else "number"


def read_inputs(rows: Rows, kinds: Mapping[str, Kind]) -> Iterator[Input]:
    """Read the columns that `kinds` names. A column of dates gives its weekday, its month and perhaps its hour."""
    for column, kind in kinds.items():
        if kind == "number":
            yield Input(column, rows.numbers(column))
        elif kind == "text":
            spellings, codes = rows.coded(column, blank_missing=True).pruned()
            yield Input.of_text(column, spellings).take(codes)
        else:
            parts = ("weekday", "month", "hour") if kind == "time" else ("weekday", "month")
            yield from calendar(column, rows.coded_dates(column).pruned(), parts)


def calendar(name: str, dates: Coded, parts: Sequence[str]) -> Iterator[Input]:
    """Yield a categorical input named `name (part)` for each of the dates' `parts`: weekday, month or hour."""
    stamps = pd.DatetimeIndex(dates.values)
    spelled = {"weekday": stamps.day_name, "month": stamps.month_name, "hour": lambda: stamps.strftime("%H")}
    for part in parts:
        texts = spelled[part]().fillna("").to_numpy(dtype=object)
        yield Input.of_text(f"{name} ({part})", texts).take(dates.codes)


@dataclass(frozen=True)
class Scale:
    """The training statistics of a numeric input, used to standardise it and to notice values out of range."""

    mean: float
    deviation: float
    least: float
    most: float
    flagged: bool  # whether training had blanks, so that a column says which values were filled in

    @classmethod
    def of(cls, values: Floats, least_deviation: float = 0.0) -> Self:
        known = values[~np.isnan(values)].astype(float, copy=False)
        if len(known) == 0:
            return cls(0.0, 1.0, 0.0, 0.0, False)
        least, most = float(known.min()), float(known.max())
        if least == most:
            return cls(least, abs(least) or 1.0, least, most, len(known) < len(values))
        deviation = max(float(known.std()), least_deviation)
        return cls(float(known.mean()), deviation, least, most, len(known) < len(values))


@dataclass(frozen=True)
class Encoder:
    """Turns inputs into the arrays that a predictor takes: standardised numbers, and a code for each category."""

    scales: Mapping[str, Scale]
    levels: Mapping[str, Sequence[str]]

    @property
    def constant_categories(self) -> list[int]:
        """The positions among `names` of the categories with one value in training, which act as an intercept."""
        return [place for place, name in enumerate(self.names) if len(self.levels.get(name, ())) == 1]

    @classmethod
    def fit(cls, inputs: Sequence[Input], train: Ints) -> Self:
        """Learn each input's scale or levels from the `train` rows."""
        scales, levels, rows = {}, {}, as_slice(train)
        for one in inputs:
            if one.levels is None:
                scales[one.name] = Scale.of(one.values[rows], one.least_deviation)
            else:
                levels[one.name] = [one.levels[code] for code in sorted_distinct(one.values[rows])]
                subject = f"The input '{one.name}', with {len(one.levels):,} different values,"
                limits.CATEGORIES.check(len(one.levels), subject)
        return cls(scales, levels)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls({name: Scale(**scale) for name, scale in stored["scales"].items()}, stored["levels"])

    @property
    def total_levels(self) -> int:
        return sum(map(len, self.levels.values()))

    @property
    def names(self) -> list[str]:
        return [*self.scales, *self.levels]

    @property
    def column_inputs(self) -> Ints:
        """For each encoded column, numbers first and then codes, the position of its input in `names`."""
        flags = [position for position, scale in enumerate(self.scales.values()) if scale.flagged]
        return np.insert(np.arange(len(self.names)), len(self.scales), flags)

    def encode(self, inputs: Sequence[Input], rows: Ints) -> tuple[Floats, Ints]:
        """Encode some rows. Returns standardised numbers (rows, numbers) and category codes (rows, categorical inputs).

        The numbers end with a 0/1 column for each input that had blanks in training. An unseen category gets
        the code `total_levels`.
        """
        by_name = {one.name: one for one in inputs}
        compact = any(one.values.dtype == np.float32 for one in inputs)  # as those of a large history are
        width = sum(1 + scale.flagged for scale in self.scales.values())
        numbers = np.empty((len(rows), width), np.float32 if compact else np.float64)
        for first in range(0, len(rows), _BLOCK_ROWS):
            block = slice(first, first + _BLOCK_ROWS)
            numbers[block] = self._standardised(by_name, rows[block]).T
        position = (
            np.promote_types(np.int16, np.min_scalar_type(-2 * self.total_levels)) if compact else np.int64
        )
        codes, start = np.empty((len(rows), len(self.levels)), position), 0
        for column, (name, seen) in enumerate(self.levels.items()):
            found = self.known(by_name[name])
            codes[:, column] = np.where(found < 0, self.total_levels, start + found).astype(position)[
                by_name[name].values[as_slice(rows)]
            ]
            start += len(seen)
        return numbers, codes

    def _standardised(self, inputs: Mapping[str, Input], rows: Ints) -> Floats:
        """Standardise the numeric inputs of a block of rows, and return them transposed: (numbers, rows).

        A blank becomes 0. Each input that had blanks in training adds a 0/1 row that marks them.
        """
        scales, chosen = self.scales.values(), as_slice(rows)
        values = np.array([inputs[name].values[chosen] for name in self.scales], float).reshape(-1, len(rows))
        blank = np.isnan(values)
        values -= np.array([scale.mean for scale in scales])[:, None]
        values /= np.array([scale.deviation for scale in scales])[:, None]
        values[blank] = 0.0
        return np.vstack([values, blank[np.flatnonzero([scale.flagged for scale in scales])]])

    def surprises(self, inputs: Sequence[Input], rows: Ints) -> Iterator[Notice]:
        """Warn of categories, ranges and blanks in these rows that training never saw."""
        for one in inputs:
            values = one.values[rows]
            if one.levels is None:
                yield from _far_values(one.name, values, self.scales[one.name])
            elif len(unseen := values[self.known(one)[values] < 0]):
                names = listing(one.levels[code] or "(blank)" for code in np.unique(unseen))
                yield Notice(
                    "unseen_category",
                    f"'{one.name}' has values that training never saw, on {counted(len(unseen), 'row')}: {names}. "
                    "Those rows are predicted from their other inputs.",
                )

    def known(self, one: Input) -> Ints:
        """Find each level of a categorical input among the levels that training saw: its position, or -1."""
        return np.array(places_among(one.levels or (), self.levels[one.name]), dtype=np.int64)


def _far_values(name: str, values: Floats, scale: Scale) -> Iterator[Notice]:
    beyond = np.nan_to_num(np.maximum(scale.least - values, values - scale.most))
    if far := int((beyond > FAR * (scale.most - scale.least)).sum()):
        yield Notice(
            "out_of_range",
            f"'{name}' is far outside the range of training ({scale.least:,.6g} to {scale.most:,.6g}) on "
            f"{counted(far, 'row')}, as far as {values[beyond.argmax()]:,.6g}. Check its unit.",
        )
    if not scale.flagged and (blank := int(np.isnan(values).sum())):
        yield Notice(
            "blank_input",
            f"'{name}' is blank on {counted(blank, 'row')}, and never was in training. Its mean is used.",
        )
