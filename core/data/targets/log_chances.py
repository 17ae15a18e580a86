"""Each row's chance of treatment in a log, where the study does not state it."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.data.targets.chances import estimated_chances
from core.history.log.log import LogRows
from core.rows.encoding import Input

EXPECTED = 10  # treatments that some rows must lack, before they are taken to have had no chance of one
LONGEST_REST = 60  # periods


def in_running(rows: LogRows, eligible: Bools) -> Bools:
    """Mark the rows that the log could have treated, (rows,).

    It could not if it clearly never treats those who are not `eligible`, or those who were treated so recently.
    """
    treated, running = rows.arms > 0, np.ones(len(eligible), bool)
    waited = np.minimum(rows.waited, LONGEST_REST + 1)

    def were_barred(among: Bools) -> bool:
        return not treated[among].any() and among.sum() * treated.mean() >= EXPECTED

    if were_barred(~eligible):
        running &= eligible
    if were_barred(resting := waited < waited[treated].min()):
        running &= ~resting
    return running


def period_shares(rows: LogRows, running: Bools, count: int) -> Floats:
    """Return each row's chance of each of `count` arms, (arms, rows), as the arm's share of the row's period."""
    periods = rows.periods - rows.periods.min()
    sizes = np.array([np.bincount(periods, running & (rows.arms == arm)) for arm in range(count)])
    return np.where(running, (sizes / np.maximum(sizes.sum(axis=0), 1))[:, periods], np.nan)


def from_reasons(rows: LogRows, running: Bools, count: int, reasons: Sequence[Input]) -> Floats:
    """Estimate each row's chance of each of `count` arms out of fold, (arms, rows), from the `reasons` for treating."""
    chances, kept = period_shares(rows, running, count), np.flatnonzero(running)
    busy = Input("share untreated", chances[0])  # some periods have more treatments to give
    columns = [one.take(kept) for one in (*reasons, busy)]
    estimated = estimated_chances(columns, rows.arms[kept].astype(np.int64))
    chances[:, kept] = 0.0
    chances[: len(estimated), kept] = estimated
    return chances


def recent_outcomes(rows: LogRows) -> list[Input]:
    """Return each of the last few outcomes as an input, from which any rule on them can be learned."""
    log = rows.log
    return [
        Input(f"outcome (lag {lag})", log.means(log.outcomes, -lag, -lag, log.states)[rows.entries])
        for lag in (2, 3)
    ]
