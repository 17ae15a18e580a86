"""All the inputs that a history builds, and what the rest of the program may ask about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from core.arrays import Coded, Ints, Texts, as_slice
from core.errors import Notice, listing
from core.history.dates.public_holidays import holiday_input
from core.history.exports.shapes import COUNT
from core.history.inputs.lagged import LagInputs
from core.history.inputs.own_scale import OwnScale
from core.history.inputs.past_columns import PastColumn
from core.history.inputs.timeline import Timeline
from core.history.inputs.unseen_items import IDENTITY, identity_input, new_items, with_stand_ins
from core.history.inputs.yearly import YearlyPattern
from core.history.request import HistoryRequest
from core.history.series.defaults import periods_per_year
from core.history.series.series import Series
from core.history.transform import NO_TRANSFORM, TargetTransform
from core.problems.template import Template
from core.rows.encoding import Encoder, Input, calendar
from core.rows.options import Data

WATCHED = "recent values"  # plans store their readings under this name


@dataclass(frozen=True)
class HistoryInputs:
    """The inputs from each item's past, its identity and the calendar, for each row of the long table."""

    inputs: tuple[Input, ...]
    unchecked: frozenset[str]  # the inputs in which a value that training never saw is no cause for a warning
    timeline: Timeline
    lagged: LagInputs
    past_columns: Sequence[PastColumn]
    item_names: Texts  # (items,)
    subjects: Mapping[str, str]  # what a reason calls the quantity, where no column of the file names it
    yearly: YearlyPattern | None  # for orders with a lead time: what `lagged` has been adjusted for

    @classmethod
    def of(
        cls,
        request: HistoryRequest,
        series: Series,
        timeline: Timeline,
        past_columns: Sequence[PastColumn],
        from_date: Sequence[str],
    ) -> Self:
        """Build the inputs. `from_date` are the file's columns whose values were worked out from the date."""
        quantity, date = request.quantity, request.data.instance[0]
        # Inputs are stored under their names, so these follow the study and not one file's spelling.
        name = quantity.name if request.items_in_columns else quantity.columns[0]
        yearly = YearlyPattern.of(timeline) if request.template.carries_over else None
        lagged, subjects = LagInputs.of(yearly.removed_from(timeline) if yearly else timeline, name), {}
        if request.items_in_columns or name == COUNT:
            are_sales = quantity.parameter.counts and not request.template.schedules
            subjects[name] = "sold" if are_sales else quantity.name
        inputs = (
            *lagged.inputs,
            *(one for column in past_columns for one in column.inputs()),
            *identity_input(series, timeline.items),
            *_calendar_inputs(date, series, timeline.periods),
        )
        # The next date is often in a month that training has not reached, and nobody can mend that.
        unchecked = {f"{date} (month)", IDENTITY, *from_date}
        if series.history.scale == "own":  # these have no unit that could be wrong
            unchecked |= {one.name for one in inputs if one.levels is None}
        return cls(
            inputs, frozenset(unchecked), timeline, lagged, past_columns, series.names, subjects, yearly
        )

    def transform(self, rows: Ints) -> TargetTransform:
        """Return the transform that standardises these rows' targets by their items' recent mean and deviation.

        If all items share one scale, it leaves the targets as they are.
        """
        if self.lagged.own_scale is None:
            return NO_TRANSFORM
        (level, size), chosen = self.lagged.own_scale, as_slice(rows)
        return OwnScale(level[chosen, None], size[chosen, None])

    def for_model(self, encoder: Encoder, rows: Ints) -> Sequence[Input]:
        """Return the inputs to predict these rows from, allowing for items that training never saw.

        If all items share one scale, a new item borrows the identity of the known item whose recent mean is nearest.
        """
        if self.timeline.history.scale == "own":
            return self.inputs
        return with_stand_ins(self.inputs, self.timeline, encoder, rows)

    def in_own_units(self, one: Input) -> Input:
        """Return an input in the data's units, as it was before it was standardised by its item's past."""
        own = (column.in_own_units(one) for column in self.past_columns)
        return next(filter(None, own), None) or self.timeline.in_own_units(one)

    def subject(self, column: str) -> str:
        """Return what to call a column when explaining a prediction: its own name, or a word such as "sold"."""
        return self.subjects.get(column, column)

    def surprises(self, encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        """Warn of the items in these rows that training never saw."""
        return new_items(self.inputs, self.timeline, self.item_names, encoder, rows)

    def watched(self) -> tuple[Input, ...]:
        """Return the input that a plan checks for drift: each item's mean over the last week, or last longer period.

        The lags are relative to the item's level, and would not show that level move.
        """
        week = 7 * self.timeline.clock.per_day
        return (Input(WATCHED, self.timeline.recent().means(week or 1)),)


def watched_titles(data: Data, template: Template) -> Mapping[str, str]:
    """Map the name of the input that a plan watches for drift to its title in warnings. Empty without a history."""
    if data.history is None:
        return {}
    # Counted rows, and a file with a column per date, have no one column of targets.
    columns = listing(template.bound_columns(template.predict[0]), most=3)
    return {WATCHED: f"The recent level of {columns or f'the {template.predict[0]}'}"}


def _calendar_inputs(name: str, series: Series, periods: Ints) -> Iterator[Input]:
    clock, (codes, distinct) = series.clock, pd.factorize(periods)
    parts: tuple[str, ...] = (
        ("hour", "weekday") if clock.per_day > 1 else ("weekday", "month") if clock.per_day else ("month",)
    )
    # The next date would be in a month that training saw once or never, and orders trained on such months suffer.
    if (recent := series.history.recent) and recent < 2 * (periods_per_year(series.horizons.calendar) or 0):
        parts = tuple(part for part in parts if part != "month")
    for part, one in zip(parts, calendar(name, Coded(clock.starts(distinct), codes), parts), strict=True):
        yield replace(one, wording="At {value}:00" if part == "hour" else "{value}")
    if country := series.history.country:
        yield holiday_input(name, country, clock, distinct).take(codes)
