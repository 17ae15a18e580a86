"""The parts of a study that several of the problems share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.cases import ENERGY, Case

DATA = ENERGY.parents[1]
SPLIT = {"fractions": (0.6, 0.15, 0.25)}


def data_path(name: str) -> Path:
    if not (DATA / name).exists():
        raise SystemExit(f"This benchmark needs data that is not shipped: {DATA / name} is missing.")
    return DATA / name


def history(name: str, table: pd.DataFrame, data: Mapping[str, Any], problem: Mapping[str, Any]) -> Case:
    data = {"features": "history.csv", "history": {}, **data}
    return Case(name, {"data": data, "split": SPLIT, "problem": problem}, {"history.csv": table})


def orders(underage: float, **more: Any) -> dict[str, Any]:
    return {"template": "newsvendor", "underage": underage, "overage": 1, **more}


def battery(name: str, file: str) -> Case:
    """A battery of 1 MW and 2 MWh on ENTSO-E's day-ahead prices, by the hour."""
    table = pd.read_csv(data_path(file))
    times = pd.to_datetime(table.iloc[:, 0].str[:16], dayfirst=True).dt.floor("h").rename("time")
    prices = table.filter(like="Day-ahead").iloc[:, 0].rename("price").groupby(times).mean().dropna()
    data = {"instance": "time", "history": {"horizon": "day", "missing": "skip", "timezone": "Europe/Berlin"}}
    problem = {"template": "battery", "prices": "price", "power": 1, "energy": 2}
    return history(name, prices.reset_index(), data, problem)


def people(
    name: str,
    table: pd.DataFrame,
    benefits: str | Mapping[str, Any],
    k: int,
    among: int,
    group: str | None = None,
) -> Case:
    """Choose `k` of every `among` rows. Those of one `group` stay in one part of a split."""
    tables = {
        "data": {"features": "people.csv", "cohort_size": among},
        "split": SPLIT | {"group": group},
        "problem": {"template": "top_k", "benefits": benefits, "k": k},
    }
    return Case(name, tables, {"people.csv": table})


def places(name: str, table: pd.DataFrame, benefits: str, k: int) -> Case:
    """Choose `k` of the same places, `geoid`, in each `timestep`. The column `part` has the split."""
    tables = {
        "data": {"features": "places.csv", "instance": "timestep", "item": "geoid"},
        "split": {"kind": "column", "column": "part"},
        "problem": {"template": "top_k", "benefits": benefits, "k": k},
    }
    return Case(name, tables, {"places.csv": table})
