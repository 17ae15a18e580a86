"""The battery's and the shifts' kernels beside a kept highspy model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import cases
from benchmarks.kernels import COLUMNS, INSTANCES, saa, solves
from benchmarks.measure import table
from core.examples.registry import EXAMPLES


def quarter_hours(template: str, horizon: str = "day") -> cases.Case:
    """An example's problem on a simulated series in local time, with its changes of the clock."""
    times = pd.date_range("2014-01-01", "2015-01-01", freq="15min", tz="Europe/Berlin")[:-1]
    usual = 5 + 3 * np.sin((times.hour.to_numpy() - 6) * np.pi / 12)
    calls = np.random.default_rng(0).poisson(usual)
    column, values = ("price", 15.0 * calls - 20) if template == "battery" else ("calls", calls)
    series = pd.DataFrame({"time": times.strftime("%Y-%m-%d %H:%M"), column: values})
    history = {"horizon": horizon, "timezone": "Europe/Berlin"}
    tables = {
        "data": {"features": "series.csv", "instance": "time", "history": history},
        "problem": EXAMPLES[template].study["problem"],
    }
    return cases.Case(f"{template}, a {horizon} of quarter hours", tables, {"series.csv": series})


def every_solve() -> Iterator[list[str]]:
    for template in ("battery", "shifts"):
        yield solves(cases.example(template, f"{template}, a day of hours"))
        yield solves(quarter_hours(template))
        yield solves(quarter_hours(template, horizon="week"))


def main() -> None:
    same = "Both sides find the same optima"
    table(f"One solve, in a batch of {INSTANCES}. {same}", ["Problem", *COLUMNS], every_solve())
    scenarios = [saa(cases.example("shifts", "shifts, a day of hours"), 100)]
    table(f"One SAA decision. {same}", ["Problem", "Scenarios", *COLUMNS], scenarios)


if __name__ == "__main__":
    main()
