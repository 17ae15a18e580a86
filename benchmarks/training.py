"""Training beside PyEPO: the time of an epoch, the regret reached, and the time to reach PyEPO's regret.

Both sides get the same data, split, standardised inputs, batch size and samples, and a linear predictor.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import cases
from benchmarks.measure import duration, in_turn, ratio, table
from benchmarks.peer import BACK_ENDS, Peer, pyepo
from core.methods.method import Method
from core.predictors.progress import Step
from core.runs.prepare import PreparedStudy

EPOCHS, SEEDS = 30, 3
PEER_RATES = (0.01, 0.1)  # PyEPO has no default. It gets the one that does better on validation
QUICKEST = ("gurobi", "ortools")


@dataclass(frozen=True)
class Run:
    seconds: np.ndarray  # (epochs + 1,) CPU time at the start's validation, then at each epoch's
    validation: np.ndarray  # (epochs + 1,) mean regret
    relative_regret: float  # on the test part


def our_run(prepared: PreparedStudy, method: Method, seed: int) -> Run:
    train, validation, test = prepared.tasks()
    curve = []

    def record(step: Step) -> None:
        curve.append((time.process_time() - start, step.validation))

    start = time.process_time()
    policy = method.fit(train, validation, seed, record).policy
    regret = test.regret(policy.predict(test.features)) / np.abs(test.best)
    return Run(*np.transpose(curve), float(regret.mean()))


def their_run(peer: Peer, prepared: PreparedStudy, **loop: Any) -> dict[str, Any]:
    method = prepared.study.methods[0]
    options = {"n_samples": method.samples, "sigma": method.noise} if method.name == "pfy" else {}
    loop = {"seed": 0, "learning_rate": PEER_RATES[0], "validate": False} | loop
    arrays = cases.peer_arrays(prepared)
    answer = peer("train", arrays, method=method.name, options=options, batch_size=method.batch_size, **loop)
    return answer | {"validation": np.multiply(answer["validation"], arrays["unit"])}


def epoch_times(peer: Peer, prepared: PreparedStudy) -> list[str]:
    """Our epoch includes its validation, and PyEPO's does not."""
    method = prepared.study.methods[0].model_copy(update={"epochs": 10, "patience": 10})
    our_run(prepared, method, 0)
    slow, fast = in_turn(
        lambda: their_run(peer, prepared, epochs=2)["seconds"][-1],
        lambda: np.diff(our_run(prepared, method, 0).seconds).mean(),
        rounds=15,
    )
    return [duration(slow), duration(fast), ratio(slow, fast)]


def epochs() -> Iterator[list[str]]:
    for back_end in QUICKEST:
        with pyepo(back_end) as peer:
            for case in (cases.grid(), cases.energy()):
                for name in ("spo+", "pfy"):
                    yield [case.name, name, BACK_ENDS[back_end], *epoch_times(peer, case.prepared(name))]


def race(peer: Peer, prepared: PreparedStudy) -> list[str]:
    def theirs(seed: int, rate: float) -> dict[str, Any]:
        return their_run(peer, prepared, epochs=EPOCHS, seed=seed, learning_rate=rate, validate=True)

    tried = {rate: theirs(0, rate) for rate in PEER_RATES}
    rate = min(tried, key=lambda rate: tried[rate]["validation"].min())
    regrets, times = [], []
    for seed in range(SEEDS):
        their = theirs(seed, rate) if seed else tried[rate]
        our = our_run(prepared, prepared.study.methods[0], seed)
        regrets.append((their["relative_regret"], our.relative_regret))
        goal = their["validation"][-1]
        if (our.validation <= goal).any():
            first = np.argmax(their["validation"] <= goal)
            times.append((sum(their["seconds"][: first + 1]), our.seconds[np.argmax(our.validation <= goal)]))
    reached = [
        f"{mean:.4f} ± {sd:.4f}"
        for mean, sd in zip(np.mean(regrets, 0), np.std(regrets, 0, ddof=1), strict=True)
    ]
    if not times:
        return [*reached, "", "never", ""]
    slow, fast = np.transpose(times)
    missed = f", {len(times)} of {SEEDS} seeds" if len(times) < SEEDS else ""
    return [*reached, duration(slow), duration(fast) + missed, ratio(slow, fast)]


def races() -> Iterator[list[str]]:
    """Each problem with its quickest back end."""
    for case, back_end, names in (
        (cases.energy(), "gurobi", ["spo+"]),
        (cases.grid(), "ortools", ["spo+", "pfy"]),
    ):
        with pyepo(back_end) as peer:
            for name in names:
                yield [case.name, name, BACK_ENDS[back_end], *race(peer, case.prepared(name))]


def main() -> None:
    about = ["Problem", "Method", "PyEPO's back end"]
    table("One epoch", [*about, "PyEPO", "dflboard", "Faster by"], epochs())
    table(
        f"Relative test regret over {SEEDS} seeds, and the time to the validation regret of PyEPO's epoch {EPOCHS}",
        [*about, "PyEPO's regret", "Our regret", "PyEPO", "dflboard", "Faster by"],
        races(),
    )


if __name__ == "__main__":
    main()
