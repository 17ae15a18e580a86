"""The layout of a plain history: each period is an instance, with inputs from its items' own past."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from core.arrays import Coded, Floats, Ints, Texts, as_slice, order_by, select, sorted_distinct
from core.data.layouts.layout import Ahead, ItemNames, Layout, Request
from core.data.layouts.long import require_same_items
from core.data.layouts.wide import refuse_item_key
from core.data.parts import Fold, Part
from core.errors import InputError, Key, Notice, listing
from core.history.columns.blank_future import without_blank_future
from core.history.columns.calendar_rules import Rule, calendar_rule
from core.history.columns.roles import with_roles
from core.history.dates.public_holidays import holiday_input
from core.history.dates.stamps import is_time_of_day, read_clock
from core.history.entries import reading
from core.history.entries.entries import Entries
from core.history.exports import market_times, shapes
from core.history.inputs.lagged import Lagged
from core.history.inputs.past_columns import PastColumn, unread_values
from core.history.inputs.timeline import Timeline
from core.history.inputs.unseen_items import IDENTITY, identity_input, new_items, with_stand_ins
from core.history.series.series import Series
from core.history.table import entry_rows, outcomes
from core.options.validation import explained
from core.problems.binding import is_number
from core.problems.template import Template
from core.rows.encoding import Encoder, Input, calendar
from core.rows.keys import combined, folded, key_codes
from core.rows.options import Data, History
from core.rows.rows import Rows

RECENT = 90  # periods that are handed back for drawing
WATCHED = "recent values"  # plans store their readings under this name
CHANGEABLE = (
    "missing",
    "repeats",
    "timezone",
    "partial",
)  # the keys that a new file may need and the study's did not


@dataclass(frozen=True)
class Grouping:
    """A history's entries made into instances. The fields are those of `Layout`.

    For a new file, the instances to decide are enough.
    """

    entries: Entries  # in the order of the rows
    offsets: Ints
    names: Texts
    items: tuple[str, ...]
    item_codes: Ints
    item_names: Texts | ItemNames
    parameters: Mapping[str, Floats] = field(default_factory=dict)  # (rows,) those that the calendar gives
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, kw_only=True)
class HistoryLayout(Layout):
    """A row for each item and period, even if the file has a column per item.

    A predictor of all the items at once would grow with the square of their number.
    """

    name = "history"
    summary = "a history, with inputs from each item's own past"
    chosen_by_name = False
    builds_inputs = True

    series: Series
    file_rows: Rows  # the rows that `series` was read from
    timeline: Timeline
    lagged: Lagged
    past_columns: Sequence[PastColumn]
    calendar_columns: Sequence[str]  # those whose values were worked out from the date
    made_columns: Mapping[str, str]  # by parameter: the column that holds each row's own value

    @classmethod
    def describes(cls, data: Data) -> bool:
        return data.history is not None

    @classmethod
    def reshape(cls, rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
        data = market_times.with_zone_of_header(data, _options(data))
        if len(data.instance) == 2:
            rows, data = shapes.with_joined_times(rows, data)
        if not data.instance:
            rows, data, template = shapes.melted(rows, data, template)
        elif _options(data).repeats == "count":
            rows, data, template = shapes.counted(rows, data, template)
        rows = market_times.without_skipped_hours(rows, data, template, _options(data).timezone)
        if template.schedules and not _options(data).horizon:
            data = data.model_copy(update={"history": _with_shortest_horizon(rows, data)})
        return rows, data, template

    @classmethod
    def rows_to_learn_from(
        cls, rows: Rows, data: Data, template: Template
    ) -> tuple[Rows, tuple[Notice, ...]]:
        return without_blank_future(rows, data, template)

    @classmethod
    def default_inputs(cls, rows: Rows, data: Data, spare: Sequence[str]) -> Sequence[str]:
        varying = reading.varies_within_keys(rows, data, _options(data), spare)
        return [column for column in spare if column not in varying]

    @classmethod
    def with_inputs(
        cls, rows: Rows, data: Data, template: Template, chosen: Sequence[str]
    ) -> tuple[Data, list[Notice]]:
        if data.inputs is None:
            return with_roles(rows, data, template, chosen)
        return super().with_inputs(rows, data, template, chosen)

    @classmethod
    def input_columns(cls, rows: Rows, data: Data) -> Sequence[str]:
        """The date's weekday and month are among the built inputs."""
        return [name for name in data.inputs or () if rows.find(name) != rows.find(data.instance[0])]

    @classmethod
    def arrange(cls, request: Request) -> Self:
        rows, data, template = request.rows, request.data, request.template
        if is_wide := data.layout == "wide":
            refuse_item_key(data)
        series = Series.read(request, lambda ahead: _layout_of_study(ahead).series)
        used = list(filter(rows.find, [*cls.input_columns(rows, data), *template.known_columns()]))
        if request.ahead:
            rows.require(data.past_inputs)
        past = [rows.column(name, Key("past_inputs")) for name in data.past_inputs]
        if varying := reading.varies_within_keys(rows, data, series.history, [*used, *past]):
            raise InputError(
                f"{rows.file(varying[0])}: '{varying[0]}' differs among the rows that are combined for one item and "
                f"{series.clock.noun}, so it cannot be used. Leave it out."
            )
        grouping = cls._group(request, series)
        entries = grouping.entries

        rules = _calendar_rules(request, series, used)
        long = entry_rows.rows_for_entries(request, series, entries, used, rules)
        if request.items_file is not None:
            long = request.items_file.join(long, series.names[entries.items])
        melted = entry_rows.melted_parameters(long, template, entries, len(series.names)) if is_wide else {}
        made = {}
        for name, values in {**grouping.parameters, **melted, template.predict[0]: entries.targets}.items():
            made[name] = f"{name} (by item)"
            long = long.with_made(
                made[name], values, long.sources(template.bound_columns(name) or data.instance, entries.items)
            )

        known = series.known
        timeline = Timeline(
            series.history,
            series.horizons,
            known,
            known.periods.max(),
            entries.items,
            entries.periods,
            series.parts_of_period if request.ahead else 1,
        )
        # Inputs are stored under their names, so these follow the study and not one file's spelling.
        lagged = Lagged.of(timeline, template.predict[0] if is_wide else reading.target_columns(template)[0])
        averaged = entry_rows.with_means(request, series.periods, past)
        past_columns = [PastColumn.of(name, averaged, timeline) for name in data.past_inputs]
        built = (
            *lagged.inputs,
            *(one for column in past_columns for one in column.inputs()),
            *identity_input(series, entries.items),
            *_calendar_inputs(data.instance[0], series, entries.periods),
        )
        horizons = series.horizons.holding(entries.periods[grouping.offsets[:-1]])
        layout = cls(
            data=data.model_copy(update={"history": series.history}),
            rows=long,
            offsets=grouping.offsets,
            names=grouping.names,
            times=series.horizons.calendar.starts(horizons).astype(np.int64),
            items=grouping.items,
            item_codes=grouping.item_codes,
            item_names=grouping.item_names,
            items_file=request.items_file,
            built=built,
            notices=(*series.notices, *grouping.notices, *unread_values(request, series)),
            series=series,
            file_rows=rows,
            timeline=timeline,
            lagged=lagged,
            past_columns=past_columns,
            calendar_columns=list(rules),
            made_columns=made,
        )
        require_same_items(layout, request)
        return layout

    @classmethod
    def _group(cls, request: Request, series: Series) -> Grouping:
        entries = series.parts[-1]
        entries = entries.take(order_by(entries.periods, item_ranks(request, series)[entries.items]))
        distinct = sorted_distinct(entries.periods)
        offsets = np.append(
            np.searchsorted(entries.periods, distinct.astype(entries.periods.dtype)), len(entries)
        )
        names = entry_rows.period_names(request, series, distinct)
        return Grouping(
            entries,
            offsets,
            names,
            tuple(series.names),
            entries.items,
            ItemNames(series.names, entries.items),
        )

    @property
    def period(self) -> str:
        return self.series.horizons.calendar.noun

    def bind(self, template: Template) -> Template:
        """A number that a sweep or `--set` gives goes before a made column."""
        made = {
            name: column
            for name, column in self.made_columns.items()
            if not is_number(getattr(template, name))
        }
        return template.model_copy(update=made)

    def check_split(self, fold: Fold) -> None:
        periods, history = self.series.horizons.holding(self.timeline.periods), self.series.history
        if (span := int(np.ptp(periods)) + 1) <= history.lead:
            raise InputError(
                f"{self.rows.file()} covers {span:,} {self.period}s, so with ",
                Key("lead", history.lead),
                f" no decision in it has a past to look at. It counts {self.period}s.",
            )
        if periods[fold.test.rows].min() < periods[np.append(fold.train.rows, fold.validation.rows)].max():
            raise InputError(
                "This split trains on dates after some that it tests, and their lags give the tested values away. "
                "Test on the newest dates, with ",
                Key("kind", "ordered", table="split"),
                " or ",
                Key("kind", "folds", table="split"),
                ".",
            )

    @classmethod
    def lead(cls, data: Data) -> int:
        return _options(data).lead

    @classmethod
    def apply_changes(cls, data: Data, changes: dict[str, Any]) -> Data:
        """A new file may have gaps, transactions or a clock change where the study's had none."""
        # What `partial` says of the study's own file does not hold for this one.
        stated = {"partial": None} | {key: changes.pop(key) for key in CHANGEABLE if key in changes}
        with explained():
            return data.model_copy(update={"history": History.model_validate(dict(_options(data)) | stated)})

    def to_decide(self) -> Part:
        units = np.flatnonzero(self.timeline.periods[self.offsets[:-1]] > self.timeline.newest)
        return Part(*select(self.offsets, units), self.names[units])

    def inputs_for(self, inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> Sequence[Input]:
        return (
            inputs
            if self.series.history.scale == "own"
            else with_stand_ins(inputs, self.timeline, encoder, rows)
        )

    def own_scale(self, rows: Ints) -> tuple[Floats, Floats] | None:
        if self.lagged.own_scale is None:
            return None
        (level, size), chosen = self.lagged.own_scale, as_slice(rows)
        return level[chosen, None], size[chosen, None]

    def is_constant_per_item(self, column: str) -> bool:
        return column not in self.file_rows.views or self.series.is_constant_per_item(self.file_rows, column)

    def in_own_units(self, one: Input) -> Input:
        own = (column.in_own_units(one) for column in self.past_columns)
        return next(filter(None, own), None) or self.timeline.in_own_units(one)

    def surprises(self, inputs: Sequence[Input], encoder: Encoder, rows: Ints) -> Iterator[Notice]:
        # The next date is often in a month that training has not reached, and nobody can mend that.
        expected = {f"{self.data.instance[0]} (month)", IDENTITY, *self.calendar_columns}
        if self.series.history.scale == "own":  # these have no unit that could be wrong
            expected |= {one.name for one in self.built if one.levels is None}
        yield from encoder.surprises([one for one in inputs if one.name not in expected], rows)
        yield from new_items(inputs, self.timeline, self.series.names, encoder, rows)

    def recent_targets(self) -> pd.DataFrame:
        known, coming, clock = self.series.known, self.to_decide().rows, self.series.clock
        reach = max(RECENT, 7 * clock.per_day if self.series.history.horizon else 0)
        recent = np.flatnonzero(known.periods > self.timeline.newest - reach)
        known = known.take(recent[order_by(known.periods[recent])])
        return pd.DataFrame(
            {
                "date": clock.starts(np.append(known.periods, self.timeline.periods[coming])),
                "item": pd.array(self.series.names, "str")[
                    np.append(known.items, self.timeline.items[coming])
                ],
                "value": np.append(known.targets, np.full(len(coming), np.nan)),
            }
        )

    def row_keys(self, rows: Ints) -> Texts:
        return outcomes.entry_keys(self.series, self.timeline.items[rows], self.timeline.periods[rows])

    def instance_keys(self, part: Part) -> Texts:
        if self.series.history.horizon:
            return folded(part.names)
        return self.series.clock.spell(self.timeline.periods[part.rows[part.offsets[:-1]]])

    @classmethod
    def past_targets(cls, request: Request, awaited: Sequence[Texts]) -> tuple[Texts, Floats]:
        return outcomes.read(request, awaited)

    def watched(self) -> tuple[Input, ...]:
        """The lags are relative to each item's level, so they would not show that it has moved."""
        week = 7 * self.series.clock.per_day
        return (Input(WATCHED, self.timeline.recent().means(week or 1)),)

    @classmethod
    def watched_titles(cls, template: Template) -> Mapping[str, str]:
        # Counted rows, and a file with a column per date, have no one column of targets.
        columns = listing(template.bound_columns(template.predict[0]), most=3)
        return {WATCHED: f"The recent level of {columns or f'the {template.predict[0]}'}"}

    @property
    def has_keys(self) -> bool:
        return True

    @property
    def has_blank_targets(self) -> bool:
        return self.data.layout == "wide"

    def seasons(self, rows: Ints) -> Floats:
        return self.timeline.seasons(rows)

    def timeline_of(self, rows: Ints) -> Timeline:
        return replace(self.timeline, items=self.timeline.items[rows], periods=self.timeline.periods[rows])

    def pasts(self, rows: Ints) -> list[tuple[Floats, int]]:
        return list(self.timeline.pasts(rows))

    def as_outputs(self, rows: Rows, columns: Sequence[str]) -> Floats:
        if rows is self.rows:  # a rule's columns must be known ahead, even if they are no inputs
            entry_rows.require_ahead(self.file_rows, self.series, columns)
        if len(columns) == 1:
            return super().as_outputs(rows, columns)
        return entry_rows.by_item(rows, columns, self.timeline.items)[:, None]

    def shared_keys(self, other: Rows) -> Ints:
        clock, periods = read_clock(other, self.data, self.series.history)
        if not (clock.zone and self.series.clock.zone):
            periods = self.series.clock.at(other.dates(self.data.instance[0]))
        items = key_codes([other, self.rows], self.data.item, fold=True)
        return combined(np.concatenate([periods, self.timeline.periods]), items)


def item_ranks(request: Request, series: Series) -> Ints:
    """(items,) Their order within an instance: alphabetical, so that the order of the file changes nothing."""
    if request.template.same_items:
        return np.arange(len(series.names))
    return np.argsort(np.argsort(folded(series.names), kind="stable"))


def _options(data: Data) -> History:
    return data.history or History()


def _with_shortest_horizon(rows: Rows, data: Data) -> History:
    """A schedule needs several periods: a day's, or if they are days, a week's."""
    for column in data.item:
        if is_time_of_day(rows.text(column), column):
            raise InputError(
                f"'{column}' holds times of day, which are the periods of a schedule. Name it under ",
                Key("instance"),
                ", after the date, and not under ",
                Key("item"),
                ".",
            )
    daily = _options(data).model_copy(update={"horizon": "day"})
    return (
        daily
        if read_clock(rows, data, daily)[0].per_day > 1
        else daily.model_copy(update={"horizon": "week"})
    )


def _layout_of_study(ahead: Ahead) -> HistoryLayout:
    layout = ahead.study()
    assert isinstance(layout, HistoryLayout)
    return layout


def _calendar_rules(request: Request, series: Series, used: Sequence[str]) -> dict[str, Rule]:
    """For the columns that follow from the date and lack a value. A new file may be too short to show how."""
    rows, lacking = request.rows, entry_rows.lacking_for_a_period(request.rows, series, used)
    if lacking and request.ahead:
        study = _layout_of_study(request.ahead)
        rows, series = study.file_rows, study.series
    rules = {
        name: calendar_rule(rows, name, series.clock, series.periods) for name in filter(rows.find, lacking)
    }
    return {name: rule for name, rule in rules.items() if rule}


def _calendar_inputs(name: str, series: Series, periods: Ints) -> Iterator[Input]:
    clock, (codes, distinct) = series.clock, pd.factorize(periods)
    parts = (
        ("hour", "weekday") if clock.per_day > 1 else ("weekday", "month") if clock.per_day else ("month",)
    )
    yield from calendar(name, Coded(clock.starts(distinct), codes), parts)
    if country := series.history.country:
        yield holiday_input(name, country, clock, distinct).take(codes)
