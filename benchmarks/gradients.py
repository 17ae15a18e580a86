"""Each objective-only method's gradient beside PyEPO's, on the same batch. It fails where they differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks import cases
from benchmarks.measure import table
from benchmarks.peer import Peer, pyepo
from core.arrays import Floats
from core.data.task import Task
from core.methods.loop import Training
from core.methods.registry import METHODS
from core.predictors.least_squares import least_squares
from core.predictors.scaling import Scaling

INSTANCES, SAMPLES = 8, 1_000
ROUNDING = 1e-4  # PyEPO computes in single precision
CHANCE = 6  # standard errors: no entry of equal means lies this far apart


@dataclass(frozen=True)
class Pair:
    """One loss, as each side names it."""

    ours: str
    our_options: dict[str, Any] = field(default_factory=dict)
    theirs: str = ""
    their_options: dict[str, Any] = field(default_factory=dict)


PAIRS = (
    Pair("spo+"),
    Pair("pfy", {"samples": SAMPLES, "noise": 0.5}, "pfy", {"n_samples": SAMPLES, "sigma": 0.5}),
    Pair("dbb", {"shift": 2}, "dbb", {"lambd": 2}),
    Pair(
        "imle",
        {"samples": SAMPLES, "noise": 0.5, "shift": 1},
        "imle",
        {"n_samples": SAMPLES, "sigma": 0.5, "lambd": 1},
    ),
    Pair("nce", {"against": "all"}),
    Pair("nce", {"against": "best"}, "map"),
    Pair("ltr", {"temperature": 1}),
    Pair("pg", {"shift": 0.3, "difference": "backward"}, "pg", {"sigma": 0.3}),
    Pair("pg", {"shift": 0.3, "difference": "central"}, "pg", {"sigma": 0.3, "two_sides": True}),
    Pair("ltr", {"kind": "pairwise", "margin": 0}, "pairwise"),
    Pair("ltr", {"kind": "pointwise"}, "pointwise"),
    Pair("dpo", {"samples": SAMPLES, "noise": 0.5}, "dpo", {"n_samples": SAMPLES, "sigma": 0.5}),
    Pair("nid", {"loss": "regret"}),
    Pair("nid", {"loss": "distance"}, "nid distance"),
    Pair(
        "aimle", {"samples": SAMPLES, "noise": 0.5, "shift": 1}, "aimle", {"n_samples": SAMPLES, "sigma": 0.5}
    ),
    Pair("cave", {"inward": 0}, "cave", {"max_iter": 200}),
    Pair("spo+", {"neighbours": 3}, "spo+", {"k": 3}),
)


def batch_of(train: Task) -> tuple[Task, Floats]:
    """A few instances and least squares' predictions, with targets of deviation 1 so that options mean the same."""
    some = train.take(np.arange(INSTANCES))
    # Whole-numbered values tie, and two solvers need not break a tie alike.
    targets = some.targets * np.random.default_rng(0).uniform(0.99, 1.01, some.targets.shape)
    predictions = least_squares(train.features, train.targets, Scaling.of(train)).predict(some.features)
    return Task(train.problem, some.instances, targets / targets.std()), predictions / targets.std()


def our_gradient(pair: Pair, task: Task, predictions: Floats, seed: int) -> Floats:
    scaling = Scaling.of(task)
    start = least_squares(task.features, task.targets, scaling)
    method = METHODS[pair.ours](**pair.our_options)
    task = method.with_blended_targets(task)
    gradient = method.gradient(Training(task, scaling, start, np.random.default_rng(seed), lambda step: None))
    return gradient(task.take(np.arange(len(task))), predictions)


def rows(case: cases.Case, peer: Peer, different: list[str]) -> Iterator[list[str]]:
    prepared = case.prepared()
    task, predictions = batch_of(prepared.tasks()[0])
    arrays = cases.peer_arrays(prepared) | {"predicted": predictions, "true": task.targets}
    arrays["inputs"] = task.features.numbers
    for pair in PAIRS:
        answer = peer("gradient", arrays, method=pair.theirs or pair.ours, options=pair.their_options)
        ours = our_gradient(pair, task, predictions, 0)
        allowed = min(ROUNDING, np.abs(ours).max() / 100)
        if "samples" in pair.our_options:
            again = [our_gradient(pair, task, predictions, seed) for seed in range(10)]
            allowed = CHANCE * np.sqrt(2) * np.sqrt(np.var(again, axis=0, ddof=1) + 1 / SAMPLES**2)
        gaps = np.abs(ours - answer["gradient"])
        name = " ".join(
            [pair.ours, *(value for value in pair.our_options.values() if isinstance(value, str))]
        )
        name += " with neighbours" * ("neighbours" in pair.our_options)
        same = bool((gaps <= allowed).all() and ours.any())
        if not same:
            different.append(f"{name} on {case.name}")
        outcome = "DIFFERENT" if not same else "same mean" if "samples" in pair.our_options else "same"
        yield [case.name, name, f"{np.abs(ours).max():.2g}", f"{gaps.max():.1e}", outcome]


def main() -> None:
    different: list[str] = []
    with pyepo("gurobi") as peer:
        table(
            f"Gradients on {INSTANCES} instances, beside PyEPO's ({SAMPLES:,} samples for the random ones)",
            ["Problem", "Method", "Largest entry", "Largest difference", "Outcome"],
            (row for case in (cases.knapsack(), cases.grid()) for row in rows(case, peer, different)),
        )
    if different:
        raise SystemExit(f"These gradients differ from PyEPO's: {', '.join(different)}.")


if __name__ == "__main__":
    main()
