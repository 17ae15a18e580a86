"""The problems on which decision quality is measured. Their costs were fixed before any measurement."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from benchmarks.cases import Case, energy, example
from benchmarks.decisions import r_packages, trials
from benchmarks.decisions.shapes import SPLIT, battery, data_path, history, orders, places
from core.examples.registry import EXAMPLES


@dataclass(frozen=True)
class Benchmark:
    case: Callable[[], Case]
    rule: str | None = None  # the column that today's practice goes by, if there is one


def _example(name: str, **changed: Mapping[str, Any]) -> Case:
    case = example(name)
    return replace(case, tables={**case.tables, **changed})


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


def published_list(name: str, benefits: str, k: int) -> Case:
    """A task of Heuton and Hughes (2026), with their split."""
    return places(name, pd.read_csv(data_path(f"lists/{name}.csv")), benefits, k)


TRIALS = {
    "thornton": Benchmark(partial(_example, "thornton", split=SPLIT), "distance_km"),
    "small-classes": Benchmark(r_packages.small_classes),
    "online-tests": Benchmark(trials.online_tests),
    "schools": Benchmark(trials.schools),
    "email-visits": Benchmark(trials.email_visits, "history"),
    "email-spend": Benchmark(trials.email_spend),
}
REAL = {
    "restaurant": Benchmark(partial(_example, "restaurant", split=SPLIT)),
    "restaurant-weather": Benchmark(restaurant_with_weather),
    "till": Benchmark(till),
    "m5": Benchmark(m5),
    "stations": Benchmark(r_packages.stations),
    "page-views": Benchmark(r_packages.page_views),
    "emergency": Benchmark(emergency),
    "bank-calls": Benchmark(r_packages.bank_calls),
    "energy-knapsack": Benchmark(energy, "price_forecast"),
    "battery": Benchmark(partial(_example, "battery", split=SPLIT)),
    "french-battery": Benchmark(partial(battery, "french-battery", "prices/entsoe_france_2022.csv")),
    "stocks": Benchmark(partial(_example, "stocks", split=SPLIT), "mean_of_20_days"),
    "calls-visits": Benchmark(partial(call_list, "next_doctor_visits"), "doctor_visits"),
    "calls-cost": Benchmark(partial(call_list, "next_medical_cost"), "medical_cost"),
    "elderly-visits": Benchmark(r_packages.elderly_visits),
    "cook-county": Benchmark(partial(published_list, "cook_county", "deaths", 100), "prev_deaths_01back"),
    "aerial-survey": Benchmark(partial(published_list, "aerial_survey", "counts", 50), "prev_counts_01back"),
    **TRIALS,
}
# These confirm. Nothing may be chosen by them, so `--develop` refuses them.
UNOPENED = {
    "late-flights": Benchmark(r_packages.late_flights),
    "finnish-battery": Benchmark(partial(battery, "finnish-battery", "prices/entsoe_finland_2025.csv")),
    "german-visits": Benchmark(r_packages.german_visits, "docvis"),
    "donors": Benchmark(r_packages.donors, "avggift"),
    "county-murders": Benchmark(r_packages.county_murders, "last_murders"),
}
PROBLEMS = REAL | UNOPENED
