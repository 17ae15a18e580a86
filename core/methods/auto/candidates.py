"""What `auto` tries: the rules, predictors and losses that fit a problem."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.data.instances import Features
from core.data.task import Task
from core.methods.auto import log_linear, ratio_trees, smooth_trees
from core.methods.auto.folds import CrossFit
from core.methods.auto.item_means import ItemMeans, items_recur
from core.methods.auto.ratio_trees import RatioForest
from core.methods.auto.search import FEWEST_EPOCHS, PATIENCE, Search
from core.methods.dfl import Dfl
from core.methods.last import LastPolicy, cold_start_value
from core.methods.lasting import Lasting
from core.methods.loop import GradientMethod, Training
from core.methods.margin import unit_margin
from core.methods.pfy import Pfy
from core.methods.quantile import LEVELS, WINDOW, QuantilePolicy, SortedSeasons
from core.methods.sfge import Sfge
from core.methods.simple import MeanPolicy, simple_rules
from core.methods.spo_plus import SpoPlus
from core.predictors.descent import Schedule, squared_error
from core.predictors.linear import Linear
from core.predictors.mlp import Mlp
from core.predictors.network import Network
from core.predictors.policy import Model
from core.predictors.predictor import GradientPredictor
from core.predictors.ridge import PENALTIES, Ridge
from core.predictors.scaling import Scaling
from core.predictors.trees import Trees

TREES = Trees(leaves=8)
MOST_TREE_OUTPUTS = 4  # each output needs trees of its own, while a network shares its hidden layer
FEWEST_ROWS = 300  # with fewer, trees and networks only fit the noise
NETWORK_STEPS, NETWORK_ROWS = 3_000, 2_000_000  # the most that a network trains on, over all the folds
SAMPLES = 8
_LOSSES: dict[str, Callable[..., GradientMethod]] = {
    "spo+": SpoPlus,
    "pfy": partial(Pfy, samples=1),
    "dfl": Dfl,
    "sfge": partial(Sfge, loss="regret", samples=SAMPLES),
}
MARGINS = np.arange(-4, 15) / 4
# Where trees with random splits explain little of the targets' variance, more flexible models only fit the noise.
LEAST_EXPLAINED = 0.1  # as a share, for a network
LEAST_EVIDENCE = 200  # as that share times the rows, for plain trees, since many rows reveal a faint pattern
NOISY_PATIENCE = 3  # with less evidence, a gain in regret after this many epochs without one is luck


@dataclass(frozen=True)
class Candidate:
    """One way of predicting that `auto` tries, with the function that trains it on every fold."""

    name: str
    title: str
    train: Callable[[Search], CrossFit]
    needs: tuple[str, ...] = ()  # the candidates that it starts from
    is_worth_trying: Callable[[Search], bool] = lambda search: True  # given those that were trained before it


def candidates(whole: Task, losses: Sequence[str], *, rules: bool) -> Iterator[Candidate]:
    """Yield the candidates that suit this task: the quickest first, and each after the one that it starts from."""
    rows, outputs = whole.targets.shape
    is_cautious = whole.instances.has_safe_side

    def accurate(name: str, title: str, train: Callable[[Search], CrossFit]) -> Iterator[Candidate]:
        yield Candidate(name, f"an accurate forecast with {title}", train)
        if is_cautious:
            margin = partial(_with_margin, name)
            yield Candidate(f"{name} margin", f"{title} plus a safety margin", margin, (name,))

    def for_decision(predictor: GradientPredictor, loss: str, start: str, **options: float) -> Candidate:
        start = f"{start} margin" if is_cautious and start in ("linear", "mlp") else start
        method = _LOSSES[loss](predictor=predictor, **options)
        title = f"{predictor.title} trained for the decision ({loss.upper()})"
        return Candidate(f"{predictor.name} {loss}", title, partial(_trained, method, start), (start,))

    yield from accurate("linear", Linear.title, _ridge)
    if rules:
        yield Candidate("last", "the same as last time", _last)
        yield Candidate("quantile", "a safe level from recent history", _quantile)
    if not is_cautious:
        yield Candidate(
            "shrunk", f"{Linear.title}, shrunk as far as decides best", partial(_ridge, by_regret=True)
        )
        yield from _for_noisy_targets(whole, rules=rules)
    yield from (for_decision(Linear(), loss, "linear") for loss in losses[:1])
    for loss in losses[1:]:
        yield replace(for_decision(Linear(), loss, "linear"), is_worth_trying=partial(_can_afford, loss))
    if rows < FEWEST_ROWS:
        return
    if is_cautious and ratio_trees.has_ratios(whole):  # beside which plain trees add only time
        yield Candidate("ratio trees", "boosted trees for a safe multiple of the recent level", _ratio_trees)
    elif outputs <= MOST_TREE_OUTPUTS:
        trees = [
            *accurate("trees", Trees.title, partial(_regressed, TREES)),
            *(
                for_decision(TREES, loss, f"linear {loss}" if is_cautious else "linear")
                for loss in losses[:1]
            ),
        ]
        yield from (replace(one, is_worth_trying=_has_evidence) for one in trees)
    networks = [
        *accurate("mlp", Mlp.title, partial(_regressed, Mlp())),
        *(for_decision(Mlp(), loss, "mlp", learning_rate=0.005) for loss in losses[:1]),
    ]
    yield from (replace(one, is_worth_trying=_has_signal) for one in networks)


def for_log(whole: Task, later: Features | None, *, rules: bool) -> Iterator[Candidate]:
    """Yield the model of a log's step, which also learns from the `later` rows, and the forecasts of the mean."""

    def fit(search: Search) -> CrossFit:
        trains = (replace(train, later=later) for train in search.folds.trains)
        return search.folds.cross_fit([Lasting().fitted(train, search.rng) for train in trains])

    yield Candidate("lasting", "the effect on the next period, carried forward", fit)
    yield Candidate("linear", f"an accurate forecast with {Linear.title}", _ridge)
    yield from _for_noisy_targets(whole, rules=rules)


