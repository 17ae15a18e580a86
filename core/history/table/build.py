"""The history stage from end to end: dated rows go in, and a `HistoryTable` comes out."""

from collections.abc import Mapping, Sequence

from core.errors import InputError, Key, Location
from core.history.columns.calendar_rules import Rule, calendar_rule
from core.history.entries.entries import Entries
from core.history.entries.reading import varies_within_keys
from core.history.inputs.built import HistoryInputs
from core.history.inputs.past_columns import PastColumn, unread_values
from core.history.inputs.timeline import Timeline
from core.history.request import HistoryRequest
from core.history.series.series import Series
from core.history.table import entry_rows
from core.history.table.demand import with_demand_estimated
from core.history.table.grouping import Grouping, by_period
from core.history.table.horizon import by_horizon
from core.history.table.sell_outs import sold_out_entries
from core.history.table.table import HistoryTable
from core.rows.items import refuse_item_key
from core.rows.rows import Rows


def build_table(request: HistoryRequest) -> HistoryTable:
    """Read the rows as series, group their entries into instances, and give each entry a row and its inputs."""
    rows, data = request.rows, request.data
    if request.items_in_columns:
        refuse_item_key(data)
    as_sold = Series.read(request)
    sold_out, about_flags = sold_out_entries(request, as_sold)
    series = with_demand_estimated(as_sold, sold_out)

    # The date itself is no input: its weekday and month are among the built ones.
    inputs = [name for name in data.inputs or () if rows.find(name) != rows.find(data.instance[0])]
    known_ahead = list(filter(rows.find, [*inputs, *request.template.known_columns()]))
    known_later = _past_columns(request)
    _refuse_varying(request, series, [*known_ahead, *known_later])

    entries, grouping = (by_horizon if series.history.horizon else by_period)(request, series)
    rules = _calendar_rules(request, series, known_ahead)
    long = entry_rows.rows_for_entries(request, series, entries, known_ahead, rules)
    planned = None
    if request.ahead and request.ahead.planned is not None:
        planned = entry_rows.planned_cells(
            request, series, entries, [name for name in known_ahead if name not in rules]
        )
        long = planned.filled(long, request.ahead.planned)
    if request.items_file is not None:
        long = request.items_file.join(long, series.names[entries.items])
    long, made = _with_parameters(long, request, series, entries, grouping)

    timeline = Timeline(
        history=series.history,
        horizons=series.horizons,
        known=series.known,
        newest=series.known.periods.max(),
        items=entries.items,
        periods=entries.periods,
        parts=series.parts_of_period if request.ahead else 1,
    )
    averaged = entry_rows.with_means(request, series.periods, known_later)
    past_columns = [PastColumn.of(name, averaged, timeline) for name in data.past_inputs]
    return HistoryTable(
        data=data.model_copy(update={"history": series.history}),
        rows=long,
        grouping=grouping,
        input_columns=inputs,
        made_columns=made,
        planned=planned,
        built=HistoryInputs.of(request, series, timeline, past_columns, list(rules)),
        timeline=timeline,
        series=as_sold,
        file_rows=rows,
        quantity=request.quantity,
        items_in_columns=request.items_in_columns,
        notices=(*series.notices, *about_flags, *grouping.notices, *unread_values(request, series)),
    )


def _past_columns(request: HistoryRequest) -> list[str]:
    """The file's columns that `past_inputs` names."""
    rows, names = request.rows, request.data.past_inputs
    if request.ahead:
        rows.require(names)
    return [rows.column(name, Key("past_inputs")) for name in names]


def _refuse_varying(request: HistoryRequest, series: Series, columns: Sequence[str]) -> None:
    rows = request.rows
    if varying := varies_within_keys(rows, request.data, series.history, columns):
        raise InputError(
            Location(rows.file(varying[0])),
            f": '{varying[0]}' differs among the rows that are combined for one item and {series.clock.noun}, so "
            "it cannot be used. Leave it out.",
            code="mismatch",
        )


def _calendar_rules(request: HistoryRequest, series: Series, columns: Sequence[str]) -> dict[str, Rule]:
    """Return, by column name, functions that give a column's cells from dates, as for a weekday.

    Only the `columns` that follow from the date, and lack a value for some period, have one.
    """
    rows, lacking = request.rows, entry_rows.lacking_for_a_period(request.rows, series, columns)
    if lacking and request.ahead:  # a new file may be too short to show the rule
        study = request.ahead.study()
        rows, series = study.rows, Series.read(study)
    rules = {
        name: calendar_rule(rows, name, series.clock, series.periods) for name in filter(rows.find, lacking)
    }
    return {name: rule for name, rule in rules.items() if rule}


def _with_parameters(
    long: Rows, request: HistoryRequest, series: Series, entries: Entries, grouping: Grouping
) -> tuple[Rows, Mapping[str, str]]:
    """Add a column for the target, and for each parameter that comes from the calendar or from a column per item.

    Returns the rows, and the new columns' names by parameter.
    """
    template, values = request.template, dict(grouping.parameters)
    if request.items_in_columns:
        values |= entry_rows.melted_parameters(long, template, entries, len(series.names))
    values[request.quantity.name] = entries.targets
    made = {name: f"{name} (by item)" for name in values}
    for name, column in made.items():
        origins = long.sources(template.bound_columns(name) or request.data.instance, entries.items)
        long = long.with_made(column, values[name], origins)
    return long, made
