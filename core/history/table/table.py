"""The long table that the history stage hands on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, order_by, select
from core.errors import InputError, Key, Location, Notice
from core.history.built_inputs import BuiltInputs
from core.history.columns.planned import PlannedCells
from core.history.inputs.timeline import Timeline
from core.history.request import Quantity
from core.history.series.series import Series
from core.history.table import entry_rows
from core.history.table.grouping import Grouping
from core.history.table.keys import PeriodKeys
from core.problems.binding import is_number
from core.problems.template import Template
from core.rows.options import Data
from core.rows.rows import Rows

RECENT = 90  # periods that are handed back for drawing


@dataclass(frozen=True)
class HistoryTable:
    """A history with a row for each item and period, grouped into instances in date order.

    It is long even if the file has a column per item: a predictor of all the items at once would grow with the
    square of their number.
    """

    data: Data  # with the history's defaults filled in
    rows: Rows
    grouping: Grouping
    input_columns: Sequence[str]  # the study's inputs that are read from `rows` as they stand
    made_columns: Mapping[str, str]  # by parameter: the column of `rows` that holds each row's own value
    planned: PlannedCells | None  # if the request lets a user fill in the periods to decide
    built: BuiltInputs
    timeline: Timeline  # each row's item and period, and what it can see of that item's past
    series: Series
    file_rows: Rows  # those that `series` was read from
    quantity: Quantity
    items_in_columns: bool  # whether the file has a column per item
    notices: tuple[Notice, ...]

    @property
    def period(self) -> str:
        """The noun for the step from one instance to the next, such as "day"."""
        return self.series.horizons.calendar.noun

    @property
    def times(self) -> Ints:
        """(instances,) When each instance starts, in seconds on the local clock."""
        horizons = self.series.horizons
        numbers = horizons.containing(self.timeline.periods[self.grouping.offsets[:-1]])
        return horizons.calendar.starts(numbers).astype(np.int64)

    @property
    def overlaps(self) -> Ints | None:
        """See `Layout.overlaps`. A history's targets are known by the next decision, unless it is a log."""
        return None

    @property
    def keys(self) -> PeriodKeys:
        return PeriodKeys(self.rows, self.data, self.series, self.timeline)

    @property
    def coming(self) -> Ints:
        """The indices of the instances that lie after the last known value, and so are to be decided."""
        return np.flatnonzero(self.timeline.periods[self.grouping.offsets[:-1]] > self.timeline.newest)

    @property
    def targets(self) -> Floats:
        """(rows,) Each row's value of the quantity, which is NaN in the periods to decide."""
        return self.rows.numbers(self.made_columns[self.quantity.name])

    def bind(self, template: Template) -> Template:
        """Return the template with its parameters bound to the columns that were computed for them (`made_columns`).

        A parameter that a sweep or `--set` gave a number keeps it.
        """
        made = {
            name: column
            for name, column in self.made_columns.items()
            if not is_number(getattr(template, name))
        }
        return template.model_copy(update=made)

    def check_split(self, learned: Ints, tested: Ints) -> None:
        """Refuse a split with a `tested` row dated before a `learned` one, and a history no longer than its `lead`."""
        periods, history = self.series.horizons.containing(self.timeline.periods), self.series.history
        if (span := int(np.ptp(periods)) + 1) <= history.lead:
            raise InputError(
                Location(self.rows.file()),
                f" covers {span:,} {self.period}s, so with ",
                Key("lead", history.lead),
                f" no decision in it has a past to look at. It counts {self.period}s.",
                code="too_little_data",
            )
        if periods[tested].min() < periods[learned].max():
            raise InputError(
                "This split trains on dates after some that it tests, and their lags give the tested values away. "
                "Test on the newest dates, with ",
                Key("kind", "ordered", table="split"),
                " or ",
                Key("kind", "folds", table="split"),
                ".",
                code="leak",
            )

    def lasting_columns(self, columns: Sequence[str]) -> list[str]:
        """Return those of `columns` that never change for an item, and so also hold in the periods to come."""
        rows = self.file_rows
        targets = set(map(self.rows.find, self.quantity.columns))
        return [
            column
            for column in columns
            if column not in targets
            and (column not in rows.views or self.series.is_constant_per_item(rows, column))
        ]

    def require_ahead(self, columns: Sequence[str]) -> None:
        """Refuse to decide from columns that the file does not give for the periods to come."""
        entry_rows.require_ahead(self.file_rows, self.series, columns)

    def by_item(self, rows: Rows, columns: Sequence[str]) -> Floats:
        """Given one of `columns` for each item, pick for each row the number in the column of its own item, (rows,).

        `rows` must match this table's, row for row.
        """
        return entry_rows.by_item(rows, columns, self.timeline.items)

    def planned_values(self) -> list[pd.DataFrame]:
        """Return editable tables of the inputs that are known ahead, such as promotions, for the periods to decide."""
        return list(self.planned.tables(self.rows)) if self.planned else []

    def recent_targets(self) -> pd.DataFrame:
        """Return the latest values for a chart: the columns date, item and value (NaN if still to decide)."""
        known, clock = self.series.known, self.series.clock
        coming, _ = select(self.grouping.offsets, self.coming)
        reach = max(RECENT, 7 * clock.per_day if self.series.history.horizon else 0)
        recent = np.flatnonzero(known.periods > self.timeline.newest - reach)
        known = known.take(recent[order_by(known.periods[recent])])
        items = np.append(known.items, self.timeline.items[coming])
        return pd.DataFrame(
            {
                "date": clock.starts(np.append(known.periods, self.timeline.periods[coming])),
                "item": pd.array(self.series.names, "str")[items],
                "value": np.append(known.targets, np.full(len(coming), np.nan)),
            }
        )
