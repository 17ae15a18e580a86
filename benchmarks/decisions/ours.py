"""Running dflboard's own methods, as a study would."""

from collections.abc import Mapping
from typing import Any

from benchmarks.decisions.splits import Split
from benchmarks.measure import timed
from core.methods.registry import METHODS
from core.runs.score import decisions_of


def run(split: Split, name: str, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Each test instance's regret, and the CPU time of the fit."""
    method, test = METHODS[name](**options or {}).resolved(split.prepared.study.situation), split.test
    method.warm_up()
    seconds, fit = timed(method.fit, *split.prepared.tasks()[:2], 0, lambda step: None)
    decisions = decisions_of(test.problem, fit.policy, test.instances, max(method.counts, default=None))
    return {
        "test": test.shortfall(test.problem.outcome(decisions, test.truth).objective).tolist(),
        "seconds": seconds,
    }
