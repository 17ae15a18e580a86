"""What a good analyst would write instead of using dflboard.

Each rival offers a few forecasts. The one of least validation regret is fitted again on the training and validation
parts together, and scored on the test part. Where there is a safe side, each rival is also tried with a margin.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.decisions.tables import Days, Table, tables
from core.arrays import Floats, Ints
from core.data.parts import Part
from core.data.task import Task
from core.methods import chronos
from core.runs.prepare import PreparedStudy

WINDOWS = ((7, 1), (14, 1), (28, 1), (91, 1), (4, 7), (8, 7), (13, 7))  # (values, days between them)
PENALTIES = (0.1, 10, 100, 1_000, 10_000, 100_000)
TREES = ((4, 20), (15, 20), (31, 100))  # (leaves, least rows in a leaf)
BOOSTING = {"learning_rate": 0.05, "max_bin": 63, "num_threads": 1, "force_col_wise": True, "verbose": -1}
# (deviations of the error, share of the forecast)
MARGINS = [(size / 5, 0.0) for size in (*range(-4, 13), 15, 20)]
MARGINS += [(0.0, size / 10) for size in (1, 2, 3, 4, 5, 7, 10, 13, 16, 20, 30)]
WITH_MARGIN = ", margin"


@dataclass(frozen=True)
class Forecast:
    """Predictions (rows, outputs) for all the layout's rows."""

    options: str
    first: Floats  # fitted on the training part
    refit: Callable[[], Floats] | None = None  # None where nothing is fitted

    @cached_property
    def final(self) -> Floats:
        return self.refit() if self.refit else self.first


class Analyst:
    def __init__(self, prepared: PreparedStudy, rule: str | None) -> None:
        (fold,) = prepared.folds
        parts = fold.train, fold.validation, Part.joined([fold.train, fold.validation]), fold.test
        self.train, self.validation, self.both, self.test = prepared.stage({}, fold).tasks(*parts)
        self.prepared, self.rule, self.targets = prepared, rule, prepared.targets
        self.days = Days.of(prepared) if prepared.study.data.history else None
        self.tables, self.level = tables(prepared), critical_ratio(prepared)


def critical_ratio(prepared: PreparedStudy) -> float | None:
    """The quantile of the demand at which one more unit just pays for itself."""
    problem = prepared.study.problem
    if problem.name == "newsvendor":
        return problem.underage / (problem.underage + problem.overage)
    if problem.name == "shifts":
        return 1 - problem.wage / problem.serves / problem.shortage_cost
    return None


def practice(analyst: Analyst) -> Iterator[Forecast]:
    """The same weekday last week, or the column that people go by."""
    if analyst.days:
        yield Forecast("last week", _column(analyst.days.recent(1, 7)[1]))
    elif analyst.rule:
        yield Forecast(analyst.rule, _column(analyst.prepared.dataset.layout.rows.numbers(analyst.rule)))


def mean(analyst: Analyst) -> Iterator[Forecast]:
    """Of the recent days or same weekdays, or without a history, of all the targets."""
    if analyst.days:
        for window in WINDOWS:
            yield Forecast(f"window {window}", _column(analyst.days.recent(*window).mean(axis=1)))
    else:
        first, final = (
            np.tile(task.targets.mean(axis=0), (len(analyst.targets), 1))
            for task in (analyst.train, analyst.both)
        )
        yield Forecast("all targets", first, lambda: final)


def recent_quantile(analyst: Analyst) -> Iterator[Forecast]:
    if analyst.days and analyst.level:
        for window in WINDOWS:
            recent = analyst.days.recent(*window).T.set_axis(np.zeros(window[0]))
            yield Forecast(
                f"window {window}", _column(recent.groupby(level=0).quantile(analyst.level).iloc[0])
            )


def ridge(analyst: Analyst) -> Iterator[Forecast]:
    from sklearn.linear_model import Ridge

    def fitted(table: Table, design: Floats, penalty: float, task: Task) -> Floats:
        rows, targets = _fitted_rows(analyst, task), (analyst.targets - table.centre) / table.scale
        predicted = Ridge(penalty).fit(design[rows], targets[rows]).predict(design)
        return table.centre + table.scale * predicted.reshape(targets.shape)

    for table in analyst.tables:
        design = table.design(_fitted_rows(analyst, analyst.train))
        for penalty in PENALTIES:
            fit = partial(fitted, table, design, penalty)
            yield Forecast(f"{table.name}, penalty {penalty}", fit(analyst.train), partial(fit, analyst.both))


def boosted(analyst: Analyst, **objective: Any) -> Iterator[Forecast]:
    """A LightGBM model per output, with as many rounds as suit its loss on the validation part."""
    import lightgbm

    def grown(table: Table, options: dict[str, Any], rounds: list[int] | None) -> tuple[Floats, list[int]]:
        inputs = table.inputs.apply(lambda one: one.cat.codes if one.dtype == "category" else one)
        inputs, held_out = inputs.to_numpy(float), analyst.validation.features.rows
        categories = np.flatnonzero(table.inputs.dtypes == "category").tolist()
        rows, models = _fitted_rows(analyst, analyst.both if rounds else analyst.train), []
        for output, targets in enumerate(((analyst.targets - table.centre) / table.scale).T):
            data = lightgbm.Dataset(inputs[rows], targets[rows], categorical_feature=categories)
            if rounds:
                models.append(lightgbm.train(options, data, rounds[output]))
            else:
                check = data.create_valid(inputs[held_out], targets[held_out])
                models.append(lightgbm.train(options | {"early_stopping_round": 30}, data, 600, [check]))
        predicted = np.column_stack([model.predict(inputs, num_threads=1) for model in models])
        return table.centre + table.scale * predicted, [model.best_iteration for model in models]

    for table, (leaves, least) in product(analyst.tables, TREES):
        grow = partial(grown, table, BOOSTING | objective | {"num_leaves": leaves, "min_data_in_leaf": least})
        first, rounds = grow(None)
        yield Forecast(
            f"{table.name}, {leaves} leaves", first, lambda grow=grow, rounds=rounds: grow(rounds)[0]
        )


