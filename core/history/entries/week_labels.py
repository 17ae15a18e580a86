"""Whether a week is labelled by its first day or by its last, which decides whose holidays are whose."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from core.errors import InputError, Key
from core.history.dates.clock import Clock
from core.history.dates.public_holidays import holiday_input
from core.history.dates.zones import DAY
from core.history.entries.entries import Entries
from core.history.request import HistoryRequest
from core.rows.options import History

Mark = Literal["start", "end"]
_HEADERS: dict[Mark, str] = {
    "end": r"(?<![a-z])(end(ing|ed|s)?|w/e)(?![a-z])",
    "start": r"(?<![a-z])(start(ing|s)?|begin(ning|s)?|commencing|w/[bc]|week.of)(?![a-z])",
}
DECISIVE = 10.0  # the natural logarithm of how much likelier the totals must be under one reading
LEVEL_WINDOW = 9  # periods


def with_dates_marked(
    request: HistoryRequest, history: History, clock: Clock, entries: Entries
) -> tuple[History, Clock]:
    """Work out whether a week's date is its first day or its last (`dates_mark`), if holidays are an input.

    Returns the options and the clock with that set. Only weeks and other periods of several days are
    affected.
    """
    if not clock.is_longer_than_day or clock.period == "month":
        return history, clock
    days = np.unique(
        request.rows.coded_dates(request.data.instance[0]).pruned().values.astype(np.int64) // DAY
    )
    are_labels = not ((days * DAY - clock.shift) % clock.seconds).any()
    if history.country and history.dates_mark is None:
        mark = _mark(request, history.country, clock, entries) if are_labels else "start"
        history = history.model_copy(update={"dates_mark": mark})
    return history, replace(clock, marks_end=are_labels and history.dates_mark == "end")


def _mark(request: HistoryRequest, country: str, clock: Clock, entries: Entries) -> Mark:
    """Tell whether a week's date is its "start" or its "end", from labels such as 2024-W11, the header or the values.

    If none of them shows it, a Monday is a start, and any other day is refused with a question.
    """
    rows, column = request.rows, request.data.instance[0]
    if rows.names_first_days(column):
        return "start"
    header = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()
    if named := [mark for mark, pattern in _HEADERS.items() if re.search(pattern, header)]:
        return named[0]
    if abs(evidence := _evidence_for_end(country, clock, entries)) >= DECISIVE:
        return "end" if evidence > 0 else "start"
    if (weekday := pd.Timestamp(rows.dates(column)[0]).day_name()) == "Monday" and clock.period == "week":
        return "start"
    raise InputError(
        rows.place(0, column),
        f": {weekday} '{rows.text(column)[0]}' may be the last day of its {clock.noun} or the first, and the "
        "values do not show which holidays it had. Say which, with ",
        Key("dates_mark", "end"),
        " or ",
        Key("dates_mark", "start"),
        ".",
        code="ambiguous",
    )


def _evidence_for_end(country: str, clock: Clock, entries: Entries) -> float:
    """Measure how much better the totals fit the holidays if a week's date is its last day than if it is its first.

    This is the log-likelihood ratio of two regressions, so above 0 speaks for the last day. Only the older half of the
    history is looked at, since the newer one holds the test.
    """
    totals = pd.Series(entries.targets).groupby(entries.periods).sum(min_count=1).dropna()
    totals = totals.iloc[: len(totals) // 2]
    if len(totals) < LEVEL_WINDOW:
        return 0.0
    swings = (totals - totals.rolling(LEVEL_WINDOW, center=True, min_periods=1).median()).to_numpy()
    errors = []
    for marks_end in (False, True):
        counts = holiday_input(
            "", country, replace(clock, marks_end=marks_end), totals.index.to_numpy()
        ).values
        design = np.column_stack([np.ones(len(counts)), counts])
        errors.append(np.square(swings - design @ np.linalg.lstsq(design, swings)[0]).sum() + 1e-12)
    return float(len(swings) / 2 * np.log(errors[0] / errors[1]))