def _for_noisy_targets(whole: Task, *, rules: bool) -> Iterator[Candidate]:
    """Yield more forecasts of the mean, which is all that a problem with no safe side needs."""
    rows, outputs = whole.targets.shape
    if rules:
        yield Candidate("simple", "the best simple rule", _simple)
    if items_recur(whole):
        yield Candidate("item means", "each item's own mean", _item_means)
    if rows >= FEWEST_ROWS and log_linear.has_amounts(whole):
        yield Candidate("log-linear", "a forecast in which the inputs multiply", _log_linear)
    if rows >= FEWEST_ROWS and outputs <= MOST_TREE_OUTPUTS:
        yield Candidate("forest", "a random forest", _random_forest)
        yield Candidate("random trees", "boosted trees with random splits", _randomly_boosted)


def _explained(search: Search) -> float:
    """Return the share of the targets' variance that the trees with random splits explain, or 1 if there are none."""
    if "random trees" not in search.found:
        return 1.0
    targets, predictions = search.folds.whole.targets, search.found["random trees"].predictions
    return float(1 - np.mean((predictions - targets) ** 2) / (targets.var(axis=0).mean() or np.inf))


def _has_signal(search: Search) -> bool:
    return _explained(search) > LEAST_EXPLAINED


def _has_evidence(search: Search) -> bool:
    return _has_signal(search) or _explained(search) * len(search.folds.whole.targets) > LEAST_EVIDENCE


def _can_afford(loss: str, search: Search) -> bool:
    """Tell whether the search's work is enough for a few epochs with this loss."""
    return search.epochs_within_work(_solves(loss, search)) >= FEWEST_EPOCHS


def _solves(loss: str, search: Search) -> int:
    """Count how often an epoch solves each instance: in the folds that learn from it, and to judge."""
    return 1 + (len(search.folds.trains) - 1) * (SAMPLES if loss == "sfge" else 1)


def _last(search: Search) -> CrossFit:
    return search.folds.cross_fit([LastPolicy(cold_start_value(train)) for train in search.folds.trains])


def _simple(search: Search) -> CrossFit:
    whole, newest = search.folds.whole, search.folds.held_outs[-1].features
    rules = simple_rules(newest.source.timeline(newest.rows))
    policies = (MeanPolicy(every, count, cold_start_value(whole)) for every, count in rules)
    best = min(policies, key=lambda one: search.folds.regret(one.predict(whole.features)))
    return search.folds.cross_fit([best] * len(search.folds.trains))


def _item_means(search: Search) -> CrossFit:
    return search.folds.cross_fit([ItemMeans.of(train) for train in search.folds.trains])


def _log_linear(search: Search) -> CrossFit:
    deviance = partial(log_linear.deviance, targets=search.folds.whole.targets)
    paths = map(log_linear.regressions, search.folds.trains)
    return search.best_of(paths, deviance, len(log_linear.PENALTIES), patience=2)


def _random_forest(search: Search) -> CrossFit:
    return search.folds.cross_fit(
        [smooth_trees.random_forest(train, search.rng) for train in search.folds.trains]
    )


def _randomly_boosted(search: Search) -> CrossFit:
    paths = [smooth_trees.randomly_boosted(train, search.rng) for train in search.folds.trains]
    return search.best_of(paths, search.folds.squared_error, epochs=25, patience=2)


