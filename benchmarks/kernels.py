"""What PyEPO lacks, beside the same work with a kept highspy model doing every solve."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks import cases, own_models
from benchmarks.kept_highs import KeptHighs
from benchmarks.measure import duration, ratio, table, timed
from core.arrays import Floats
from core.data.task import Task
from core.methods.method import Method
from core.predictors.progress import Step
from core.problems.batch import Decisions, Parameters

INSTANCES, TRAINED_ON, ROUNDS = 64, 16, 3
COLUMNS = ["Kept HiGHS", "dflboard", "Faster by"]


def compared(seconds: Sequence[Sequence[float]], per: int = 1) -> list[str]:
    """From (rounds, sides), whose first round only warms both sides up."""
    slow, fast = np.transpose(seconds[1:]) / per
    return [duration(slow), duration(fast), ratio(slow, fast)]


def require_equal(theirs: Floats, ours: Floats, case: cases.Case) -> None:
    if not np.allclose(theirs, ours, rtol=1e-4, atol=1e-4 * np.abs(ours).max()):
        raise SystemExit(f"On {case.name}, HiGHS and dflboard find different optima.")


def solves(case: cases.Case, count: int = INSTANCES) -> list[str]:
    task = case.prepared().tasks()[0]
    problem, seconds = task.problem, []
    kept: dict[Hashable, KeptHighs] = {}

    def solve_kept(batch: Parameters) -> Decisions:
        return Decisions.joined([kept[problem.structure(one)].solve_scenarios(one) for one in _each(batch)])

    for batch in cases.fresh_batches(task, count, 1 + ROUNDS):
        for one in _each(batch):  # building a model is not timed
            if (structure := problem.structure(one)) not in kept:
                kept[structure] = KeptHighs(problem, one)
        taken, decisions = zip(timed(solve_kept, batch), timed(problem.solve, batch), strict=True)
        require_equal(*(problem.outcome(side, batch).objective for side in decisions), case)
        seconds.append(taken)
    return [case.name, *compared(seconds, per=count)]


def _each(batch: Parameters) -> Iterator[Parameters]:
    return (batch.take([one]) for one in range(len(batch)))


def regret_after_training(method: Method, task: Task, seed: int) -> float:
    steps: list[Step] = []
    method.fit(task, task, seed, steps.append)
    return steps[-1].validation


def training(case: cases.Case, work: str, **options: object) -> list[str]:
    """Ties between optima can break differently, so the two sides' regrets need not be equal."""
    prepared = case.prepared({"epochs": 1, **options})
    method = prepared.study.methods[0]
    theirs, ours = (replace(prepared.tasks()[0].take(np.arange(TRAINED_ON)), origin=None) for _ in range(2))
    theirs.problem.solve = KeptHighs(theirs.problem, theirs.truth.take([0])).solve
    measured = np.array(
        [
            [timed(regret_after_training, method, task, seed) for task in (theirs, ours)]
            for seed in range(1 + ROUNDS)
        ]
    )
    regrets = " and ".join(f"{regret:.4g}" for regret in measured[:, :, 1].mean(axis=0))
    return [case.name, work, *compared(measured[:, :, 0]), regrets]


def saa(case: cases.Case, count: int, instances: int = 8) -> list[str]:
    problem, batches = cases.scenarios(case, count, instances)
    kept, seconds = KeptHighs(problem, batches[0]), []
    for batch in batches:
        taken, decisions = zip(*(timed(side.solve_scenarios, batch) for side in (kept, problem)), strict=True)
        require_equal(
            *(problem.outcome(side.take([0] * count), batch).objective.mean() for side in decisions), case
        )
        seconds.append(taken)
    return [case.name, str(count), *compared(seconds)]


def every_solve() -> Iterator[list[str]]:
    yield solves(cases.example("cubic", "top-k, 1 of 50"))
    yield solves(cases.example("portfolio", "portfolio, 20 stocks"))
    for make in (cases.set_cover, cases.advertising, cases.newsvendor, cases.assignment, cases.custom):
        yield solves(make())


def every_own_model() -> Iterator[list[str]]:
    for kind, sizes in own_models.KINDS.items():
        for size in sizes:
            case = kind(size, np.random.default_rng(1))
            yield solves(case, INSTANCES if "LP" in case.name else 4)


def every_training() -> Iterator[list[str]]:
    yield training(cases.unknown_weights(), "SFGE, 4 samples", name="sfge", samples=4)
    yield training(cases.set_cover(), "SFGE, 16 samples", name="sfge", samples=16)
    cubic = cases.example("cubic", "top-k, 1 of 50")
    yield training(cubic, "LODL, 50 samples", name="lodl", samples=50, sampler="all", noise=1.0)


def every_saa() -> Iterator[list[str]]:
    yield saa(cases.newsvendor(), 100)
    yield saa(cases.set_cover(), 100)
    yield saa(cases.unknown_weights(), 3)


def main() -> None:
    same = "Both sides find the same optima"
    table(f"One solve, in a batch of {INSTANCES}. {same}", ["Problem", *COLUMNS], every_solve())
    table(f"One solve of an own model. {same}", ["Model", *COLUMNS], every_own_model())
    columns = ["Problem", "Method", *COLUMNS, "Regrets reached"]
    table(f"A fit of one epoch on {TRAINED_ON} instances", columns, every_training())
    table(f"One SAA decision. {same}", ["Problem", "Scenarios", *COLUMNS], every_saa())


if __name__ == "__main__":
    main()
