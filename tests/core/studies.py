"""Small studies for the engine's tests."""

import numpy as np
import pandas as pd

from core.decisions.request import DecisionRequest
from core.decisions.table import decide
from core.runs.prepare import prepare
from core.runs.train import execute
from core.study.file import parse_study
from core.tables import Files

TIMES = ("train_seconds", "inference_seconds", "highs_seconds")


def as_bytes(content):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return content.encode() if isinstance(content, str) else content


def prepared(problem, *, data=None, methods=("pfl",), files=None, **tables):
    """`features`, `targets` and `items` are frames or CSV text. Other keywords are keys of the study."""
    roles = {role: tables.pop(role) for role in ("features", "targets", "items") if role in tables}
    contents = {f"{role}.csv": content for role, content in roles.items()} | (files or {})
    data = {role: f"{role}.csv" for role in roles} | (data or {})
    study = parse_study({"seeds": 1, "data": data, "problem": problem, "methods": list(methods)} | tables)
    return prepare(study, Files(contents={name: as_bytes(content) for name, content in contents.items()}))


def run(ready, number=0):
    return execute(ready, list(ready.study.runs())[number])


def metrics(output):
    return {name: value for name, value in output.results[0].metrics.items() if name not in TIMES}


def decided(ready, output, rows, **options):
    new = Files(contents={"new.csv": as_bytes(rows)})
    return decide(
        ready.study, ready.dataset.files, output.policy, DecisionRequest(files=new, file="new.csv", **options)
    )


def long_table(days=60, items=6, seed=0):
    """A row per day and item, whose value follows x and the item's kind."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "day": np.repeat([f"{day:03}" for day in range(days)], items),
            "item": np.tile([f"i{item}" for item in range(items)], days),
            "x": rng.normal(size=days * items).round(2),
            "kind": rng.choice(["red", "green", "blue"], days * items),
            "weight": rng.integers(1, 6, days * items),
        }
    )
    noise = rng.normal(size=len(frame))
    return frame.assign(value=(10 + 2 * frame["x"] + 3 * (frame["kind"] == "red") + 2 * noise).round(2))


def sales(days=120, items=("bread", "cake", "pie"), seed=0, start="2024-01-01"):
    rng = np.random.default_rng(seed)
    dates = pd.date_range(start, periods=days)
    level = np.outer(1 + 0.5 * (dates.day_of_week >= 5), 10 * np.arange(1, len(items) + 1))
    return pd.DataFrame(
        {
            "date": np.repeat(dates.strftime("%Y-%m-%d"), len(items)),
            "product": np.tile(items, days),
            "sold": rng.poisson(level).ravel().astype(float),
        }
    )


LONG = {"instance": "day", "item": "item"}
HISTORY = {"instance": "date", "item": "product", "history": {}}
TOP_2 = {"template": "top_k", "benefits": "value", "k": 2}
KNAPSACK = {"template": "knapsack", "values": "value", "weights": "weight", "capacity": 8}
ORDERS = {"template": "newsvendor", "demands": "sold", "underage": 9, "overage": 1}
