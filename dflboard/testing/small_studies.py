"""Small simulated studies on which any method can be tried. `scale` multiplies the unknowns."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.data.task import Task
from core.methods.method import Method
from core.predictors.policy import Fit
from core.runs.prepare import PreparedStudy, prepare
from core.study.file import parse_study
from core.tables import Files

StudyAndFiles: TypeAlias = tuple[dict[str, Any], dict[str, pd.DataFrame]]


def prepared(contents: dict[str, Any], **files: pd.DataFrame) -> PreparedStudy:
    """Prepare a study, with each data frame as the file of its name plus .csv."""
    study = parse_study({"methods": ["pfl"]} | contents)
    return prepare(study, Files(contents={f"{name}.csv": frame for name, frame in files.items()}))


def picking(scale: float = 1.0) -> StudyAndFiles:
    """Simulate a top-k study, and return its definition and its data frames by name.

    It has a long layout, lists of unequal sizes, and a number and a category as inputs. `scale` multiplies the
    benefits.
    """
    rng = np.random.default_rng(0)
    lists = np.repeat(np.arange(60), rng.integers(4, 9, 60))
    x, kind = rng.uniform(-1, 1, len(lists)), rng.integers(3, size=len(lists))
    benefit = scale * (x**3 - 0.5 * x + 0.2 * kind + rng.normal(0, 0.1, len(x)))
    keys = pd.DataFrame({"list": lists, "item": [f"p{row}" for row in range(len(x))]})
    rows = keys.assign(x=x, kind=np.array(list("abc"))[kind], guess=scale * x, benefit=benefit)
    contents = {
        "data": {"features": "rows.csv", "instance": "list", "item": "item", "inputs": ["x", "kind"]},
        "split": {"fractions": [0.6, 0.2, 0.2]},
        "problem": {"template": "top_k", "benefits": "benefit", "k": 2},
    }
    return contents, {"rows": rows, "elsewhere": keys.assign(benefit=scale * x)}


def packing(scale: float = 1.0) -> StudyAndFiles:
    """Simulate a knapsack study with unknown weights, and return its definition and its data frames by name.

    It has a wide layout. `scale` multiplies the weights and the capacity.
    """
    rng = np.random.default_rng(1)
    x = rng.normal(size=(100, 2))
    weights = scale * np.exp(0.3 * x @ rng.normal(size=(2, 6))) * rng.uniform(0.6, 1.4, (100, 6))
    contents = {
        "data": {"features": "inputs.csv", "targets": "weights.csv"},
        "split": {"fractions": [0.6, 0.2, 0.2]},
        "problem": {
            "template": "knapsack",
            "predict": "weights",
            "values": [3, 1, 4, 1.5, 5, 2],
            "capacity": 3 * scale,
            "penalty": 5,
        },
    }
    inputs = pd.DataFrame(x, columns=["a", "b"])
    return contents, {"inputs": inputs, "weights": pd.DataFrame(weights, columns=list("uvwxyz"))}


def ordering(scale: float = 1.0) -> StudyAndFiles:
    """Simulate a newsvendor study on a history of three products, and return its definition and data frames by name."""
    rng = np.random.default_rng(2)
    days = pd.date_range("2024-01-01", periods=100)
    sales = pd.DataFrame({"date": days.repeat(3).strftime("%Y-%m-%d"), "product": list("abc") * len(days)})
    sales["sold"] = scale * (
        rng.poisson(np.tile([5, 10, 30], len(days))) + 3.0 * (days.repeat(3).day_of_week > 4)
    )
    contents = {
        "data": {
            "features": "sales.csv",
            "instance": "date",
            "item": "product",
            "history": {"lags": [1, 7], "windows": [7]},
        },
        "split": {"fractions": [0.6, 0.2, 0.2]},
        # Any amount may be ordered, since a whole unit would not scale with the demand.
        "problem": {"template": "newsvendor", "demands": "sold", "underage": 4, "overage": 1, "step": 0},
    }
    return contents, {"sales": sales}


def sharing(scale: float = 1.0) -> StudyAndFiles:
    """Simulate a knapsack study with unknown weights and capacity, and return its definition and data frames by name.

    It has a long layout, with one unknown per item and one per instance. `scale` multiplies both.
    """
    rng = np.random.default_rng(3)
    days = np.repeat(np.arange(60), rng.integers(3, 7, 60))
    x, level = rng.normal(size=len(days)), rng.normal(size=60)
    rows = pd.DataFrame({"day": days, "x": x, "level": level[days], "value": rng.uniform(1, 2, len(days))})
    rows["weight"] = scale * np.exp(0.3 * x + rng.normal(0, 0.2, len(days)))
    rows["room"] = scale * (3 + 0.4 * level + rng.normal(0, 0.3, 60))[days]
    contents = {
        "data": {"features": "rows.csv", "instance": "day"},
        "split": {"fractions": [0.6, 0.2, 0.2]},
        "problem": {
            "template": "knapsack",
            "predict": ["weights", "capacity"],
            "values": "value",
            "weights": "weight",
            "capacity": "room",
        },
    }
    return contents, {"rows": rows}


CASES = (picking, packing, ordering, sharing)


def example_tasks() -> tuple[Task, Task, Task]:
    """Simulate a small study, in which the best two items of each list are to be picked.

    A row is an item, with a number and a category as its inputs, and its benefit as its target.

    Returns:
        The training, validation and test parts.

    Example:
        >>> from dflboard.testing import example_tasks
        >>> [len(task) for task in example_tasks()]
        [36, 12, 12]
    """
    contents, files = picking()
    train, validation, test = prepared(contents, **files).tasks()
    return train, validation, test


def fitted(method: Method, train: Task, validation: Task, seed: int = 0) -> Fit:
    return method.fit(train, validation, seed, lambda step: None)


EASY_PROBLEMS: dict[str, dict[str, Any]] = {
    "top_k": {"k": 2},
    "newsvendor": {"underage": 3, "overage": 1},
    "set_cover": {"sets": "sets.csv"},  # for the methods that need an unknown in a constraint
}


@cache
def easy_study(template: str) -> PreparedStudy:
    """Return a prepared study of a template in `EASY_PROBLEMS`, whose six targets are nearly linear in four inputs."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(250, 4))
    targets = 20 + x @ rng.normal(size=(4, 6)) + rng.normal(0, 0.2, (250, 6))
    contents = {
        "data": {"features": "inputs.csv", "targets": "targets.csv"},
        "split": {"fractions": [0.6, 0.2, 0.2]},
        "problem": {"template": template} | EASY_PROBLEMS[template],
    }
    inputs, targets = pd.DataFrame(x).add_prefix("x"), pd.DataFrame(targets).add_prefix("y")
    sets = pd.DataFrame(np.eye(6)).add_prefix("y").assign(set=list("abcdef"), cost=1)
    return prepared(contents, inputs=inputs, targets=targets, sets=sets)
