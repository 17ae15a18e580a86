"""Which of a log's periods make instances: those that a study learns from, or the one to decide."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Bools, sorted_distinct
from core.errors import InputError, Key, Location, Notice, counted, listing
from core.history.log.log import BLANK, Log
from core.history.log.reading import LASTS, refuse_blank_treatments
from core.history.request import Ahead, HistoryRequest, Treatment
from core.history.series.series import Series
from core.problems.binding import is_number

FEWEST_PERIODS = 3  # to train, to validate and to test on


def studied(request: HistoryRequest, treatment: Treatment, series: Series, log: Log) -> Bools:
    """Mark the entries that a study learns from and is tested on, (entries,).

    Their periods are followed by `lasts` more, and have both treated and untreated people whose chances are known.
    The other periods serve only as people's past and future.
    """
    rows, noun = request.rows, series.clock.noun
    where = Location(rows.file(treatment.column), column=treatment.column)
    if not (log.arms > 0).any():
        raise InputError(
            where,
            ": nobody was ever treated, so this log cannot show what a treatment does. Check the column, or treat "
            f"some people by lot for a few {noun}s, and add those rows.",
            code="too_little_data",
        )
    newest = log.periods.max()
    refuse_blank_treatments(request, series, log, log.periods < newest)
    usable = (log.periods <= newest - log.lasts) & treatment.in_trial(rows)[series.entries.rows]
    treated, untreated = (sorted_distinct(log.periods[usable & arm]) for arm in (log.arms > 0, log.arms == 0))
    periods = np.intersect1d(treated, untreated)
    if len(periods) < FEWEST_PERIODS or periods[-1] - periods[1] < log.lasts:
        length, needed = int(np.ptp(log.periods)) + 1, 2 * log.lasts + FEWEST_PERIODS - 1
        found = f"covers {counted(length, noun)}"
        if length >= needed:
            found = f"has too few {noun}s in which some people were treated and others were not"
        raise InputError(
            Location(rows.file()),
            f" {found}. With ",
            Key("lasts", log.lasts),
            f", learning and testing take at least {needed}. Add more {noun}s",
            *((", or lower ", Key("lasts"), ".") if log.lasts > 1 else (".",)),
            code="too_little_data",
        )
    return np.isin(log.periods, periods)


def to_decide(request: HistoryRequest, ahead: Ahead, series: Series, log: Log) -> Bools:
    """Mark the entries to decide in a new file, (entries,): those of the chosen date, or else of the newest."""
    assert request.quantity.treatment
    rows, clock, treatment = request.rows, series.clock, request.quantity.treatment.column
    period = log.periods.max() if ahead.start is None else clock.at(np.array([ahead.start]))[0]
    chosen, name = log.periods == period, clock.spell(np.array([period]))[0]
    if not chosen.any():
        raise InputError(
            Location(rows.file()), f" has no row for {name}. Choose another date.", code="no_data"
        )
    if np.isnan(log.outcomes[chosen]).all():
        raise InputError(
            rows.place(series.entries.rows[chosen].min(), request.quantity.columns[0]),
            f": the outcome is blank for everyone on {name}. A row's outcome is what was known before its "
            "treatment, so fill it in, or remove those rows.",
            code="blank_value",
        )
    if ahead.start is None and (log.arms[chosen] > 0).any() and (log.arms[chosen] != BLANK).all():
        raise InputError(
            Location(rows.file(treatment)),
            f" already says who was treated on {name}, its newest date. Add the next {clock.noun}'s rows, with "
            f"'{treatment}' left blank. To see the list for an earlier date, choose that date.",
            code="missing_rows",
        )
    refuse_blank_treatments(request, series, log, log.periods < period)
    return chosen


def absences(request: HistoryRequest, series: Series, log: Log, entries: Bools) -> Iterator[Notice]:
    """Warn that some of the outcomes after these entries are absent, unless the study says what they count as."""
    if request.options.missing:
        return
    _, known = log.totals(log.outcomes, 1, log.lasts)
    periods, held = log.periods[entries], log.with_outcomes
    possible = np.searchsorted(held, periods + log.lasts, "right") - np.searchsorted(held, periods, "right")
    if (share := 1 - known[entries].sum() / max(possible.sum(), 1)) <= 0:
        return
    yield Notice(
        "absent_outcomes",
        Location(request.rows.file()),
        f" lacks {max(share, 0.001):.1%} of the outcomes that follow a row, as when people leave or miss a "
        f"{series.clock.noun}. They count as {'0' if log.absent_is_zero else 'unchanged'}. To change that, see ",
        Key("missing"),
        ".",
    )


def empty_periods(request: HistoryRequest, series: Series, log: Log, since: int) -> Iterator[Notice]:
    """Warn of the periods from `since` on in which nobody has an outcome, such as a holiday."""
    held = log.with_outcomes
    empty = np.setdiff1d(np.arange(max(held[0], since), held[-1]), held)
    if series.clock.cycle > 1:  # a daily programme may be closed at weekends
        empty = empty[np.isin(empty % series.clock.cycle, held % series.clock.cycle)]
    if len(empty):
        yield Notice(
            "absent_outcomes",
            Location(request.rows.file()),
            f" has no outcome at all for {listing(series.clock.spell(empty))}. What treatments achieved then is not "
            "counted. If those rows were left out by mistake, add them.",
        )


def shortened_effect(
    request: HistoryRequest, treatment: Treatment, series: Series, log: Log
) -> Iterator[Notice]:
    """Warn if the log is too short to count an effect for as long as usual."""
    if treatment.lasts is None and log.lasts < LASTS:
        yield Notice(
            "short_history",
            Location(request.rows.file()),
            f" is short, so an effect is counted for {counted(log.lasts, series.clock.noun)}, and not for {LASTS}. "
            "The gains leave out what comes later.",
        )


def short_past(request: HistoryRequest, series: Series, log: Log, entries: Bools) -> Iterator[Notice]:
    """Warn if a new file reaches back less far than the inputs look.

    It is refused if it has no past, or too little to show who is resting.
    """
    held, noun = int(log.periods[entries].min() - log.periods.min()), series.clock.noun
    rest = request.template.bound_to("rest")
    if held < max(rest if is_number(rest) else 0, 1):
        raise InputError(
            Location(request.rows.file()),
            f" has {counted(held, noun)} before the one to decide. Give the whole log: it shows how each person has "
            "fared, and who was treated lately.",
            *(
                (" With ", Key("rest", int(rest)), f", that takes {rest:g}.")
                if is_number(rest) and rest > 1
                else ()
            ),
            code="too_little_data",
        )
    if held < (needed := max(log.windows)):
        yield Notice(
            "short_history",
            Location(request.rows.file()),
            f" reaches back {held:,} of the {needed:,} {noun}s that this run looks at. If the log has older rows, "
            "give those too.",
        )
