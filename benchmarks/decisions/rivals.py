"""What a good analyst would write instead of using dflboard.

Each rival offers a few forecasts. The one of least validation regret is fitted again on the training and validation
parts together, and scored on the test part. Where there is a safe side, each forecast is also tried with a margin.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.decisions.splits import Split
from benchmarks.decisions.tables import Days, Table, tables
from benchmarks.peer import Peer
from core.arrays import Floats, Ints
from core.data.parts import Part
from core.data.targets.arms import read_arms
from core.data.targets.trial import Trial
from core.data.task import Task
from core.problems.template import predicted_alternatives
from core.runs.prepare import PreparedStudy

WINDOWS = ((7, 1), (14, 1), (28, 1), (91, 1), (4, 7), (8, 7), (13, 7))  # (values, days between them)
PENALTIES = (0.1, 10, 100, 1_000, 10_000, 100_000)
TREES = ((4, 20), (15, 20), (31, 100))  # (leaves, least rows in a leaf)
BOOSTING = {"learning_rate": 0.05, "max_bin": 63, "num_threads": 1, "force_col_wise": True, "verbose": -1}
# (deviations of the error, share of the forecast)
MARGINS = [(size / 5, 0.0) for size in (*range(-4, 13), 15, 20)]
MARGINS += [(0.0, size / 10) for size in (1, 2, 3, 4, 5, 7, 10, 13, 16, 20, 30)]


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
    def __init__(self, split: Split, rule: str | None, econml: Callable[[], Peer]) -> None:
        prepared, self.test, self.econml = split.prepared, split.test, econml
        (fold,) = prepared.folds
        parts = fold.train, fold.validation, Part.joined([fold.train, fold.validation])
        self.train, self.validation, self.both = prepared.stage({}, fold).tasks(*parts)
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


def spo_plus(analyst: Analyst) -> Iterator[Forecast]:
    """PyEPO's recipe: a linear layer from random weights, Adam, batches of 32, and the best epoch.

    The mean of the later half of the epochs is offered too, since a refit cannot tell a bad last epoch.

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

    def epochs(task: Task, rate: float, count: int) -> list[Floats]:
        torch.manual_seed(0)
        layer = torch.nn.Linear(design.shape[1], analyst.targets.shape[1])
        optimiser = torch.optim.Adam(layer.parameters(), lr=rate)
        predictions = []
        for _ in range(count):
            for instances in torch.randperm(len(task)).split(32):
                batch = task.take(instances.numpy())
                output = layer(design[batch.features.rows])
                overshot = batch.decide(2 * (centre + scale * output.detach().numpy()) - batch.targets)
                gradient = 2 * batch.sign * (batch.slope(overshot) - batch.slope(batch.optimum))[0]
                optimiser.zero_grad()
                output.backward(torch.tensor(gradient / len(batch), dtype=torch.float32))
                optimiser.step()
            predictions.append(centre + scale * layer(design).detach().numpy())
        return predictions

    def mean_from(first: int, task: Task, rate: float, count: int) -> Floats:
        return np.mean(epochs(task, rate, count)[first:], axis=0)

    for rate in (0.003, 0.02, 0.1):
        path = epochs(analyst.train, rate, max(20, min(100, 5_000 // len(analyst.train))))
        for count in range(1, len(path) + 1):
            for first in sorted({count - 1, count // 2}):
                again = partial(mean_from, first, analyst.both, rate, count)
                options = f"rate {rate}, epochs {first + 1} to {count}"
                yield Forecast(options, np.mean(path[first:count], axis=0), again)


def poisson(analyst: Analyst) -> Iterator[Forecast]:
    """Poisson regression, for a table with one target that is never below 0."""
    from sklearn.linear_model import PoissonRegressor

    if analyst.days or analyst.targets.shape[1] > 1 or analyst.train.targets.min() < 0:
        return
    design = analyst.tables[0].design(analyst.train.features.rows)

    def fitted(penalty: float, task: Task) -> Floats:
        model = PoissonRegressor(alpha=penalty / len(task.targets), solver="newton-cholesky")
        model.fit(design[task.features.rows], task.targets[:, 0] / task.targets.mean())
        return _column(task.targets.mean() * model.predict(design))

    for penalty in PENALTIES[:-1]:
        yield Forecast(
            f"penalty {penalty}", fitted(penalty, analyst.train), partial(fitted, penalty, analyst.both)
        )


def item_mean(analyst: Analyst) -> Iterator[Forecast]:
    """Each item's mean in the rows that are fitted, where items recur in a table that is no history."""
    layout = analyst.prepared.dataset.layout

    def fitted(task: Task) -> Floats:
        means = pd.DataFrame(task.targets).groupby(layout.item_codes[task.features.rows]).mean()
        return means.reindex(layout.item_codes).fillna(means.mean()).to_numpy()

    if not analyst.days and layout.items and not layout.items_in_columns:
        yield Forecast("mean so far", fitted(analyst.train), partial(fitted, analyst.both))


def econml(job: str, settings: list[dict[str, Any]], analyst: Analyst) -> Iterator[Forecast]:
    """A forest of `benchmarks/econml_side.py`. It learns from a trial's arms and outcomes, not its scores."""
    study, rows = analyst.prepared.study, analyst.prepared.dataset.layout.rows
    trial = analyst.prepared.dataset.targets[0][1]
    if not isinstance(trial, Trial):
        return
    arrays = {
        "inputs": analyst.tables[0].design(analyst.train.features.rows),
        "arms": read_arms(rows, trial.treatment, trial.control, predicted_alternatives(study.problem))[0],
        "outcomes": rows.numbers(trial.outcome),
    }

    def fitted(options: dict[str, Any], task: Task) -> Floats:
        return np.array(analyst.econml()(job, arrays | {"fitted": task.features.rows}, **options)["effects"])

    for options in settings:
        yield Forecast(str(options), fitted(options, analyst.train), partial(fitted, options, analyst.both))


CAUSAL_FORESTS = [{"leaf_share": share} for share in (0.0, 0.01, 0.04)]
POLICY_FORESTS = [
    {"depth": depth, "priced": priced} for depth, priced in ((2, True), (5, True), (None, False))
]
RIVALS = {
    "Practice": practice,
    "Mean": mean,
    "Item's mean": item_mean,
    "Recent quantile": recent_quantile,
    "Ridge": ridge,
    "Poisson": poisson,
    "LightGBM": boosted,
    "LightGBM quantile": boosted_quantile,
    "SPO+": spo_plus,
    "Causal forest": partial(econml, "causal_forest", CAUSAL_FORESTS),
    "Policy forest": partial(econml, "policy_forest", POLICY_FORESTS),
}


def measure(analyst: Analyst, rival: str) -> dict[str, Any]:
    """A rival's chosen options, its mean regret on validation and each test instance's. Empty if it does not apply."""
    side = analyst.train.instances.unknowns[0].parameter.cautious
    tried = []
    for forecast in RIVALS[rival](analyst):
        deviation = _deviation(analyst, forecast.first) if side else 0.0
        for size, share in [(0.0, 0.0), *(MARGINS if side else ())]:
            shifted = partial(_shifted, add=side * size * deviation, share=side * share)
            regret = _regrets(analyst.validation, shifted(forecast.first)).mean()
            tried.append((regret, forecast, shifted, f"{forecast.options}, margin {size, share}"))
    if not tried:
        return {}
    regret, forecast, shifted, options = min(tried, key=lambda one: one[0])
    test = _regrets(analyst.test, shifted(forecast.final))
    return {"options": options, "validation": regret, "test": test.tolist()}


def _shifted(predicted: Floats, add: Floats | float, share: float) -> Floats:
    return (1 + share) * predicted + add


def _regrets(task: Task, predicted: Floats) -> Floats:
    return task.regret(predicted[task.features.rows])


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
