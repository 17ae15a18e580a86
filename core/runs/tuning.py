"""Fair tuning: every method gets the same number of Optuna trials, judged by validation regret alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from core.data.task import DivergenceError, Task
from core.errors import InputError
from core.methods.method import Method
from core.options import Options, Range
from core.predictors.policy import Fit, Policy
from core.predictors.progress import AttemptProgress, Progress
from core.runs.score import decisions_of

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

INNER = "predictor."  # starts the name of one of the predictor's own options


@dataclass(frozen=True)
class Attempt:
    regret: float
    fit: Fit
    progress: AttemptProgress


def require_optuna() -> None:
    if find_spec("optuna") is None:
        raise InputError(
            "'tune' needs Optuna. Install it with: pip install 'dflboard[tune]', or set tune = 0.",
            code="unavailable",
        )


def tune(method: Method, trials: int, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
    """Fit a method `trials` times with options that Optuna picks, and return the fit of least validation regret.

    The first try has the method's own options, and wins a tie. A method with nothing to tune is fitted once.
    """
    require_optuna()
    import optuna

    given = _searched(method)
    if not given:
        return method.fit(train, validation, seed, progress)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {name: _distribution(value, bounds) for name, (value, bounds) in given.items()}
    search = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, max(3, trials // 3)))
    )
    search.enqueue_trial({name: value for name, (value, _) in given.items()})
    best, epochs = None, 0
    for number in range(trials):
        trial = search.ask(space)
        report = AttemptProgress(progress, "tuning", number, trials)
        try:
            attempt = _attempt(method, trial.params, train, validation, seed, report)
        except DivergenceError:
            search.tell(trial, np.inf)
            continue
        search.tell(trial, attempt.regret)
        epochs += attempt.fit.epochs
        if best is None or attempt.regret < best.regret:
            best = attempt
    if best is None:
        raise DivergenceError
    best.progress.report_curve()
    return replace(best.fit, epochs=epochs)


def _searched(method: Method) -> dict[str, tuple[float, Range]]:
    """Return the options to tune, as {name: (present value, range)}. The predictor's own start with "predictor."."""
    found = {name: (getattr(method, name), bounds) for name, bounds in method.marked(Range).items()}
    if not getattr(method, "uses_learning_rate", True):
        del found["learning_rate"]
    if isinstance(predictor := getattr(method, "predictor", None), Options):
        found |= {
            INNER + name: (getattr(predictor, name), mark) for name, mark in predictor.marked(Range).items()
        }
    return {name: entry for name, entry in found.items() if entry[0] is not None}


def _distribution(value: float, bounds: Range) -> "BaseDistribution":
    """The declared range, widened to hold the present value."""
    from optuna.distributions import FloatDistribution, IntDistribution

    low, high = min(bounds.low, value), max(bounds.high, value)
    if isinstance(value, int):
        return IntDistribution(int(low), int(high), log=bounds.log and low > 0)
    return FloatDistribution(low, high, log=bounds.log and low > 0)


def _attempt(
    method: Method,
    values: Mapping[str, float],
    train: Task,
    validation: Task,
    seed: int,
    progress: AttemptProgress,
) -> Attempt:
    options: dict[str, Any] = {name: value for name, value in values.items() if not name.startswith(INNER)}
    if inner := {name.removeprefix(INNER): value for name, value in values.items() if name not in options}:
        options["predictor"] = method.model_dump(mode="json", include={"predictor"})["predictor"] | inner
    fit = method.model_validate(dict(method) | options).fit(train, validation, seed, progress)
    regret = _regret(fit.policy, method.counts, validation)
    return Attempt(regret, replace(fit, chosen=options | dict(fit.chosen)), progress)


def _regret(policy: Policy, counts: tuple[int, ...], task: Task) -> float:
    """Return the mean regret. A policy of scenarios is judged at its largest count, where luck matters least."""
    decisions = decisions_of(task.problem, policy, task.instances, max(counts, default=None))
    task.tally.solves += len(task)
    return float(task.shortfall(task.problem.outcome(decisions, task.truth).objective).mean())
