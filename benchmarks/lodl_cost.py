"""LODL's cost on the cubic in three parts, against the number of samples, and the memory of a whole run."""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.cases import example
from benchmarks.measure import duration, table
from core.papers.lodl.experiments import FAMILIES
from core.runs.prepare import PreparedStudy
from core.runs.train import execute

SAMPLES = (500, 1_000, 2_000, 5_000)
STAGES = ("sampling", "fitting", "training")
ROUNDS = 2
LODL = {"name": "lodl", "sampler": "all", "noise": 1.0}  # one neighbourhood, as in the talk


def prepared(methods: list[dict[str, object]]) -> PreparedStudy:
    return example("cubic").prepared(*(LODL | one for one in methods))


def stage_seconds(methods: list[dict[str, object]], rounds: int) -> np.ndarray:
    """(methods, stages) The least over some rounds. The methods alternate, so that a busy spell slows them all."""
    study = prepared([method | {"label": str(number)} for number, method in enumerate(methods)])
    figures = [
        [execute(study, key).diagnostics["figures"] for key in study.study.runs() if not key.seed]
        for _ in range(rounds)
    ]
    return np.min(
        [[[run[f"{stage}_seconds"] for stage in STAGES] for run in runs] for runs in figures], axis=0
    )


def by_samples() -> Iterator[list[str]]:
    seconds = stage_seconds([{"samples": samples} for samples in SAMPLES], ROUNDS)
    learning = seconds[:, :2].sum(axis=1)
    for samples, stages, both in zip(SAMPLES, seconds, learning, strict=True):
        yield [
            f"{samples:,}",
            *map(duration, stages),
            f"{samples / SAMPLES[0]:.0f}×",
            f"{both / learning[0]:.1f}×",
        ]


def by_family() -> Iterator[list[str]]:
    seconds = stage_seconds([{"family": family, "samples": SAMPLES[-1]} for family in FAMILIES], rounds=1)
    return ([f"`{family}`", *map(duration, stages)] for family, stages in zip(FAMILIES, seconds, strict=True))


def peak_megabytes(samples: int) -> float:
    """Of this process, after it has generated the data, read it, trained and scored."""
    study = prepared([{"samples": samples}])
    execute(study, next(study.study.runs()))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1_024
    )


def memory() -> Iterator[list[str]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for samples in (SAMPLES[0], SAMPLES[-1]):
            yield [f"{samples:,}", f"{fresh.submit(peak_megabytes, samples).result():.0f} MB"]


def main() -> None:
    stages = [stage.capitalize() for stage in STAGES]
    table("A whole run with `directed_weighted_mse`", ["Samples", "Peak memory"], memory())
    table("Its cost", ["Samples", *stages, "Samples grew", "Sampling and fitting grew"], by_samples())
    table(f"Each family at {SAMPLES[-1]:,} samples", ["Family", *stages], by_family())


if __name__ == "__main__":
    main()
