"""How well and how fast `inventory` orders: on real histories, on the lost-sales test bed, and as items multiply.

Name the parts to run: histories, optimum or speed. `--develop` replays earlier stretches of the histories, which end
before the reported ones begin.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from benchmarks.decisions.problems import DATA
from benchmarks.measure import duration, table, timed
from benchmarks.stock_rivals import (
    HOLDING,
    LEAD,
    SHORTAGE,
    Orders,
    lightgbm_projected,
    seasonal_cover,
    weekly_costs,
)
from core.arrays import Floats
from core.data.episodes import with_stock
from core.data.task import Task
from core.predictors.policy import Policy
from core.runs.prepare import PreparedStudy
from core.runs.score import PolicyDecider, decisions_of

STRETCHES = 3
TERMS = {"template": "inventory", "lead_time": LEAD, "holding_cost": HOLDING, "shortage_cost": SHORTAGE}
# By shortage cost, the least mean cost with lead times of 1 to 4 (Zipkin, 2008), from value iteration.
OPTIMA = {
    4: (4.041, 4.395, 4.599, 4.729),
    9: (5.438, 6.094, 6.531, 6.836),
    19: (6.676, 7.664, 8.362, 8.887),
    39: (7.836, 9.106, 10.039, 10.794),
}


@dataclass(frozen=True)
class History:
    name: str
    sales: Floats  # (items, weeks) NaN where sold out
    stretch: int  # weeks that count in each replay


def histories() -> Iterator[History]:
    sales, flags = (pd.read_csv(DATA / f"vn2/{name}.csv").iloc[:, 2:] for name in ("sales", "in_stock"))
    yield History("VN2", sales.where(flags[sales.columns]).to_numpy(), 13)
    # Its last week is unfinished.
    yield History("Pharmacy", pd.read_csv(DATA / "sales/pharmacy_weekly.csv").iloc[:-1, 1:].to_numpy().T, 26)
    days = pd.read_csv(DATA / "m5/ten_products.csv").iloc[:, 1:].to_numpy(float)
    yield History("M5, by the week", days[:, days.shape[1] % 7 :].reshape(len(days), -1, 7).sum(axis=2), 26)


def case_of(sales: Floats, tested: int, problem: dict[str, object]) -> Case:
    """A study with no options but its split, which tests the last periods."""
    dates, share = pd.date_range("2001-01-01", periods=sales.shape[1], freq="7D"), tested / sales.shape[1]
    files: dict[str, pd.DataFrame | bytes] = {
        name: pd.DataFrame(values, columns=dates.strftime("%Y-%m-%d")).rename_axis("item").reset_index()
        for name, values in (("sales.csv", np.nan_to_num(sales)), ("in_stock.csv", ~np.isnan(sales)))
    }
    tables = {
        "data": {"features": "sales.csv", "item": "item", "history": {}},
        "split": _testing(share),
        "problem": problem | ({"in_stock": "in_stock.csv"} if np.isnan(sales).any() else {}),
    }
    return Case("stock", tables, files)


def _testing(share: float) -> dict[str, list[float]]:
    return {"fractions": [0.8 * (1 - share), 0.2 * (1 - share), share]}


def trained(prepared: PreparedStudy, name: str, **setting: float) -> tuple[Policy, Task]:
    """A method's policy, and the test part."""
    method, (train, validation, test) = prepared.study.method(name), prepared.tasks(setting)
    fit = prepared.scoring.fit(lambda *parts: method.fit(*parts, 0, lambda step: None), train, validation)
    return fit.policy, test


def ours(prepared: PreparedStudy, name: str, start: int) -> Orders:
    """Order each week from a count of the stock, as `decide` does."""
    (policy, test), numbers = trained(prepared, name), np.array(prepared.dataset.layout.items, dtype=int)

    def orders(week: int, stock: Floats, due: Floats) -> Floats:
        instances, placed = test.instances.take(np.array([week - start])), np.zeros(len(stock))
        items = numbers[instances.known["series"]]
        placed[items] = decisions_of(
            test.problem, policy, with_stock(instances, stock[items], due[items]), None
        ).values
        return placed

    return orders