def _quantile(search: Search) -> CrossFit:
    folds, fallback = search.folds, cold_start_value(search.folds.whole)
    recent = SortedSeasons.of(folds.whole.features, WINDOW)
    steps = (
        CrossFit(
            [QuantilePolicy(level, WINDOW, fallback)] * len(folds.trains), recent.quantile(level, fallback)
        )
        for level in LEVELS
    )
    return search.best_step(steps, folds.regret, len(LEVELS), len(LEVELS))


def _ridge(search: Search, by_regret: bool = False) -> CrossFit:
    """Fit a ridge regression on each fold, all with the penalty of least cross-validated squared error.

    With `by_regret`, the penalty is that of least regret.
    """
    paths = [map(Ridge.of(train).fitted, PENALTIES) for train in search.folds.trains]
    score = search.folds.regret if by_regret else search.folds.squared_error
    return replace(search, deadline=None).best_of(paths, score, len(PENALTIES), len(PENALTIES))


def _regressed(predictor: GradientPredictor, search: Search) -> CrossFit:
    """Fit the predictor to squared error on each fold, and return the models of the best cross-validated epoch."""

    def path(train: Task) -> Iterator[Model]:
        start, gradient = (
            predictor.untrained(train, search.rng),
            squared_error(Scaling.for_model(train).scale),
        )
        return predictor.descend(start, train, gradient, Schedule(0.01), search.rng)

    epochs = _network_epochs(search, 100) if isinstance(predictor, Mlp) else TREES.rounds
    return search.best_of(map(path, search.folds.trains), search.folds.squared_error, epochs)


def _ratio_trees(search: Search) -> CrossFit:
    folds, quantile = search.folds, ratio_trees.critical_ratio(search.folds.whole)
    paths = [ratio_trees.boosted(train, quantile, search.rng) for train in folds.trains]
    # A growing forest remembers its sums for these very features, and so walks only its new trees.
    held_outs = [ratio_trees.with_scale_as_inputs(part.features) for part in folds.held_outs]
    steps = (
        CrossFit(forests, np.vstack(list(map(RatioForest.amounts, forests, held_outs))))
        for forests in zip(*paths, strict=True)
    )
    return search.best_step(steps, folds.regret, epochs=15, patience=3)


def _with_margin(forecast: str, search: Search) -> CrossFit:
    """Return each fold's model of the candidate named `forecast`, shifted by the safety margin of least regret."""
    folds, start = search.folds, search.found[forecast]
    shifts = list(map(unit_margin, start.policies, folds.trains))
    in_units = np.vstack(
        [
            np.broadcast_to(shift * part.features.transform.size, part.targets.shape)
            for shift, part in zip(shifts, folds.held_outs, strict=True)
        ]
    )

    def shifted(margin: float) -> CrossFit:
        pairs = zip(start.policies, shifts, strict=True)
        models = [replace(model, centre=model.centre + margin * shift) for model, shift in pairs]
        return CrossFit(models, start.predictions + margin * in_units)

    return search.best_step(map(shifted, MARGINS), folds.regret, len(MARGINS), patience=5)


def _trained(method: GradientMethod, start: str, search: Search) -> CrossFit:
    """Train each fold's model of the candidate named `start` further with `method`. Return those of the best epoch."""
    predictor, trains = method.predictor, search.folds.trains

    def path(model: Network, train: Task) -> Iterator[Model]:
        first: Model = model
        if isinstance(predictor, Trees):  # the centre holds the linear model's safety margin
            first = replace(predictor.on_top_of(model, train), centre=model.centre)
        return method.descent(Training(train, Scaling.of(train), first, search.rng, search.progress))

    epochs = search.affordable(40, _solves(method.name, search))
    epochs = _network_epochs(search, epochs) if isinstance(predictor, Mlp) else epochs
    patience = PATIENCE if _has_evidence(search) else NOISY_PATIENCE
    return search.best_of(
        map(path, search.found[start].policies, trains), search.folds.regret, epochs, patience
    )


def _network_epochs(search: Search, most: int) -> int:
    """Return how many epochs a neural network may take: up to `most`, within `NETWORK_STEPS` and `NETWORK_ROWS`.

    It is at least 1. With a deadline it is `most`, since the clock stops training.
    """
    steps = sum(-(-len(train) // Schedule.batch_size) for train in search.folds.trains)
    rows = sum(len(train.targets) for train in search.folds.trains)
    return most if search.deadline else max(1, min(most, NETWORK_STEPS // steps, NETWORK_ROWS // rows))
