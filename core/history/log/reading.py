"""From the rows of a log's file to its `Log`, with the options that the study leaves open filled in."""

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts, order_by
from core.errors import InputError, Key, Location, counted
from core.history.dates.clock import Clock, Horizons
from core.history.dates.stamps import refuse_missing_year, stamp_rows
from core.history.dates.suspect_stamps import refuse_stray_dates
from core.history.entries.entries import Entries
from core.history.entries.reading import read_items
from core.history.log.log import BLANK, Log
from core.history.log.weeks import read_periods
from core.history.request import HistoryRequest, Treatment
from core.history.series.defaults import with_defaults
from core.history.series.series import Series
from core.rows.extreme_values import refuse_extreme
from core.rows.keys import folded, paired, refuse_repeats
from core.rows.options import History

LASTS, LONGEST_SHARE = 6, 5  # by default an effect is counted for six periods, or for a fifth of the log
# These options are about sales. A log has a row per person and period, and decides its newest period.
_UNFIT = {"horizon": None, "lead": 1, "repeats": "refuse", "country": None, "partial": None, "recent": None}


def read_log(request: HistoryRequest, treatment: Treatment) -> tuple[Series, Log]:
    """Read a log's file. Returns its outcomes as a `Series`, and its `Log`, whose entries are the same."""
    rows, data, column = request.rows, request.data, request.quantity.columns[0]
    _check_options(request)
    names, people = _people(request)
    clock, periods = read_periods(request, people)
    if request.strict:
        refuse_missing_year(rows, data.instance[0])
        refuse_stray_dates(rows, data.instance[0], np.ones(len(rows), bool))
        refuse_extreme(rows, column)
    rule = f"A log has one row for each person and {clock.noun}. Merge them, or remove one."
    refuse_repeats(rows, (*data.instance, *data.item), paired(periods, people), rule)
    if np.isnan(outcomes := rows.numbers(column)).all():
        raise InputError(
            Location(rows.file(column)),
            f": '{column}' is empty, but a log needs its outcomes.",
            code="no_data",
        )

    length, order = int(np.ptp(periods)) + 1, order_by(people, periods)
    history = _with_defaults(request.options, clock, length, outcomes, treatment)
    entries = Entries(
        people[order].astype(np.int32), periods[order], outcomes[order], order, np.ones(len(rows), bool)
    )
    log = Log(
        people=entries.items,
        periods=entries.periods,
        outcomes=entries.targets,
        arms=treatment.arms(rows)[order].astype(np.int8),
        lasts=treatment.lasts or max(min(LASTS, length // LONGEST_SHARE), 1),
        sign=treatment.sign,
        absent_is_zero=history.missing == "zero",
        windows=history.windows or (1,),
    )
    stamps = stamp_rows(rows, data.instance[0], clock, periods)
    return Series(history, Horizons.of(clock, None), periods, stamps, names, names[:0], entries), log


def refuse_blank_treatments(request: HistoryRequest, series: Series, log: Log, among: Bools) -> None:
    """Refuse a blank treatment in the entries `among`, whose periods are over."""
    assert request.quantity.treatment
    if len(blank := series.entries.rows[among & (log.arms == BLANK)]):
        raise InputError(
            request.rows.place(blank.min(), request.quantity.treatment.column),
            f": the treatment is blank, on {counted(len(blank), 'row')} in all. Fill in who was treated and who was "
            f"not. Only the {series.clock.noun} to decide may be blank.",
            code="blank_value",
        )


def _people(request: HistoryRequest) -> tuple[Texts, Ints]:
    """Return the people's names and each row's index into them. Sorted, they ignore the file's order."""
    names, people = read_items(request, request.options)
    order = np.argsort(folded(names), kind="stable")
    return np.array(names, dtype=object)[order], np.argsort(order)[people]


def _check_options(request: HistoryRequest) -> None:
    if not request.data.item:
        raise InputError(
            "A log needs ",
            Key("item", table="data"),
            ": the column that says which person each row is about.",
            code="missing_option",
        )
    for key in (key for key, usual in _UNFIT.items() if getattr(request.options, key) != usual):
        raise InputError(
            Key(key), " does not apply to a log of treatments. Leave it out.", code="not_applicable"
        )


def _with_defaults(
    history: History, clock: Clock, length: int, outcomes: Floats, treatment: Treatment
) -> History:
    """Fill in a log's options. Someone who is absent has an outcome of 0, if that is the worst that others have."""
    is_zero_worst = treatment.sign > 0 and np.nanmin(outcomes) == 0
    missing = history.missing or ("zero" if is_zero_worst else "skip")
    own = {"lags": (1,), "season": 1, "scale": "shared", "missing": missing}
    return with_defaults(history.model_copy(update=own), clock, length)
