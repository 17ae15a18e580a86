"""The paper's experiments as a suite."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from core.examples import knapsack, set_cover
from core.suites.schema import Suite, parse_suite

RECIPE = "sfge, paper's recipe"
CALIBRATED = "saa, calibrated"
PAPERS_SAA = {"name": "saa", "source": "gaussian", "time_highs": True}
PENALTIES = (1, 5, 10)
SFGE = ({"name": "sfge"}, {"name": "sfge", "preset": "paper", "label": RECIPE})


@dataclass(frozen=True)
class Benchmark:
    table: str  # the paper's table for it
    name: str
    example: str
    settings: Mapping[str, int]
    baseline: str  # our name for the method that this table calls PFL


BENCHMARKS = (
    Benchmark("1", "knapsack 50", "knapsack", {"items": 50}, "pfl"),
    Benchmark("2", "set cover 5 x 25", "set-cover", {"products": 5, "sets": 25}, "mle"),
    Benchmark("3", "knapsack 75", "knapsack", {"items": 75}, "pfl"),
    Benchmark("4", "set cover 10 x 50", "set-cover", {"products": 10, "sets": 50}, "mle"),
)


@dataclass(frozen=True)
class Size:
    name: str
    data_sets: int
    instances: int
    time_limit: float  # of SAA on the knapsack


FULL, QUICK = Size("SFGE paper", 5, 1_000, 2.0), Size("SFGE paper, quick", 2, 500, 0.3)


def suite(quick: bool) -> Suite:
    size = QUICK if quick else FULL
    problems = [_problem(benchmark, seed, size) for seed in range(size.data_sets) for benchmark in BENCHMARKS]
    return parse_suite({"name": size.name, "methods": SFGE, "problems": problems})


def _problem(benchmark: Benchmark, seed: int, size: Size) -> dict[str, Any]:
    module = knapsack if benchmark.example == "knapsack" else set_cover
    parts = {"train": size.instances * 8 // 10, "test": size.instances // 10}
    return {
        "example": benchmark.example,
        "name": benchmark.name,
        "set": {**benchmark.settings, **parts, "seed": seed},
        "changes": {"problem": module.PROBLEM, "sweep": {"penalty": PENALTIES}},
        "methods": [benchmark.baseline, *SFGE, *_saa(benchmark, seed, size)],
    }


def _saa(benchmark: Benchmark, seed: int, size: Size) -> Iterator[dict[str, Any]]:
    if benchmark.example == "set-cover":
        counts = {"scenarios": [1, 5, 10, 25, 50, 100]}
        yield from (PAPERS_SAA | counts, {"name": "saa", "label": CALIBRATED} | counts)
    elif (benchmark.table, seed) == ("1", 0):  # SAA is so slow on a knapsack that it gets one data set
        yield PAPERS_SAA | {"scenarios": [1, 5, 10, 25], "time_limit": size.time_limit}
