"""Which inputs matter to the decisions: how much the regret grows when one is shuffled (Breiman 2001)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.arrays import Ints
from core.data.instances import Features, Instances
from core.evaluation.comparison import FEWEST_INSTANCES
from core.evaluation.interval import paired_interval
from core.predictors.policy import contributions
from core.runs.replay import Replay

INPUTS, SHUFFLES = 12, 3
SECONDS = 10.0  # what all the decisions may take together, which limits the instances
_SCREENED_ROWS = 200


def input_importance(replay: Replay, decision_seconds: float, sequential: bool) -> pd.DataFrame:
    """Measure the regret per test instance that shuffling each input adds, largest first.

    The columns are input, loss, and its interval's low and high. Only the INPUTS inputs that move the
    predictions most are tried, on as many instances as fit in SECONDS at `decision_seconds` each.
    `sequential` means that instances are in time order.
    """
    affordable = max(int(SECONDS / (INPUTS * SHUFFLES * max(decision_seconds, 1e-9))), FEWEST_INSTANCES)
    test = replay.test.take(_spread(len(replay.test), affordable))
    features, encoder = test.features, replay.stage.encoder

    def achieved(instances: Instances) -> np.ndarray:
        return test.sign * replay.judge(replace(test, instances=instances)).outcome.objective

    screened = contributions(replay.policy, features.of_rows(_spread(len(features.rows), _SCREENED_ROWS)))
    sizes = np.bincount(encoder.column_inputs, np.abs(screened).sum(axis=(0, 2)))
    sizes[encoder.constant_categories] = 0.0
    dataset, rng, intact, rows = replay.stage.dataset, np.random.default_rng(0), achieved(test.instances), []
    inputs = {one.name: one for one in dataset.inputs}
    for position in np.argsort(-sizes, kind="stable")[: min(INPUTS, np.count_nonzero(sizes))]:
        columns = encoder.column_inputs == position
        shuffled = (
            replace(test.instances, features=_shuffled(features, columns, rng)) for _ in range(SHUFFLES)
        )
        losses = intact - np.mean([achieved(instances) for instances in shuffled], axis=0)
        found = paired_interval(losses[None], 1, sequential) if len(test) >= FEWEST_INSTANCES else None
        name = dataset.built.in_own_units(inputs[encoder.names[position]]).name
        rows.append((name, losses.mean(), *((found.low, found.high) if found else (np.nan, np.nan))))
    table = pd.DataFrame(rows, columns=["input", "loss", "low", "high"])
    return table.sort_values("loss", ascending=False, kind="stable", ignore_index=True)


def _spread(size: int, most: int) -> Ints:
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.int64)


def _shuffled(features: Features, columns: np.ndarray, rng: np.random.Generator) -> Features:
    """Return the features with some columns shuffled. `columns` is a mask over the numbers and then the codes."""
    order, split = rng.permutation(len(features.rows)), features.numbers.shape[1]
    return replace(
        features,
        numbers=np.where(columns[:split], features.numbers[order], features.numbers),
        codes=np.where(columns[split:], features.codes[order], features.codes),
    )
