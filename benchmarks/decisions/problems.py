"""The problems on which decision quality is measured. Costs and splits were fixed before any measurement.

`PROBLEMS[name](develop)` gives a study of one fold. With `develop`, the test part is left out and the rest is split
again, so that work on a method never sees the instances that judge it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import ENERGY, Case, energy
from benchmarks.decisions.confirming import CONFIRMING
from benchmarks.decisions.shapes import FRACTIONS, SPLIT, history, orders
from core.arrays import select
from core.data.parts import Fold, Part
from core.examples.registry import EXAMPLES
from core.runs.prepare import PreparedStudy

DATA = ENERGY.parents[1]
UNOPENED = ("m5", "energy-knapsack", "thornton", *CONFIRMING)  # never for developing, not even in part


@dataclass(frozen=True)
class Benchmark:
    case: Callable[[], Case]
    simulated: bool = False
    rule: str | None = None  # the column that today's practice goes by, if there is one

    def __call__(self, develop: bool) -> PreparedStudy:
        prepared = self.case().prepared()
        return (
            PreparedStudy(prepared.study, prepared.dataset, [_without_test(prepared)])
            if develop
            else prepared
        )


def _without_test(prepared: PreparedStudy) -> Fold:
    """The training and validation parts, cut into three. Instances stay in order, and a list's groups together."""
    (fold,), layout, group = prepared.folds, prepared.dataset.layout, prepared.study.split.group
    rest, edges = Part.joined([fold.train, fold.validation]), np.cumsum(FRACTIONS[:2])
    if not layout.deals_rows:
        parts = []
        for instances in np.split(np.arange(len(rest)), np.round(edges * len(rest)).astype(int)):
            rows, offsets = select(rest.offsets, instances)
            parts.append(Part(rest.rows[rows], offsets, rest.names[instances]))
        return Fold(*parts)
    rng = np.random.default_rng(0)
    blocks, distinct = pd.factorize(layout.rows.text(group)[rest.rows] if group else rest.rows)
    dealt = np.searchsorted(edges * len(distinct), rng.permutation(len(distinct)))[blocks]
    names = ("train", "validation", "test")
    return Fold(*(layout.part(rest.rows[dealt == number], name, rng) for number, name in enumerate(names)))


def data_path(name: str) -> Path:
    if not (DATA / name).exists():
        raise SystemExit(f"This benchmark needs data that is not shipped: {DATA / name} is missing.")
    return DATA / name


def _example(name: str, **changed: Mapping[str, Any]) -> Case:
    study = EXAMPLES[name].study
    tables = {key: study[key] for key in ("data", "split", "problem") if key in study}
    return Case(name, tables | changed, EXAMPLES[name].data())


def restaurant_with_weather() -> Case:
    """The day's weather stands in for its forecast."""
    days, demands = pd.read_csv(data_path("yaz/features.csv")), pd.read_csv(data_path("yaz/targets.csv"))
    days = days.drop(columns=["weekday", "month", "year", "weekend"])
    data = {"instance": "date", "inputs": list(days.columns.drop("date"))}
    return history("restaurant-weather", days.join(demands), data, orders(3, demands=list(demands)))


def till() -> Case:
    """A bakery's twenty best sellers. NONE marks a cancelled sale."""
    sold = pd.read_csv(data_path("till/bread_basket.csv"), usecols=["Date", "Item"]).query("Item != 'NONE'")
    sold = sold[sold["Item"].isin(sold["Item"].value_counts().index[:20])]
    data = {"instance": "Date", "item": "Item", "history": {"repeats": "count", "missing": "zero"}}
    return history("till", sold, data, orders(2))


def m5() -> Case:
    """The last two years, in which all ten products were on sale."""
    sales = pd.read_csv(data_path("m5/ten_products.csv"), index_col="id").iloc[:, -730:].copy()
    return history("m5", sales.reset_index(), {"item": "id"}, orders(5))


def emergency() -> Case:
    """A doctor costs 150 an hour and sees two patients. One who is not seen within the hour costs 300."""
    roster = {"starts": [0, 4, 8, 12, 16, 20], "length": 8, "serves": 2, "wage": 150, "shortage_cost": 300}
    return history(
        "emergency",
        pd.read_csv(data_path("arrivals/emergency.csv")),
        {"instance": "time", "history": {"horizon": "day"}},
        {"template": "shifts", "demands": "arrivals", **roster},
    )


def call_list(target: str) -> Case:
    """The five in a hundred people who will have the most of it next year."""
    others = sorted({"next_doctor_visits", "next_medical_cost", "next_admissions"} - {target})
    study = EXAMPLES["call-list"].study
    return _example(
        "call-list",
        data=study["data"] | {"exclude": others},
        split=SPLIT | {"group": "person"},
        problem=study["problem"] | {"benefits": target},
    )


def _simulated(name: str, **changed: Mapping[str, Any]) -> Benchmark:
    return Benchmark(partial(_example, name, **changed), simulated=True)


PROBLEMS = {
    "restaurant": Benchmark(partial(_example, "restaurant", split=SPLIT)),
    "restaurant-weather": Benchmark(restaurant_with_weather),
    "till": Benchmark(till),
    "m5": Benchmark(m5),
    "energy-knapsack": Benchmark(energy, rule="price_forecast"),
    "battery": Benchmark(partial(_example, "battery", split=SPLIT)),
    "emergency": Benchmark(emergency),
    "calls-visits": Benchmark(partial(call_list, "next_doctor_visits"), rule="doctor_visits"),
    "calls-cost": Benchmark(partial(call_list, "next_medical_cost"), rule="medical_cost"),
    "thornton": Benchmark(partial(_example, "thornton", split=SPLIT), rule="distance_km"),
    "stocks": Benchmark(partial(_example, "stocks", split=SPLIT), rule="mean_of_20_days"),
    **{name: Benchmark(case) for name, case in CONFIRMING.items()},
    "knapsack": _simulated("knapsack", split=SPLIT),
    "set-cover": _simulated("set-cover", split=SPLIT),
    "grid": _simulated("grid"),
    "pyepo-knapsack": _simulated("pyepo-knapsack"),
    "cubic": _simulated("cubic"),
    "portfolio": replace(_simulated("portfolio"), rule="mean_of_20_days"),
    "advertising": _simulated("advertising"),
    "outreach": replace(_simulated("outreach"), rule="dropout_risk"),
}
