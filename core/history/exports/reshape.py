"""The first step of the history stage: whatever shape a file has, it gets one column of dates."""

from core.errors import InputError, Key
from core.history.dates.stamps import is_time_of_day, read_clock
from core.history.exports import market_times, shapes
from core.problems.template import Template
from core.rows.options import Data, History
from core.rows.rows import Rows


def reshaped(rows: Rows, data: Data, template: Template) -> tuple[Rows, Data, Template]:
    """Bring a history's rows to one column of dates, from a date and a time or from a column per date.

    Returns them with `data` and `template` changed to name any new columns. Without a history, nothing
    changes.
    """
    if data.history is None:
        return rows, data, template
    history = market_times.with_zone_of_header(data.history, data.instance)
    data = data.model_copy(update={"history": history})
    if len(data.instance) == 2:
        rows, data = shapes.with_joined_times(rows, data)
    if not data.instance:
        rows, data, template = shapes.melted(rows, data, template)
    elif history.repeats == "count":
        rows, data, template = shapes.counted(rows, data, template)
    rows = market_times.without_skipped_hours(rows, data, template, history.timezone)
    if template.schedules and not history.horizon:
        data = data.model_copy(update={"history": _with_shortest_horizon(rows, data, history)})
    return rows, data, template


def _with_shortest_horizon(rows: Rows, data: Data, history: History) -> History:
    """Return `history` with a horizon for a schedule: "day" if the periods are shorter than a day, or else "week"."""
    for column in data.item:
        if is_time_of_day(rows.text(column), column):
            raise InputError(
                f"'{column}' holds times of day, which are the periods of a schedule. Name it under ",
                Key("instance"),
                ", after the date, and not under ",
                Key("item"),
                ".",
                code="bad_option",
            )
    daily = history.model_copy(update={"horizon": "day"})
    return (
        daily
        if read_clock(rows, data, daily)[0].per_day > 1
        else daily.model_copy(update={"horizon": "week"})
    )
