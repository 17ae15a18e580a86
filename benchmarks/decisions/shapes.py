"""The parts of a study that several of the problems share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from benchmarks.cases import Case

FRACTIONS = (0.6, 0.15, 0.25)
SPLIT = {"fractions": FRACTIONS}


def history(name: str, table: pd.DataFrame, data: Mapping[str, Any], problem: Mapping[str, Any]) -> Case:
    data = {"features": "history.csv", "history": {}, **data}
    return Case(name, {"data": data, "split": SPLIT, "problem": problem}, {"history.csv": table})


def orders(underage: float, **more: Any) -> dict[str, Any]:
    return {"template": "newsvendor", "underage": underage, "overage": 1, **more}
