"""A simulated shop's weekly sales, and studies of it."""

import numpy as np
import pandas as pd

from core.runs.prepare import prepare
from core.runs.replay import Replay
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files

PROBLEM = {
    "template": "inventory",
    "demands": "sold",
    "lead_time": 2,
    "holding_cost": 0.2,
    "shortage_cost": 1,
}


def sales(weeks=120, means=(3, 8, 20, 40), seed=0):
    dates = pd.date_range("2022-01-03", periods=weeks, freq="7D").strftime("%Y-%m-%d")
    rows = pd.DataFrame(
        {"week": dates.repeat(len(means)), "product": [f"p{at}" for at in range(len(means))] * weeks}
    )
    return rows.assign(sold=np.random.default_rng(seed).poisson(np.tile(means, weeks)))


def as_flags(rows):
    return rows.pivot(index="product", columns="week", values="available").reset_index()


def studied(rows, methods=("cover",), files=None, tables=None, **problem):
    contents = {
        "data": {"features": "sales.csv", "instance": "week", "item": "product", "history": {}},
        "problem": {key: value for key, value in (PROBLEM | problem).items() if value is not None},
        "methods": list(methods),
        "seeds": 1,
    }
    return prepare(
        parse_study(contents | (tables or {})), Files(contents={"sales.csv": rows} | (files or {}))
    )


def replayed(prepared):
    """The first run's result, and its stored policy's replay."""
    output = execute(prepared, next(prepared.study.runs()))
    return output.results[0], Replay(prepared, output.policy)
