"""Histories as tills and planning tools export them: a row per sale, a column per day, a column for the time.

Each is brought to a row per item and date. Where no one column holds the targets, one is made here.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Texts
from core.errors import InputError, Key, Location, listing
from core.history.exports.market_times import numbered_times
from core.options import limits
from core.problems.template import Template
from core.rows.keys import key_values
from core.rows.options import Data, History
from core.rows.rows import Rows, View
from core.tables import Table

DATE, COUNT = "date", "rows counted"


def counted(rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
    """Add a column of ones as the target, for a file in which each row is one unit sold.

    Returns the rows, `data` unchanged, and the template bound to that column.
    """
    bound = _bound_to(template, COUNT, "each row counts as one unit, by ", Key("repeats", "count"))
    return rows.with_made(COUNT, np.ones(len(rows)), rows.sources(data.instance)), data, bound


def melted(rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
    """Turn a file with a column per date into one with a row per item and date. A blank cell gives no row.

    Returns the rows, and `data` and `template` changed to name the new columns of dates and values.
    """
    table, name = rows.anchor.table, template.predict[0]
    columns = table.dated_columns()
    if len(columns) < 2:
        raise InputError(
            "A history needs ",
            Key("instance"),
            f" to name its column of dates, or else a column for each date. {table.name} has the columns "
            f"{listing(table.columns)}.",
            code="missing_option",
        )
    _refuse_columns_between(table, columns)
    limits.ROWS.check(len(rows) * len(columns), f"{table.name}, with a row for each item and date,")
    bound = _bound_to(template, name, "the columns that are named by dates hold its values")
    values = np.column_stack([rows.numbers(column) for column in columns])
    row, column = np.nonzero(~np.isnan(values))
    if not len(row):
        raise InputError(
            Location(table.name), ": the columns that are named by dates are all empty.", code="no_data"
        )
    dated = set(columns)
    others = {key: view for key, view in rows.views.items() if key not in dated}
    long = replace(rows, views=others).take(row)
    headers = table.derived(DATE, columns, np.full(len(columns), table.lines[0] - 1))
    long = long.with_views({DATE: View(headers, DATE, column)})
    long = long.with_made(name, values[row, column], long.sources(columns, column))
    # A number that stands beside the dates is often their total, which would give the future away.
    numbers = tuple(key for key in others if rows.look(key) == "number")
    exclude = () if data.inputs is not None else (*data.exclude, *numbers)
    return long, data.model_copy(update={"instance": (DATE,), "exclude": exclude}), bound


def with_joined_times(rows: Rows, data: Data) -> tuple[Rows, Data]:
    """Join the two `instance` columns, of dates and of times such as 08:15 or 8, into one of timestamps.

    Returns the rows, and `data` with only that column as its `instance`.
    """
    date, time = (rows.column(name, Key("instance")) for name in data.instance)
    days = key_values(rows, date, dated=True).expanded().astype("datetime64[D]")
    if (spelled := numbered_times(rows, time, days, (data.history or History()).timezone)) is None:
        spelled = np.datetime_as_string(days).astype(object) + " " + _times_of_day(rows, time)
    view = rows.views[date]
    stamps = view.table.derived(date, list(spelled), view.table.lines[view.index])
    views = {name: held for name, held in rows.views.items() if name != time} | {
        date: View(stamps, date, np.arange(len(rows)))
    }
    return replace(rows, views=views), data.model_copy(update={"instance": data.instance[:1]})


def _times_of_day(rows: Rows, column: str) -> Texts:
    written = pd.Series(rows.text(column), dtype=object).str.extract(
        r"^(\d\d?)(?:(?:\.0)?$|(:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?))"
    )
    if (faulty := written[0].isna().to_numpy()).any():
        raise InputError(
            rows.place(faulty.argmax(), column),
            f": '{rows.text(column)[faulty.argmax()]}' is not a time of day. In a history, ",
            Key("instance"),
            " names the column of dates, and then that of the times if there is one.",
            code="bad_value",
        )
    return np.asarray(written[0] + written[1].fillna(":00"), dtype=object)


def _bound_to(template: Template, column: str, *reason: str | Key) -> Template:
    """Return the template with its predicted parameter bound to a column that was computed here.

    A study that binds that parameter itself is refused, with the `reason`.
    """
    name = template.predict[0]
    if getattr(template, name) is not None:
        raise InputError(
            "leave this out, since ", *reason, ".", code="conflicting_options", at=("problem", name)
        )
    return template.model_copy(update={name: column})


def _refuse_columns_between(table: Table, dated: list[str]) -> None:
    """Refuse an undated column among the dated ones. A mistyped date would pass for a day with no sales."""
    between = table.columns[table.columns.index(dated[0]) : table.columns.index(dated[-1])]
    expected = set(dated)
    if odd := [column for column in between if column not in expected and table.look(column) != "empty"]:
        raise InputError(
            Location(table.name),
            f": the column {listing(odd[:1])} stands among the dates, but its header is not a date. Correct it, "
            "or remove the column.",
            code="bad_table",
        )
