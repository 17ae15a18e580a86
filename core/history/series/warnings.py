"""Warnings about what a history lacks, which say what was done about it."""

from collections.abc import Iterator

from core.arrays import Ints
from core.errors import Location, Notice
from core.history.dates.clock import Clock
from core.history.entries.entries import Entries
from core.history.entries.silences import closures
from core.history.series.older_rows import periods_needed
from core.rows.options import History

MOST_NAMED = 3


def closed_stretches(written: Ints, history: History, clock: Clock, file: str) -> Iterator[Notice]:
    """Warn of long closures. `written` are the periods that have a row, in order."""
    for stretch in closures(written, history)[-MOST_NAMED:]:
        before, after = clock.spell(stretch)
        yield Notice(
            "long_gap",
            Location(file),
            f" has no row between {before} and {after}. Those {stretch[1] - stretch[0] - 1:,} {clock.noun}s count "
            "as closed, and not as zeros. If you were open and the values were 0, add rows that say so.",
        )


def short_past(
    own: Entries, longer: Entries, coming: Entries, history: History, clock: Clock, file: str
) -> Iterator[Notice]:
    """Warn that a new file's past is shorter than the lags and windows need. The caller has checked that it is.

    `own` are its entries, `longer` those plus any older ones of the study's, and `coming` those to decide.
    """
    first, needed = coming.periods.min(), periods_needed(history)
    rest = "means stand in for the rest. Give it the older rows too"
    if first - longer.periods.min() >= needed:
        rest = "the rest is taken from the study's own file"
    yield Notice(
        "short_history",
        Location(file),
        f" reaches back {first - own.periods.min():,} of the {needed:,} {clock.noun}s that this run looks at, so "
        f"{rest}.",
    )
