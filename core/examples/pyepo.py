"""PyEPO's three usual benchmarks, simulated from the formulas of Tang and Khalil (2024).

Features are x ~ N(0, I), B is a random matrix of 0s and 1s, and an item's number is

    ((Bx / √features + 3)^degree + 1) / 3.5^degree x U[1 - noise, 1 + noise]

That is an edge's cost on the grid. An item's value in the knapsack is five times as much, rounded up.
In the round trip, B's 1s are drawn from U[-2, 2], and an edge costs the distance between its nodes plus

    (Bx / √features + 3)^degree / 3^(degree - 1) x U[1 - noise, 1 + noise]
"""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from core.arrays import Floats
from core.examples.example import Example
from core.examples.polynomial import draw_targets, numbered
from core.examples.settings import Degree, Items, Polynomial, Test, Train

CREDIT = "Simulated, from the formulas of PyEPO by Bo Tang and Elias B. Khalil (2024)."
FILES = {"features": "features.csv", "targets": "targets.csv", "items": "items.csv"}
SPLIT = {"kind": "ordered", "fractions": [0.5, 0.1, 0.4]}
METHODS = [
    {"name": "pfl"},
    {"name": "pfl", "predictor": "trees", "label": "pfl, trees"},
    {"name": "spo+"},
    {"name": "pfy"},
]


class PyepoSettings(Polynomial):
    validation_share = 0.2
    split = SPLIT

    train: Train = 1_000
    test: Test = 800
    degree: Degree = 6
    features: int = Field(5, ge=1, le=100, description="The inputs.")


class GridSettings(PyepoSettings):
    side: int = Field(5, ge=2, le=20, description="The nodes along one side of the grid.")

    def tables(self) -> dict[str, Any]:
        return grid_tables(self.side) | super().tables()


class KnapsackSettings(PyepoSettings):
    size: Items = 32


class TourSettings(PyepoSettings):
    degree: Degree = 4
    nodes: int = Field(20, ge=4, le=60, description="The places to visit.")


def grid(
    instances: int = 2_000,
    side: int = 5,
    features: int = 5,
    degree: int = 6,
    noise: float = 0.5,
    seed: int = 0,
) -> dict[str, pd.DataFrame]:
    """Simulate the shortest path benchmark on a grid. Nodes count from 0, row by row, and edges lead east and south."""
    edges = [
        (tail, tail + step)
        for row in range(side)
        for step, count in ((1, side - 1), (side, side if row < side - 1 else 0))
        for tail in range(row * side, row * side + count)
    ]
    items = pd.DataFrame([(f"{tail} to {head}", tail, head) for tail, head in edges])
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((instances, features)).round(5)
    costs = draw_targets(x, len(edges), rng, degree, noise)
    return _files(x, costs.round(6), items.set_axis(["edge", "from", "to"], axis=1))


def grid_tables(side: int = 5) -> dict[str, Any]:
    ends = {"tails": "from", "heads": "to", "source": 0, "sink": side * side - 1}
    return {"data": FILES, "split": SPLIT, "problem": {"template": "shortest_path", **ends}}


def knapsack(
    instances: int = 2_000,
    size: int = 32,
    features: int = 5,
    degree: int = 6,
    noise: float = 0.5,
    seed: int = 0,
) -> dict[str, pd.DataFrame]:
    """Simulate the knapsack benchmark. The weights are the same in every instance, from 3 to 7.99."""
    rng = np.random.default_rng(seed)
    names = [f"item {number}" for number in range(1, size + 1)]
    items = pd.DataFrame({"item": names, "weight": rng.integers(300, 800, size) / 100})
    x = rng.standard_normal((instances, features)).round(5)
    return _files(x, np.ceil(5 * draw_targets(x, size, rng, degree, noise)), items)


def knapsack_tables() -> dict[str, Any]:
    problem = {"template": "knapsack", "weights": "weight", "capacity": 20}
    return {"data": FILES, "split": SPLIT, "problem": problem}


def tour(
    instances: int = 2_000,
    nodes: int = 20,
    features: int = 5,
    degree: int = 4,
    noise: float = 0.5,
    seed: int = 0,
) -> dict[str, pd.DataFrame]:
    """Simulate the travelling salesperson benchmark, with an edge between every two nodes.

    Half of the nodes lie evenly in a square, and the others around its centre.
    """
    rng = np.random.default_rng(seed)
    places = np.vstack([rng.uniform(-2, 2, (nodes // 2, 2)), rng.standard_normal((nodes - nodes // 2, 2))])
    tails, heads = np.triu_indices(nodes, 1)
    names = [f"{tail} to {head}" for tail, head in zip(tails, heads, strict=True)]
    relation = rng.integers(2, size=(len(names), features)) * rng.uniform(-2, 2, (len(names), features))
    x = rng.standard_normal((instances, features)).round(5)
    delays = (x @ relation.T / np.sqrt(features) + 3) ** degree / 3 ** (degree - 1)
    delays *= rng.uniform(1 - noise, 1 + noise, delays.shape)
    costs = np.linalg.norm(places[tails] - places[heads], axis=1) + delays
    return _files(x, costs.round(4), pd.DataFrame({"edge": names, "from": tails, "to": heads}))


def tour_tables() -> dict[str, Any]:
    return {"data": FILES, "split": SPLIT, "problem": {"template": "tour", "tails": "from", "heads": "to"}}


def _files(x: Floats, targets: Floats, items: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        FILES["features"]: numbered(x, "x"),
        FILES["targets"]: pd.DataFrame(targets, columns=items.iloc[:, 0].to_list()),
        FILES["items"]: items,
    }


GRID = Example(
    title="The shortest route across a grid",
    summary=(
        "Simulated data: cross a 5 × 5 grid whose 40 travel times depend on five inputs, "
        "in a way that a straight line cannot follow."
    ),
    credit=CREDIT,
    study={"name": "Shortest route on a 5 × 5 grid (simulated)", **grid_tables(), "methods": METHODS},
    data=grid,
    settings=GridSettings,
)
KNAPSACK = Example(
    title="A knapsack with unknown values",
    summary=(
        "Simulated data: pack 32 items of known weight, whose values depend on five inputs "
        "in a way that a straight line cannot follow."
    ),
    credit=CREDIT,
    study={"name": "Knapsack with unknown values (simulated)", **knapsack_tables(), "methods": METHODS},
    data=knapsack,
    settings=KnapsackSettings,
)
TOUR = Example(
    title="The shortest round trip",
    summary=(
        "Simulated data: visit 20 places and return. The 190 travel times between them depend on five inputs, "
        "in a way that a straight line cannot follow."
    ),
    credit=CREDIT,
    study={
        "name": "Round trip through 20 places (simulated)",
        "seeds": 3,
        **tour_tables(),
        "methods": METHODS,
    },
    data=tour,
    settings=TourSettings,
)
