"""The history stage for a log, from end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Ints, order_by
from core.errors import Key
from core.history.built_inputs import PlainInputs
from core.history.inputs.timeline import Timeline
from core.history.log import periods
from core.history.log.inputs import earlier_means, own_past
from core.history.log.log import LogRows
from core.history.log.reading import read_log
from core.history.request import HistoryRequest, Treatment
from core.history.series.series import Series
from core.history.table.grouping import in_periods
from core.history.table.table import HistoryTable
from core.problems.template import Template
from core.rows.encoding import Input


@dataclass(frozen=True)
class LogTable(HistoryTable):
    """A log with a row for each person and period, grouped into an instance for each period."""

    log: LogRows  # the rows, as entries of the whole log

    @property
    def overlaps(self) -> Ints:
        periods = self.log.periods[self.grouping.offsets[:-1]]
        return np.arange(len(periods)) - np.searchsorted(periods, periods - self.log.log.lasts, side="right")

    @property
    def coming(self) -> Ints:
        return np.arange(len(self.grouping.names))

    def own_past(self, rows: LogRows) -> Iterator[Input]:
        """Yield the inputs from each person's own past for other rows, such as those of a simulated period."""
        return own_past(rows, self.quantity, self.series.clock)

    def bind(self, template: Template) -> Template:
        return template

    def lasting_columns(self, columns: Sequence[str]) -> list[str]:
        return [column for column in columns if column != self.rows.find(*self.quantity.awaited_columns)]

    def recent_targets(self) -> pd.DataFrame:
        """Return the rows to decide alone, since a person's benefit has no past to draw."""
        dates, names = self.series.clock.starts(self.log.periods), self.series.names[self.log.people]
        return pd.DataFrame({"date": dates, "item": names, "value": np.nan})


def build_log(request: HistoryRequest, treatment: Treatment) -> LogTable:
    """Read the rows as a log, choose the periods that make instances, and give each of their rows its inputs."""
    rows, data = request.rows, request.data
    series, log = read_log(request, treatment)
    if request.ahead:
        chosen = periods.to_decide(request, request.ahead, series, log)
        recent = int(log.periods[chosen].min()) - log.lasts
        notices = (
            *periods.short_past(request, series, log, chosen),
            *periods.empty_periods(request, series, log, recent),
        )
    else:
        chosen = periods.studied(request, treatment, series, log)
        notices = (
            *periods.shortened_effect(request, treatment, series, log),
            *periods.empty_periods(request, series, log, int(log.periods.min())),
            *periods.absences(request, series, log, chosen),
        )
    order = np.flatnonzero(chosen)
    order = order[order_by(log.periods[order])]
    entries, own = series.entries.take(order), LogRows(log, order)

    long = rows.take(entries.rows)
    if request.items_file is not None:
        long = request.items_file.join(long, series.names[entries.items])
    built = (
        *own_past(own, request.quantity, series.clock),
        *_past_columns(request, series, own),
    )
    keys = set(map(rows.find, (*data.instance, *request.quantity.columns)))
    newest = int(log.periods.max())
    return LogTable(
        data=data.model_copy(update={"history": series.history}),
        rows=long,
        grouping=in_periods(request, series, entries),
        input_columns=[name for name in data.inputs or () if rows.find(name) not in keys],
        made_columns={},
        planned=None,
        built=PlainInputs(built),
        timeline=Timeline(
            series.history, series.horizons, series.known, newest, entries.items, entries.periods
        ),
        series=series,
        file_rows=rows,
        quantity=replace(request.quantity, treatment=replace(treatment, lasts=log.lasts)),
        items_in_columns=False,
        notices=notices,
        log=own,
    )


def _past_columns(request: HistoryRequest, series: Series, own: LogRows) -> Iterator[Input]:
    """Yield the recent means of each column that is known only after a row's treatment."""
    if request.ahead:
        request.rows.require(request.data.past_inputs)
    for name in request.data.past_inputs:
        values = request.rows.numbers(request.rows.column(name, Key("past_inputs")))
        yield from earlier_means(own, name, values[series.entries.rows], np.nan, series.clock)