def on_histories(develop: bool) -> Iterator[list[str]]:
    for history in histories():
        costs, weeks = [], history.sales.shape[1]
        for back in range(STRETCHES, STRETCHES + 2) if develop else range(STRETCHES):
            end = weeks - back * history.stretch
            sales, start = history.sales[:, :end], end - history.stretch - LEAD
            prepared = case_of(sales, end - start, TERMS).prepared("cover", "auto")
            policies = [rival(sales, start) for rival in (seasonal_cover, lightgbm_projected)]
            policies += [ours(prepared, name, start) for name in ("cover", "auto")]
            costs.append([weekly_costs(orders, sales, start, end).mean() for orders in policies])
            yield _row(f"{history.name}, weeks {start + LEAD + 1} to {end}", costs[-1])
        yield _row(f"**{history.name}**", np.mean(costs, axis=0).tolist())


def _row(name: str, costs: list[float]) -> list[str]:
    return [
        name,
        *(f"{cost:,.1f}" for cost in costs),
        *(f"{costs[-1] / cost - 1:+.1%}" for cost in costs[:2]),
    ]


def lost_sales_study(lead: int, items: int = 20, learned: int = 1_000, fresh: int = 25_000) -> PreparedStudy:
    """Poisson demand with a mean of 5, of which the `fresh` days are the test part."""
    demand = pd.DataFrame(np.random.default_rng(lead).poisson(5, (learned + fresh, items))).add_prefix(
        "item "
    )
    problem = TERMS | {"demands": list(demand), "lead_time": lead, "holding_cost": 1}
    demand["day"] = pd.date_range("2001-01-01", periods=len(demand))
    data = {"features": "demand.csv", "instance": "day", "history": {}}
    tables = {"data": data, "split": _testing(fresh / len(demand)), "problem": problem}
    return Case("test bed", tables, {"demand.csv": demand}).prepared("auto")


def above_optimum(prepared: PreparedStudy, shortage: int, lead: int) -> tuple[float, float]:
    """The share by which `auto` costs more than the optimum, and its standard error from 50 batch means."""
    policy, test = trained(prepared, "auto", shortage_cost=shortage)
    costs = prepared.scoring.judge(test, PolicyDecider(policy, None)).outcome.objective / test.truth.sizes
    blocks = (
        np.array([block.mean() for block in np.array_split(costs[lead:], 50)]) / OPTIMA[shortage][lead - 1]
    )
    return blocks.mean() - 1, blocks.std(ddof=1) / np.sqrt(len(blocks))


def on_test_bed() -> Iterator[list[object]]:
    for lead in range(1, 5):
        prepared = lost_sales_study(lead)
        yield [
            lead,
            *("{:+.2%} ± {:.2%}".format(*above_optimum(prepared, shortage, lead)) for shortage in OPTIMA),
        ]


def speeds() -> Iterator[list[object]]:
    """VN2's items, repeated. Only reading and deciding are timed on the most."""
    sales = next(histories()).sales
    case_of(sales[:5], 15, TERMS).prepared("auto").study.method("auto").warm_up()
    for times in (1, 10):
        case = case_of(np.tile(sales, (times, 1)), 15, TERMS)
        reading, prepared = timed(case.prepared, "auto")
        training, (policy, test) = timed(trained, prepared, "auto")
        week = test.instances.take(np.array([len(test) - 1]))
        counted = with_stock(week, week.known["usual"], np.zeros((len(week.known["usual"]), LEAD)))
        deciding, _ = timed(decisions_of, test.problem, policy, counted, None)
        yield [f"{times * len(sales):,}", *map(duration, (reading, training, deciding))]


def main() -> None:
    parts = {"histories", "optimum", "speed"}.intersection(sys.argv) or {"histories", "optimum", "speed"}
    if "histories" in parts:
        columns = [
            "History",
            "Benchmark rule",
            "LightGBM",
            "`cover`",
            "`auto`",
            "Against the rule",
            "Against LightGBM",
        ]
        table("Mean cost of a week", columns, on_histories("--develop" in sys.argv))
    if "optimum" in parts:
        table("`auto` above the optimum", ["Lead time", "Shortage cost 4", "9", "19", "39"], on_test_bed())
    if "speed" in parts:
        table("CPU time of `auto`", ["Items", "Reading", "Training", "One week's orders"], speeds())


if __name__ == "__main__":
    main()
