"""Simulated own models of several kinds. Each takes a number of variables, and gives a study of 200 instances."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from core.arrays import Floats

Rows = tuple[Floats, str, Floats | float]  # a matrix, a relation and the right-hand sides
INSTANCES = 200


def knapsack(size: int, rng: np.random.Generator, rows: int = 10, whole: bool = True) -> Case:
    weights = rng.integers(1, 100, (rows, size))
    limits = [(weights, "<=", weights.sum(axis=1) // 3)]
    return _case("knapsack" if whole else "packing LP", -rng.uniform(20, 80, size), limits, size * whole, rng)


def packing(size: int, rng: np.random.Generator) -> Case:
    return knapsack(size, rng, size // 10, whole=False)


def covering(size: int, rng: np.random.Generator) -> Case:
    covers = rng.permuted(np.tile(np.arange(size) < 5 + size // 60, (size // 4, 1)), axis=1)
    return _case("covering", rng.uniform(20, 80, size), [(covers, ">=", 1)], size, rng)


def transport(size: int, rng: np.random.Generator) -> Case:
    sources, sinks = _sums(side := int(size**0.5), side)
    rows = [(sources, "<=", rng.uniform(1, 2, side)), (sinks, ">=", rng.uniform(0.5, 1, side))]
    return _case("transport LP", rng.uniform(20, 80, side * side), rows, 0, rng)


def assignment(size: int, rng: np.random.Generator) -> Case:
    """Tasks of different lengths for agents with limited hours."""
    agents, tasks = _sums(count := int(size**0.5 / 3), size // count)
    hours = agents * rng.integers(5, 26, agents.shape[1])
    rows = [(hours, "<=", hours.sum(axis=1) // count), (tasks, "=", 1)]
    return _case("assignment", rng.uniform(20, 80, agents.shape[1]), rows, agents.shape[1], rng)


def facilities(size: int, rng: np.random.Generator) -> Case:
    """Which sites to open, and what share of each customer's demand each serves within its capacity."""
    sites, customers = _sums(count := int(size**0.5 / 1.5), size // count - 1)
    demands = rng.integers(5, 36, len(customers))
    rows = [
        (np.c_[np.zeros((len(customers), count)), customers], "=", 1),
        (np.c_[-np.eye(count) * 4 * demands.sum() / count, sites * (demands @ customers)], "<=", 0),
        (np.c_[-sites.T, np.eye(sites.shape[1])], "<=", 0),
    ]
    costs = np.r_[rng.uniform(100, 200, count), rng.uniform(10, 100, sites.shape[1])]
    return _case("facility location", costs, rows, count, rng)


def lot_sizing(size: int, rng: np.random.Generator, whole: bool = True) -> Case:
    """Set-ups, production and stock of several products in 16 periods, which share a capacity."""
    products, periods = _sums(size // 48, 16)
    same, demands = np.eye(cells := products.shape[1]), rng.integers(10, 90, cells)
    carried = np.kron(np.eye(len(products)), np.eye(16, k=-1))
    rows = [
        (np.c_[0 * same, same, carried - same], "=", demands),
        (np.c_[-300 * same, same, 0 * same], "<=", 0),
        (np.c_[0 * periods, periods, 0 * periods], "<=", 120 * len(products)),
    ]
    costs = np.repeat([150, 5, 1], cells) * rng.uniform(0.7, 1.3, 3 * cells)
    return _case("lot sizing" if whole else "production LP", costs, rows, cells * whole, rng, np.inf)


def production(size: int, rng: np.random.Generator) -> Case:
    return lot_sizing(size, rng, whole=False)


# The sizes to time. At 1,000 variables, the knapsack and the covering outlast the time limit.
KINDS = dict.fromkeys((packing, transport, production, assignment, facilities, lot_sizing), (100, 1_000))
KINDS |= {knapsack: (50, 100), covering: (100, 400)}


def _sums(height: int, width: int) -> tuple[Floats, Floats]:
    """The matrices that sum each row, and each column, of a flattened table of variables."""
    return np.repeat(np.eye(height), width, axis=1), np.tile(np.eye(width), height)


def _case(
    kind: str, costs: Floats, blocks: Sequence[Rows], binaries: int, rng: np.random.Generator, most: float = 1
) -> Case:
    """A model that minimises, with the binaries first. The true costs vary with five inputs and with noise."""
    names = np.char.add("x", np.arange(len(costs)).astype(str))

    def total(row: Floats) -> str:
        return " ".join(map("{:+g} {}".format, row[row != 0], names[row != 0]))

    rows = [
        f"{total(row)} {relation} {side}"
        for matrix, relation, sides in blocks
        for row, side in zip(matrix, np.broadcast_to(sides, len(matrix)), strict=True)
    ]
    bounds = [f"0 <= {name} <= {most}" for name in names[binaries:]]
    model = [
        "Minimize",
        total(costs),
        "Subject To",
        *rows,
        "Bounds",
        *bounds,
        "Binary",
        *names[:binaries],
        "End",
    ]
    inputs = rng.normal(size=(INSTANCES, 5))
    moves = inputs @ rng.normal(0, 0.1, (5, len(costs))) + rng.normal(0, 0.15, (INSTANCES, len(costs)))
    files = {
        "m.lp": "\n".join(model).encode(),
        "features.csv": pd.DataFrame(inputs).add_prefix("input_"),
        "targets.csv": pd.DataFrame(costs * np.exp(moves), columns=names),
    }
    tables = {
        "data": {"features": "features.csv", "targets": "targets.csv"},
        "problem": {"template": "custom", "model": "m.lp"},
    }
    return Case(f"{kind}, {len(costs):,} variables and {len(rows):,} rows", tables, files)
