"""Running dflboard's own methods, as a study would."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from benchmarks.measure import timed
from core.methods.registry import METHODS
from core.runs.prepare import PreparedStudy
from core.runs.score import decisions_of


def regret_and_seconds(
    prepared: PreparedStudy, name: str, seeds: int = 1, options: Mapping[str, Any] | None = None
) -> tuple[float, float]:
    """The test regret and the CPU time of a fit, as means over the seeds. NaN if there is no such method or option."""
    options = options or {}
    if name not in METHODS or not options.keys() <= METHODS[name].model_fields.keys():
        return np.nan, np.nan
    method = METHODS[name](**options).resolved(prepared.study.situation)
    method.warm_up()
    measured = []
    for seed in range(seeds):
        train, validation, test = prepared.tasks()
        seconds, fit = timed(method.fit, train, validation, seed, lambda step: None)
        decisions = decisions_of(test.problem, fit.policy, test.instances, max(method.counts, default=None))
        measured.append(
            (test.shortfall(test.problem.outcome(decisions, test.truth).objective).mean(), seconds)
        )
    regret, seconds = np.mean(measured, axis=0)
    return float(regret), float(seconds)
