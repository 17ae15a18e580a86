"""A simulated study of each template, at a size of 1 or 10. The name says what grows."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from benchmarks.cases import Case, assignment, custom, example, history, long_table
from core.examples import offers, outreach, programme, shifts

SEED = 7  # no default was chosen on this one


def new_rows(case: Case) -> dict[str, str]:
    """The files to decide on, by their option: the study's own rows, and any count of stock."""
    return {"file": case.tables["data"]["features"]} | (
        {"stock": "stock.csv"} if "stock.csv" in case.files else {}
    )


def drawn(name: str, train: int, **settings: int) -> Callable[[int], Case]:
    return lambda size: example(name, seed=SEED, train=train * size, test=train * size // 4, **settings)


def stock(products: int, days: int = 200) -> Case:
    """Goods that keep, with a count of their stock."""
    problem = {"demands": "sold", "lead_time": 2, "holding_cost": 1, "shortage_cost": 9}
    case = history(products, days).with_problem(template="inventory", **problem)
    count = pd.DataFrame({"product": case.files["sales.csv"]["product"].unique(), "on_hand": 20, "due_1": 20})
    return replace(case, files={**case.files, "stock.csv": count.assign(due_2=0)})


def weekly_calls(people: int) -> Case:
    case = example("programme", files={"log.csv": programme.log(people, 20, people // 10, SEED)})
    return case.with_problem(**case.tables["problem"] | {"budget": people // 10})


def prices(days: int) -> Case:
    """The help line's calls have a day's rhythm, and so can stand for prices."""
    case = example("shifts", files=shifts.generate(days, SEED))
    return case.with_problem(template="battery", prices="calls", power=1, energy=2)


WORKLOADS: dict[str, Callable[[int], Case]] = {
    "top_k, inputs": lambda size: long_table(100, inputs=8 * size).with_problem(
        template="top_k", benefits="value", k=5
    ),
    "knapsack, instances": lambda size: long_table(100 * size),
    "knapsack, items": lambda size: long_table(100, items=50 * size),
    "knapsack with unknown weights, instances": drawn("knapsack", 100),
    "outreach, people": lambda size: example(
        "outreach", files={"trial.csv": outreach.trial(4_000 * size, SEED)}
    ),
    "outreach with a log, people": lambda size: weekly_calls(400 * size),
    "offers, people": lambda size: example(
        "reminders", files={"trial.csv": offers.trial(2_000 * size, SEED)}
    ),
    "newsvendor, products": lambda size: history(30 * size, 200),
    "newsvendor, days": lambda size: history(30, 200 * size),
    "inventory, products": lambda size: stock(30 * size),
    "inventory, days": lambda size: stock(30, 200 * size),
    "set_cover, instances": drawn("set-cover", 100),
    "battery, days": lambda size: prices(120 * size),
    "shifts, days": lambda size: example("shifts", files=shifts.generate(120 * size, SEED)),
    "assignment, pairs": lambda size: assignment(round(6 * size**0.5), instances=200),
    "dispatch, instances": lambda size: assignment(6, "dispatch", 200 * size),
    "shortest_path, edges": lambda size: drawn("grid", 200, side=5 if size == 1 else 15)(1),
    "tour, instances": drawn("tour", 100, nodes=10),
    "portfolio, days": lambda size: example("portfolio", seed=SEED, days=200 * size),
    "advertising, instances": drawn("advertising", 80),
    "custom, instances": lambda size: custom(instances=100 * size),
}