def boosted_quantile(analyst: Analyst) -> Iterator[Forecast]:
    if analyst.level:
        yield from boosted(analyst, objective="quantile", alpha=analyst.level)


def spo_plus(analyst: Analyst, averaged: bool = False) -> Iterator[Forecast]:
    """PyEPO's recipe: a linear layer from random weights, Adam, batches of 32, and the best epoch.

    `averaged` takes the mean of the later half of the epochs, since a refit cannot tell a bad last epoch.

    PyEPO itself is not run: its models have the same constraints in every instance, which lists and days of 25 hours
    do not, and its solves would take most of this benchmark's time. The subgradient is the one that
    `benchmarks.gradients` compares with PyEPO's, and the solver is dflboard's.
    """
    if not analyst.prepared.study.problem.linear:
        return
    import torch

    table = analyst.tables[0]
    design = torch.tensor(table.design(_fitted_rows(analyst, analyst.train)), dtype=torch.float32)
    centre, scale = analyst.train.targets.mean(), analyst.train.targets.std()

    def epochs(task: Task, rate: float, count: int) -> Iterator[Floats]:
        torch.manual_seed(0)
        layer = torch.nn.Linear(design.shape[1], analyst.targets.shape[1])
        optimiser = torch.optim.Adam(layer.parameters(), lr=rate)
        predictions = []
        for epoch in range(count):
            for instances in torch.randperm(len(task)).split(32):
                batch = task.take(instances.numpy())
                output = layer(design[batch.features.rows])
                overshot = batch.decide(2 * (centre + scale * output.detach().numpy()) - batch.targets)
                gradient = 2 * batch.sign * (batch.slope(overshot) - batch.slope(batch.optimum))[0]
                optimiser.zero_grad()
                output.backward(torch.tensor(gradient / len(batch), dtype=torch.float32))
                optimiser.step()
            predictions.append(centre + scale * layer(design).detach().numpy())
            yield np.mean(predictions[(epoch + 1) // 2 :], axis=0) if averaged else predictions[-1]

    count = max(20, 5_000 // len(analyst.train))
    for rate in (0.003, 0.02, 0.1):
        for epoch, first in enumerate(epochs(analyst.train, rate, count), start=1):
            again = partial(epochs, analyst.both, rate, epoch)
            yield Forecast(f"rate {rate}, {epoch} epochs", first, lambda again=again: [*again()][-1])


RIVALS = {
    "Practice": practice,
    "Mean": mean,
    "Recent quantile": recent_quantile,
    "Ridge": ridge,
    "LightGBM": boosted,
    "LightGBM quantile": boosted_quantile,
    "SPO+": spo_plus,
    "SPO+ averaged": partial(spo_plus, averaged=True),
}


def measure(analyst: Analyst, rival: str) -> dict[str, dict[str, Any]]:
    """The test regret and the chosen options, without and with a margin. Empty if the rival does not apply."""
    forecasts = list(RIVALS[rival](analyst))
    side = analyst.train.instances.unknowns[0].parameter.cautious
    margins = [(0.0, 0.0), *(MARGINS if side else ())]
    tried = []
    for forecast in forecasts:
        deviation = _deviation(analyst, forecast.first) if side else 0.0
        for size, share in margins:
            shifted = partial(_shifted, add=side * size * deviation, share=side * share)
            tried.append(
                (_regret(analyst.validation, shifted(forecast.first)), forecast, shifted, (size, share))
            )
    choices = {rival: tried[:: len(margins)]} | ({rival + WITH_MARGIN: tried} if side else {})
    measured = {}
    for name, among in choices.items() if forecasts else ():
        _, forecast, shifted, margin = min(among, key=lambda one: one[0])
        regret = _regret(analyst.test, shifted(forecast.final))
        measured[name] = {"regret": regret, "options": forecast.options, "margin": margin}
    return measured


def chronos_alone(prepared: PreparedStudy) -> float:
    """The test regret of Chronos-2's right quantile, or else its median. It sees no column but the target."""
    test = prepared.tasks()[2]
    predicted = chronos.at_levels(chronos.quantiles(test.features), critical_ratio(prepared) or 0.5)
    return float(test.regret(_column(predicted)).mean())


def _shifted(predicted: Floats, add: Floats | float, share: float) -> Floats:
    return (1 + share) * predicted + add


def _regret(task: Task, predicted: Floats) -> float:
    return float(task.regret(predicted[task.features.rows]).mean())


def _column(values: pd.Series | Floats) -> Floats:
    """A row with no past gets 0."""
    return np.nan_to_num(np.asarray(values, dtype=float))[:, None]


def _fitted_rows(analyst: Analyst, task: Task) -> Ints:
    """A history's first week has no past to learn from."""
    rows = task.features.rows
    return rows[analyst.days.day[rows] >= 7] if analyst.days else rows


def _deviation(analyst: Analyst, predicted: Floats) -> Floats:
    """Of the training errors, for each series or each output."""
    rows = _fitted_rows(analyst, analyst.train)
    errors = (analyst.targets - predicted)[rows]
    if not analyst.days:
        return errors.std(axis=0)
    by_series = pd.Series(errors[:, 0]).groupby(analyst.days.series[rows]).std()
    return _column(by_series.reindex(analyst.days.series).fillna(by_series.mean()))
