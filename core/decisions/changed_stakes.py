"""Deciding under new costs of too much and too little, with a run that was trained for the old ones.

A run's single prediction holds the safety margin that suited the study's costs. So it is stripped of its bias on
the study's latest rows, and its errors there give scenarios, over which the new costs are weighed as `saa` weighs
them.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.arrays import Arrays, Bools, Floats, Ints
from core.data.dataset import Dataset
from core.data.instances import Features
from core.data.parts import Part
from core.decisions.study_rows import StudyRows
from core.options import limits
from core.predictors.policy import Policy, contributions
from core.problems.batch import Parameters
from core.rows.keys import folded

TOLERANCE = 1.2  # a smaller change in the ratio of the costs hardly moves the best margin
FEWEST_ROWS, MOST_ROWS = 200, 100_000  # to take errors from
TIME_LIMIT = 10.0  # seconds for each solve


def stakes_changed(
    new: Dataset, part: Part, known: Parameters, changes: Collection[str], study: StudyRows
) -> bool:
    """Whether an item's cost of too much or too little is outside its range in the study, by over a factor `TOLERANCE`.

    A new item is compared with the range of all the study's items. The result is False for a run that decides on
    scenarios. For a method with no safety margin, it is False unless `changes` names one of those costs.
    """
    now, key = new.template, study.trained.key
    if not (now.stakes and now.two_stage) or study.trained.scenarios is not None:
        return False
    # A method without a margin has none to outdate, so it goes on as it was tested while a column moves.
    by_column = study.study.method(key.label).keeps_margin and _cost_columns(new)
    if not by_column and set(changes).isdisjoint(now.stakes):
        return False
    costs = now.cost_of_error(known)
    past = pd.DataFrame(study.template.cost_of_error(study.known.of(study.whole)))
    if past.shape[1] != costs.shape[1]:  # a cost that the study did not give
        return True
    past_items, items = _item_codes(study.dataset, study.whole.rows, new, part.rows)
    by_item = past.groupby(past_items)
    least = by_item.min().reindex(items).fillna(past.min()).to_numpy()
    most = by_item.max().reindex(items).fillna(past.max()).to_numpy()
    return bool(((costs * TOLERANCE < least) | (costs > TOLERANCE * most)).any())


@dataclass(frozen=True)
class Unbiased:
    """Wraps a policy, and removes from its predictions the effect of the cost columns and each item's mean error."""

    policy: Policy
    costs: Bools  # (numbers,) the inputs that are costs of error, from which it may have learned its margin
    shift: Floats  # (the file's rows, outputs) in each row's `size`

    def predict(self, features: Features) -> Floats:
        return (
            self.policy.predict(_at_mean(features, self.costs))
            + self.shift[features.rows] * features.transform.size
        )

    def contributions(self, features: Features) -> Floats:
        return contributions(self.policy, _at_mean(features, self.costs))

    def arrays(self) -> Arrays:
        return self.policy.arrays() | {"shift": self.shift}


def as_scenarios(policy: Policy, new: Dataset, study: StudyRows) -> tuple[Policy, int]:
    """Turn a policy of one prediction into one that draws scenarios. Return it, and how many to draw.

    The predictions lose their bias, and the scenarios vary as their errors did on the study's latest rows.
    """
    from core.methods.calibrated import Calibration
    from core.methods.saa import CalibratedScenarios

    fold = study.prepared.folds[-1]
    part = study.latest(np.clip(len(fold.validation.rows) + len(fold.test.rows), FEWEST_ROWS, MOST_ROWS))
    past = study.dataset.instances(part, study.known, features := study.features(part))
    encoder = study.trained.encoder
    is_cost = np.array(
        [new.layout.rows.find(name) in _cost_columns(new) for name in encoder.names], dtype=bool
    )
    costs = is_cost[encoder.column_inputs[: features.numbers.shape[1]]]
    targets, predictions = study.prepared.targets[part.rows], policy.predict(_at_mean(features, costs))
    own, others = _item_codes(study.dataset, part.rows, new, np.arange(len(new.layout.rows)))
    if new.layout.items_in_columns:  # a row holds every item, each as an output of its own
        own, others = np.zeros(len(part.rows), int), np.zeros(len(new.layout.rows), int)
    bias = _mean_errors(
        features.transform.apply_to_errors(targets - predictions), own, 1 + max(own.max(), others.max())
    )
    calibration = Calibration.fitted(past, predictions + bias[own] * features.transform.size, targets)
    scenarios = CalibratedScenarios(
        Unbiased(policy, costs, bias[others]), calibration, study.trained.key.seed, TIME_LIMIT
    )
    return scenarios, min(max(new.template.scenario_counts), limits.SCENARIOS.value)


def _cost_columns(new: Dataset) -> set[str]:
    """Return the new file's columns that hold the costs of too much and too little."""
    bound = (column for name in new.template.stakes for column in new.template.bound_columns(name))
    return set(filter(None, map(new.layout.rows.find, bound)))


def _at_mean(features: Features, numbers: Bools) -> Features:
    return replace(features, numbers=features.numbers * ~numbers)


def _mean_errors(errors: Floats, items: Ints, count: int) -> Floats:
    """Return each item's mean error, (count, outputs), shrunk towards the overall mean as far as chance explains it.

    `errors` is (rows, outputs), and `items` (rows,) numbers each row's item from 0 to `count` - 1.
    """
    common, rows = errors.mean(axis=0), np.bincount(items, minlength=count)[:, None]
    totals = np.column_stack([np.bincount(items, column, count) for column in (errors - common).T])
    means = totals / np.maximum(rows, 1)
    within = np.square(errors - common - means[items]).sum(axis=0) / max(
        len(items) - np.count_nonzero(rows), 1
    )
    between = np.maximum(errors.var(axis=0) - within, 0.0) * (rows.max() > 1)
    signal = rows * between
    return common + means * np.divide(signal, signal + within, out=np.zeros(means.shape), where=signal > 0)


def _item_codes(old: Dataset, old_rows: Ints, new: Dataset, new_rows: Ints) -> tuple[Ints, Ints]:
    """Return an integer code for the item of each old row, and of each new row. Equal names get equal codes.

    Items without names all get the same code. Where items are columns, a row has a code for each of them.
    """
    sides = []
    for dataset, rows in ((old, old_rows), (new, new_rows)):
        layout = dataset.layout
        if layout.items_in_columns:
            sides.append(np.tile(folded(layout.items), len(rows)))
        elif layout.item_names is None or not dataset.keys.complete:
            sides.append(np.full(len(rows), "", dtype=object))
        else:
            sides.append(folded(layout.item_names[rows]))
    codes, _ = pd.factorize(np.concatenate(sides))
    return codes[: len(sides[0])], codes[len(sides[0]) :]
