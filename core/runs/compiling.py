"""Compiling the kernels ahead of time, by solving a little of each example. Numba keeps the result on disk."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.examples.registry import EXAMPLES
from core.predictors.linear import Linear
from core.predictors.trees import Trees
from core.runs.prepare import prepare
from core.study.file import parse_study
from core.tables import Files

SCENARIOS = 3
_SMALL_DATA = {"features": "inputs.csv", "targets": "targets.csv"}
_PAIRS = {"agents": [1, 1, 2, 2], "tasks": [1, 2, 1, 2]}
_MODEL = b"Maximize\n a + b + c + d\nSubject To\n room: 2 a + 3 b + 4 c + 5 d <= 8\nBinary\n a b c d\nEnd"
WITHOUT_EXAMPLE: dict[str, dict[str, Any]] = {"assignment": _PAIRS, "custom": {"model": "model.lp"}}


def compile_kernels(wanted: Callable[[], Collection[str]] = tuple) -> Iterator[str]:
    """Compile the Numba code of the solvers and predictors, and yield the name of each step before it is taken.

    `wanted` is asked before each step for the templates that should go first.
    """
    yield "predictors"
    Linear().warm_up()
    Trees().warm_up()
    studies = {name: (one.study, one.data) for name, one in EXAMPLES.items() if one.package is None}
    for name, options in WITHOUT_EXAMPLE.items():
        studies[name] = {"data": _SMALL_DATA, "problem": {"template": name, **options}}, _small_files
    while studies:
        first = wanted()
        name = min(studies, key=lambda name: studies[name][0]["problem"]["template"] not in first)
        tables, contents = studies.pop(name)
        yield name
        solve_a_little(tables, contents())


def solve_a_little(tables: Mapping[str, Any], contents: Mapping[str, pd.DataFrame | bytes]) -> None:
    """Solve two instances of a study in each way that training and deciding do, so that Numba compiles the solvers.

    `tables` is the content of its study file, and `contents` its data files by name.
    """
    study = parse_study({**tables, "methods": ["pfl"]})
    prepared = prepare(study, Files(contents=contents), check=False)
    train = prepared.scoring.for_training(prepared.tasks()[0])
    few, problem, rng = (
        replace(train.take(np.arange(2)), origin=None),
        train.problem,
        np.random.default_rng(0),
    )
    predictions = few.targets * rng.uniform(0.5, 1.5, (SCENARIOS, *few.targets.shape))
    few.regret(predictions)
    if study.problem.relaxes:
        problem.relax(few.instances.assume(predictions[0]), few.truth, 1.0)
    if study.problem.two_stage:
        scenarios = few.instances.assume(predictions).take(2 * np.arange(SCENARIOS))
        problem.solve_scenarios(problem.admit(scenarios))


def _small_files() -> dict[str, pd.DataFrame | bytes]:
    numbers = np.random.default_rng(0).uniform(1, 2, (30, 4))
    return {
        "inputs.csv": pd.DataFrame({"input": range(30)}),
        "targets.csv": pd.DataFrame(numbers, columns=list("abcd")),
        "model.lp": _MODEL,
    }
