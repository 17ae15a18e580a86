"""Every method at its defaults on the field's usual problems: test regret beside `pfl`'s, and the time to train."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks import cases
from benchmarks.measure import table, timed
from core.arrays import Floats
from core.examples import pyepo
from core.methods.registry import METHODS
from core.runs.prepare import PreparedStudy

TOURS = 600  # instances, fewer than in the example, since each takes far longer to solve than the others'
LEFT_OUT = (
    "auto",
    "saa",
)  # benchmarks.decisions measures these: the one runs other methods, the other is slow to decide
VERSIONS = {
    "ltr": [{"kind": "pairwise"}, {"kind": "pointwise"}],
    "spo+": [{"neighbours": 10}],
    "nid": [{"loss": "distance"}],
}
ALPHAS = (0.3, 0.5, 0.7, 0.9)


def measured(prepared: PreparedStudy, name: str, options: dict[str, Any]) -> tuple[Floats, float, float]:
    """Each test instance's regret, the share of infeasible decisions, and the CPU seconds of the fit."""
    method = METHODS[name](**options).resolved(prepared.study.situation)
    method.warm_up()
    train, validation, test = prepared.tasks()
    seconds, fit = timed(method.fit, train, validation, 0, lambda step: None)
    outcome = test.problem.outcome(test.decide(fit.policy.predict(test.features)), test.truth)
    return test.shortfall(outcome.objective), float(outcome.corrected.mean()), seconds


def against(regrets: Floats, baseline: Floats) -> str:
    """The mean regret over the baseline's, and two standard errors of their paired difference in that unit."""
    differences = (regrets - baseline) / baseline.mean()
    return f"{1 + differences.mean():.2f} ± {2 * differences.std(ddof=1) / np.sqrt(len(differences)):.2f}"


def method_rows(problems: list[PreparedStudy], baselines: list[Floats]) -> Iterator[list[str]]:
    for name, kind in METHODS.items():
        if kind.approach == "practice" or name in LEFT_OUT:
            continue
        for options in ({}, *VERSIONS.get(name, ())):
            row = [", ".join([f"`{name}`", *(f"{key} {value}" for key, value in options.items())])]
            for prepared, baseline in zip(problems, baselines, strict=True):
                if kind.objection(prepared.study.situation):
                    row += ["", ""]
                else:
                    regrets, _, seconds = measured(prepared, name, options)
                    row += [against(regrets, baseline), f"{seconds:.1f}"]
            if any(row[1:]):
                yield row


def alpha_rows(case: cases.Case) -> Iterator[list[str]]:
    prepared = case.prepared()
    baseline, infeasible, _ = measured(prepared, "pfl", {})
    yield [case.name, "`pfl`", f"{infeasible:.0%}", "1"]
    for alpha in ALPHAS:
        regrets, infeasible, _ = measured(prepared, "odece", {"alpha": alpha})
        yield [case.name, f"`odece`, alpha {alpha}", f"{infeasible:.0%}", against(regrets, baseline)]


def main() -> None:
    tour = replace(cases.tour(), files=pyepo.tour(TOURS))
    each = [cases.grid(), cases.knapsack(), cases.unknown_weights(), tour]
    problems = [case.prepared() for case in each]
    baselines = [measured(prepared, "pfl", {})[0] for prepared in problems]
    table(
        "The problems",
        ["Problem", "Training, validation and test instances", "Test regret of pfl"],
        (
            [case.name, " / ".join(f"{len(part):,}" for part in prepared.tasks()), f"{regrets.mean():.3g}"]
            for case, prepared, regrets in zip(each, problems, baselines, strict=True)
        ),
    )
    table(
        "Test regret over that of pfl, and CPU seconds to train",
        ["Method", *(heading for case in each for heading in (case.name, "Seconds"))],
        method_rows(problems, baselines),
    )
    table(
        "What odece's alpha does",
        ["Problem", "Method", "Infeasible", "Regret over that of pfl"],
        (row for case in (cases.unknown_weights(), cases.set_cover()) for row in alpha_rows(case)),
    )


if __name__ == "__main__":
    main()
