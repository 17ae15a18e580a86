"""Forecasts that were fitted on the training rows. A method that learns from one trusts it far too much."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints
from core.data.checks.suspects import Handling, Suspect
from core.data.dataset import Dataset
from core.data.parts import Fold

CLOSE = 0.7  # the correlation with a target in training from which an input counts as a forecast
WORSE = 2.0  # how many times larger its errors must be in the validation part
ERRORS = 4.0  # and by how many standard errors its correlation must fall
LEAST_ROWS, MOST_ROWS = 10, 20_000


def fitted_inputs(dataset: Dataset, targets: Floats, fold: Fold) -> Iterator[Suspect]:
    """The inputs that follow a target far better in the training part than in the validation part."""
    train, validation = (_spread(part.rows) for part in (fold.train, fold.validation))
    wanted = targets[train] - targets[train].mean(axis=0)
    wanted /= np.maximum(np.linalg.norm(wanted, axis=0), 1e-300)
    for one in dataset.inputs:
        if dataset.kinds.get(one.name) != "number":
            continue
        before, after = (rows[~np.isnan(one.values[rows])] for rows in (train, validation))
        if min(len(before), len(after)) < LEAST_ROWS:
            continue
        centred = np.nan_to_num(one.values[train] - one.values[before].mean())
        target = targets[:, np.abs(centred @ wanted).argmax()]
        if _falls_off(one.values, target, before, after):
            finding = (
                f"The input '{one.name}' follows a target far better in the training part than after it, as a "
                "forecast does that was fitted on those rows."
            )
            yield Suspect((one.name,), finding, Handling.LEAVE_OUT)


def _falls_off(values: Floats, target: Floats, before: Ints, after: Ints) -> bool:
    """Tell whether an input fits the target well on the rows `before`, and much worse on the rows `after`.

    A straight line is fitted to each set, so that a change of level or of unit does not count. The
    correlation must fall, which neither growth nor an outlier makes it do. The errors must grow too, which
    they do not in a season that merely varies little.
    """
    if not all(np.ptp(column[rows]) for column in (values, target) for rows in (before, after)):
        return False
    (close, error), (later_close, later_error) = (
        _line(values[rows], target[rows]) for rows in (before, after)
    )
    fall = np.arctanh(close) - np.arctanh(later_close)
    return bool(
        close > CLOSE
        and later_error > WORSE * error
        and 1 - later_close**2 > WORSE**2 * (1 - close**2)
        and fall > ERRORS * np.sqrt(1 / (len(before) - 3) + 1 / (len(after) - 3))
    )


def _line(values: Floats, target: Floats) -> tuple[float, float]:
    """Measure how well an input fits the target: the absolute rank correlation, and a fitted line's median error."""
    correlation = np.corrcoef(pd.Series(values).rank(), pd.Series(target).rank())[0, 1]
    errors = target - np.corrcoef(values, target)[0, 1] * target.std() / values.std() * values
    return min(abs(correlation), 1 - 1e-9), float(np.median(np.abs(errors - np.median(errors))))


def _spread(rows: Ints) -> Ints:
    return rows[:: -(-len(rows) // MOST_ROWS)]
