"""The studies that are measured, and their data in the shape that PyEPO takes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Arrays
from core.data.task import Task
from core.examples import pyepo
from core.examples.example import as_files
from core.examples.registry import EXAMPLES
from core.methods.saa import Saa
from core.problems.batch import Parameters
from core.problems.problem import Problem
from core.runs.prepare import PreparedStudy, prepare
from core.study.file import parse_study, study_toml
from core.tables import Files

ENERGY = Path(__file__).resolve().parents[2] / "shared" / "data" / "semo_knapsack" / "semo_knapsack.csv"


@dataclass(frozen=True)
class Case:
    name: str
    tables: Mapping[str, Any]  # a study's, but for its methods
    files: Mapping[str, pd.DataFrame | bytes]

    def prepared(self, *methods: Mapping[str, Any] | str) -> PreparedStudy:
        study = parse_study({**self.tables, "methods": list(methods) or ["pfl"]})
        return prepare(study, Files(contents=self.files))

    def with_problem(self, **problem: Any) -> "Case":
        return replace(self, tables={**self.tables, "problem": problem})

    def write(self, folder: Path, **more: Any) -> Path:
        """The data files and a study file with some more keys, as a user would have them."""
        study = study_toml(parse_study({**self.tables, **more})).encode()
        for name, content in as_files({**self.files, "study.toml": study}).items():
            (folder / name).write_bytes(content)
        return folder / "study.toml"


def energy(path: Path = ENERGY) -> Case:
    """The knapsack data of Mandi et al.: 48 half-hour slots a day, with the public benchmark's eight inputs."""
    if not path.exists():
        raise SystemExit(f"This benchmark needs the energy data, which is not shipped: {path} is missing.")
    inputs = pd.read_csv(path, nrows=0).loc[:, "holiday":"co2_intensity"].columns.to_list()
    tables = {
        "data": {"features": path.name, "instance": "day", "item": "slot", "inputs": inputs},
        "split": {"kind": "column", "column": "part"},
        "problem": {"template": "knapsack", "values": "value", "weights": "weight", "capacity": 120},
    }
    return Case("energy knapsack, 48 items", tables, {path.name: path.read_bytes()})


def grid() -> Case:
    return Case("5 × 5 grid", pyepo.grid_tables(), pyepo.grid())


def knapsack() -> Case:
    return Case("PyEPO's knapsack, 32 items", pyepo.knapsack_tables(), pyepo.knapsack())


def tour() -> Case:
    return Case("round trip, 20 nodes", pyepo.tour_tables(), pyepo.tour())


def example(
    name: str, title: str = "", files: Mapping[str, pd.DataFrame] | None = None, **settings: Any
) -> Case:
    """An example's problem, on its own data under some settings of its generator, or on other `files`."""
    found = EXAMPLES[name].with_settings(settings)
    tables = {key: found.study[key] for key in ("data", "split", "problem") if key in found.study}
    return Case(title or name, tables, files or found.data())


def set_cover() -> Case:
    return example("set-cover", "set cover, 5 × 25")


def unknown_weights() -> Case:
    return example("knapsack", "knapsack, 50 unknown weights")


def advertising() -> Case:
    return example("advertising", "advertising, 2 of 5 sites")


def newsvendor() -> Case:
    return _wide("newsvendor, 30 products", {"template": "newsvendor", "underage": 9, "overage": 1}, 30)


def assignment(side: int = 10, template: str = "assignment", instances: int = 500) -> Case:
    agents, tasks = np.indices((side, side)).reshape(2, -1).tolist()
    problem = {"template": template, "agents": agents, "tasks": tasks}
    return _wide(f"{template}, {side} × {side}", problem, side * side, instances)


def custom(variables: int = 20, rows: int = 3, instances: int = 500) -> Case:
    """A knapsack with several capacities, which no template has."""
    names = [f"item_{number}" for number in range(variables)]
    weights = np.random.default_rng(0).integers(3, 9, (rows, variables))
    sums = [
        " + ".join(f"{weight} {name}" for weight, name in zip(row, names, strict=True)) for row in weights
    ]
    limits = [f"row_{number}: {total} <= {2 * variables}" for number, total in enumerate(sums)]
    model = ["Maximize", sums[0], "Subject To", *limits, "Binary", *names, "End"]
    case = _wide(
        f"custom, {variables} binaries and {rows} rows",
        {"template": "custom", "model": "m.lp"},
        variables,
        instances,
    )
    return Case(case.name, case.tables, {**case.files, "m.lp": "\n".join(model).encode()})


