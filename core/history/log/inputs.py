"""The inputs that a log builds from each person's own outcomes and treatments.

No input says who a person is, so no trained model holds anyone's key.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.history.dates.clock import Clock
from core.history.inputs.lagged import MOST_ROWS_IN_DOUBLE
from core.history.inputs.spans import on_average, span
from core.history.log.log import LogRows
from core.history.request import Quantity
from core.rows.encoding import Input


def own_past(rows: LogRows, quantity: Quantity, clock: Clock) -> Iterator[Input]:
    """Yield the inputs from each person's outcomes and treatments.

    The first is the row's own outcome. The others are from before it, so that a model can ask what would follow
    from another one.
    """
    (outcome,), (treatment,) = quantity.columns, quantity.awaited_columns
    log, longest = rows.log, max(rows.log.windows)
    treated = (log.arms > 0).astype(float)

    def built(column: str, figure: str, values: Floats, when: str) -> Input:
        return _at(rows, Input.from_past(column, figure, values, when))

    yield built(outcome, "now", log.states, "now")
    yield built(outcome, "lag 1", log.means(log.outcomes, -1, -1, log.states), f"{span(1, clock)} ago")
    yield from earlier_means(rows, outcome, log.outcomes, log.states, clock)
    lately, in_window = f"{span(1, clock)} ago", f"in the last {span(longest, clock)}"
    yield built(treatment, "lag 1", 1.0 * (log.waited == 1), lately)
    yield built(treatment, f"count of {longest}", log.totals(treated, -longest, -1)[0], f"times {in_window}")
    responses = log.totals(treated * (log.next_outcomes - log.states), -longest, -2)[0]
    wording = "{name} changed by {value} in all after earlier treatments"
    yield replace(built(outcome, "change after treatments", responses, ""), wording=wording)


def earlier_means(
    rows: LogRows, column: str, values: Floats, otherwise: Floats | float, clock: Clock
) -> Iterator[Input]:
    """Yield an input for each of the log's windows: the mean of a column's `values`, (entries,), before each row."""
    log = rows.log
    for window in log.windows:
        means = log.means(values, -window, -1, otherwise)
        yield _at(rows, Input.from_past(column, f"mean of {window}", means, on_average(window, clock)))


def _at(rows: LogRows, one: Input) -> Input:
    precision = np.float32 if len(rows.entries) > MOST_ROWS_IN_DOUBLE else np.float64
    return replace(one, values=one.values[rows.entries].astype(precision, copy=False))
