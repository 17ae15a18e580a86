"""Several offers: the true gain of a list for 10,000 new patients, after a simulated trial of 12,000.

The best list, and the best of each single offer, know every true effect.
"""

from typing import Any

import numpy as np
import pandas as pd

from core.decisions.preparing import prepare_request
from core.decisions.request import DecisionRequest
from core.examples import offers as clinic
from core.examples.example import as_files
from core.problems.batch import Parameters
from core.problems.problem import Problem
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files


def gain(seed: int) -> dict[str, Any]:
    """Each method's true gain as a share of the best possible, and which one validation chose."""
    new = clinic.patients(10_000, seed=50 + seed)
    files = Files(contents=as_files({"trial.csv": clinic.trial(12_000, seed), "new.csv": new}))
    prepared = prepare(parse_study({**clinic.EXAMPLE.study, "seeds": 1}), files)
    gains, regrets = {}, {}
    for key in prepared.study.runs():
        output = execute(prepared, key)
        new_rows = prepare_request(
            prepared.study, files, output.policy, DecisionRequest(files=files, file="new.csv")
        )
        problem, truth = new_rows.problem, new_rows.predicted.changed(benefits=clinic.true_effects(new))
        gains[key.label] = problem.outcome(new_rows.decide(), truth).objective[0]
        regrets[key.label] = output.results[0].metrics["validation_regret"] or 0.0
    for offer, most in zip(clinic.OFFERS, np.diag([np.inf] * len(clinic.OFFERS)), strict=True):
        gains[f"only {offer}"] = _best(problem, truth.changed(most=most[None]))
    chosen, best = min(regrets, key=regrets.__getitem__), _best(problem, truth)
    shares = {label: f"{value / best:.1%}" for label, value in gains.items()}
    return {"trial": seed, "chosen": chosen, "its gain": shares[chosen], **shares}


def _best(problem: Problem, truth: Parameters) -> float:
    return float(problem.outcome(problem.solve(truth), truth).objective[0])


if __name__ == "__main__":
    print(pd.DataFrame(map(gain, (1, 2, 3))).to_string(index=False))
