import numpy as np

from core.problems.custom import Custom
from core.problems.template import Setup
from core.tables import Files
from tests.core.problems.cases import Case, batch

WORKSHOP = b"""Maximize
 profit: 3 chairs + 5 tables + 2 shelves - 1.5 overtime + 10
Subject To
 wood: 2 chairs + 5 tables + 1.5 shelves <= 30
 hours: 3 chairs + 2 tables + shelves - overtime <= 20
 orders: chairs + tables >= 2
 display: shelves - tables = 1
Bounds
 chairs <= 8
 tables <= 8
 shelves <= 12
 overtime <= 6
General
 chairs tables
End
"""


def workshop(rng, items, rows, **options):
    count = 5
    template = Custom(model="workshop.lp", objective=items or None, rhs=rows or None, **options)
    typical = {"wood": 30, "hours": 20, "orders": 2, "display": 1}
    per_instance = (
        {"rhs": rng.uniform(0.7, 1.3, (count, len(rows))) * [typical[row] for row in rows]} if rows else {}
    )
    if template.penalty is not None:
        per_instance["penalty"] = np.full(count, float(template.penalty))
    per_item = {"objective": rng.normal(3, 2, count * len(items))} if items else {}
    setup = Setup(
        items or rows, {"objective": items, "rhs": rows}, files=Files(contents={"workshop.lp": WORKSHOP})
    )
    return Case(template, batch([len(items or rows)] * count, per_instance=per_instance, **per_item), setup)


def cases(rng):
    yield workshop(rng, ("shelves", "chairs"), ())
    yield workshop(rng, ("overtime", "tables", "shelves", "chairs"), ("hours", "wood"))
    yield workshop(rng, (), ("orders", "wood", "display"), predict="rhs", penalty=2)
    yield workshop(rng, ("tables", "chairs"), ("wood",), predict=("objective", "rhs"), penalty=0.8)
