"""One long outreach list with two binding quotas, beside HiGHS's default solve of its linear relaxation.

    python -m benchmarks.outreach [--people 100000] [--repeats 3]

The people are simulated. Times are CPU seconds on one thread, and HiGHS's leaves out loading its model.
"""

import argparse
import time

import highspy
import numpy as np

from core.problems.batch import Parameters
from core.problems.outreach import Outreach
from core.problems.template import Setup

QUOTAS = {"rural": 0.4, "remote": 0.3}
POPULATION = {"rural": 0.25, "remote": 0.2, "urban": 0.55}


def simulate(people: int, tied: bool, seed: int) -> Parameters:
    rng = np.random.default_rng(seed)
    benefits = rng.normal(1, 1, people)
    per_item = {
        "benefits": benefits.round() if tied else benefits,
        "costs": rng.uniform(0.5, 1.5, people),
        "groups": rng.choice(len(POPULATION), people, p=list(POPULATION.values())),
    }
    return Parameters(
        np.array([0, people]), per_item, {"budget": np.array([0.2 * people])}, tuple(POPULATION)
    )


def rules(crowd: Parameters) -> tuple[np.ndarray, np.ndarray]:
    """The budget and the quotas as rows @ list <= sides."""
    quotas = [share - (crowd["groups"] == crowd.labels.index(name)) for name, share in QUOTAS.items()]
    return np.array([crowd["costs"], *quotas]), np.array([crowd["budget"][0], *[0.0] * len(QUOTAS)])


def relaxation(crowd: Parameters) -> tuple[float, float]:
    """The bound, and the seconds that it took."""
    people, highs = int(crowd.offsets[1]), highspy.Highs()
    everyone = np.arange(people, dtype=np.int32)
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.addVars(people, np.zeros(people), np.ones(people))
    highs.changeColsCost(people, everyone, -crowd["benefits"])
    for row, side in zip(*rules(crowd), strict=True):
        highs.addRow(-np.inf, side, people, everyone, row)
    began = time.process_time()
    highs.run()
    seconds = time.process_time() - began
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal or not all(highs.getSolution().row_dual):
        raise SystemExit("HiGHS found no optimum at which the budget and both quotas bind.")
    return -highs.getInfo().objective_function_value, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    problem = Outreach.model_validate({"budget": 1, "groups": "area", "quotas": QUOTAS}).build(Setup())
    problem.solve(simulate(500, tied=False, seed=0))  # loads or compiles the kernels
    print("benefits  seed  listed  seconds  HiGHS LP  times as fast  below the bound  stated gap")
    for tied in (False, True):
        for seed in range(arguments.repeats):
            crowd = simulate(arguments.people, tied, seed)
            began = time.process_time()
            decisions = problem.solve(crowd)
            seconds = time.process_time() - began
            rows, sides = rules(crowd)
            if (rows @ decisions.values > sides * (1 + 1e-9) + 1e-6).any():
                raise SystemExit("The list breaks the budget or a quota.")
            bound, reference = relaxation(crowd)
            print(
                f"{'tied' if tied else 'real':8}  {seed:4}  {decisions.values.sum():6.0f}  {seconds:7.2f}  "
                f"{reference:8.2f}  {reference / seconds:13.1f}  "
                f"{1 - decisions.values @ crowd['benefits'] / bound:15.1e}  {decisions.gap[0]:10.1e}"
            )


if __name__ == "__main__":
    main()