def _wide(name: str, problem: Mapping[str, Any], items: int, instances: int = 500) -> Case:
    files = pyepo.knapsack(instances=instances, size=items, degree=2)
    files["targets.csv"].columns = [f"item_{number}" for number in range(items)]
    data = {"features": "features.csv", "targets": "targets.csv"}
    return Case(name, {"data": data, "problem": problem}, {name: files[name] for name in data.values()})


def long_table(instances: int, items: int = 50, inputs: int = 8, decimals: int = 3) -> Case:
    """A knapsack with a row per item, whose value depends on its inputs."""
    rng, rows = np.random.default_rng(0), instances * items
    x = rng.standard_normal((rows, inputs)).round(decimals)
    table = pd.DataFrame(x).add_prefix("x").assign(day=np.arange(rows) // items, item=np.arange(rows) % items)
    table["weight"] = rng.uniform(3, 8, rows).round(2)
    table["value"] = (table["weight"] * np.exp(0.3 * x[:, :3].sum(axis=1) + rng.normal(0, 0.3, rows))).round(
        3
    )
    tables = {
        "data": {"features": "rows.csv", "instance": "day", "item": "item"},
        "problem": {"template": "knapsack", "values": "value", "weights": "weight", "capacity": 2 * items},
    }
    return Case(f"{rows:,} rows", tables, {"rows.csv": table})


def history(items: int, days: int = 730) -> Case:
    """A date, a product and a quantity."""
    rng, dates = np.random.default_rng(0), pd.date_range("2023-01-01", periods=days)
    demand = np.outer(1 + 0.5 * (dates.day_of_week >= 5), rng.uniform(2, 50, items))
    table = pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d").repeat(items),
            "product": [f"p{number}" for number in range(items)] * days,
            "sold": rng.poisson(demand).ravel(),
        }
    )
    tables = {
        "data": {"features": "sales.csv", "instance": "date", "item": "product", "history": {}},
        "problem": {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1},
    }
    return Case(f"{len(table):,} rows", tables, {"sales.csv": table})


def fresh_batches(task: Task, count: int, rounds: int) -> Iterator[Parameters]:
    """Instances with their targets moved by up to a tenth, as predictions are. No solver meets one twice."""
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        some = task.take(rng.choice(len(task), count))
        yield task.problem.admit(
            some.instances.assume(some.targets * rng.uniform(0.9, 1.1, some.targets.shape))
        )


def scenarios(case: Case, count: int, instances: int) -> tuple[Problem, list[Parameters]]:
    """What SAA has to solve for the first test instances."""
    train, validation, test = case.prepared().tasks()
    policy = Saa(source="gaussian").fit(train, validation, 0, lambda step: None).policy
    each = (test.instances.take(np.array([number])) for number in range(instances))
    return test.problem, [test.problem.admit(one.assume(policy.sample(one, count))) for one in each]


def peer_arrays(prepared: PreparedStudy) -> Arrays:
    """The same problem, split and standardised inputs. The targets are in their deviations, as ours train."""
    tasks = dict(zip(("train", "validation", "test"), prepared.tasks(), strict=True))
    first = tasks["train"].instances.known.take([0])
    if "weights" in first:
        arrays = {"weights": first["weights"], "capacity": first["capacity"][0]}
    else:
        nodes = len({*first["tails"], *first["heads"]})
        arrays = {"grid": [math.isqrt(nodes)] * 2} if "source" in first else {"nodes": nodes}
    arrays["unit"] = unit = tasks["train"].targets.std()
    for part, task in tasks.items():
        inputs = task.features.numbers
        arrays[f"{part}_inputs"] = (
            inputs if task.instances.wide else inputs.reshape(len(task), first.sizes[0], -1)
        )
        arrays[f"{part}_targets"] = task.targets.reshape(len(task), -1) / unit
        arrays[f"{part}_best"] = task.best / unit
    return arrays
