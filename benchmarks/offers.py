"""Several offers: how good the list is, and how fast a long one is made. The patients are simulated.

    python -m benchmarks.offers [--trials 3] [--people 100000]

gain   A trial of 12,000 is run through the example's study. The method of least validation regret makes a list for
       10,000 new patients, whose true gain is known. The best list and each single offer's know every true effect.
speed  One long list, beside HiGHS's interior-point solve of its linear relaxation. Times are CPU seconds.
"""

import argparse
import time
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog

from core.arrays import Floats
from core.decisions.preparing import prepare_request
from core.decisions.request import DecisionRequest
from core.examples import offers as clinic
from core.examples.example import as_files
from core.problems.batch import Parameters
from core.problems.offers import Offers
from core.problems.problem import Problem
from core.problems.template import Setup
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


def speed(people: int, rules: dict[str, Any], tied: bool) -> dict[str, Any]:
    known = clinic.patients(people, seed=0)
    benefits = clinic.true_effects(known) + np.random.default_rng(0).normal(0, 0.02, (people, 3))
    costs = np.column_stack([np.full(people, 0.2), np.full(people, 3.0), known["visit_cost"]])
    template = Offers.model_validate(
        {"costs": dict.fromkeys(clinic.OFFERS, "cost"), "budget": 1, "groups": "area", **rules}
    )
    crowd = Parameters(
        np.array([0, people]),
        {
            "benefits": benefits.round(1) if tied else benefits,
            "costs": costs,
            "groups": (known["area"] == "town").to_numpy(np.int64),
        },
        {"budget": np.array([2.0 * people]), "most": np.array([template.bound_to("most")], dtype=float)},
        ("rural", "town"),
    )
    problem = template.build(Setup())
    problem.solve(crowd)  # loads or compiles the kernels
    began = time.process_time()
    decisions = problem.solve(crowd)
    seconds, (rows, sides) = time.process_time() - began, _rules(crowd, template)
    gets = problem.slope(decisions).ravel()
    if (rows @ gets > sides * (1 + 1e-9) + 1e-6).any():
        raise SystemExit("The list breaks a rule.")
    began = time.process_time()
    bound = -linprog(-crowd["benefits"].ravel(), rows, sides, method="highs-ipm").fun
    reference = time.process_time() - began
    return {
        "benefits": "tied" if tied else "real",
        "rules": ", ".join(["budget", *rules]),
        "seconds": f"{seconds:.2f}",
        "HiGHS LP": f"{reference:.2f}",
        "times as fast": f"{reference / seconds:.1f}",
        "below the bound": f"{1 - gets @ crowd['benefits'].ravel() / bound:.1e}",
        "stated gap": f"{decisions.gap[0]:.1e}",
    }


def _rules(crowd: Parameters, template: Offers) -> tuple[Any, Floats]:
    """All the rules as rows @ gets <= sides, where `gets` has a 1 or 0 for each person and offer."""
    people, offers = crowd["costs"].shape
    shared = [(crowd["costs"].ravel(), crowd["budget"][0])]
    for group, share in template.quotas.items():
        shared.append((np.repeat(share - (crowd["groups"] == crowd.labels.index(group)), offers), 0))
    for offer, most in template.most.items():
        shared.append((np.tile(np.array(clinic.OFFERS) == offer, people), most))
    rows, sides = zip(*shared, strict=True)
    one_each = sparse.kron(sparse.eye(people), np.ones((1, offers)))
    return sparse.vstack([one_each, np.array(rows)], format="csr"), np.append(np.ones(people), sides)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--people", type=int, default=100_000)
    arguments = parser.parse_args()
    print(pd.DataFrame(map(gain, range(1, 1 + arguments.trials))).to_string(index=False), flush=True)
    people = arguments.people
    binding = {"quotas": {"rural": 0.45}, "most": {"visit": people // 50}}
    rows = [speed(people, {}, tied=False), speed(people, binding, tied=True)]
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
