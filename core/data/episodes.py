"""A history of stock as methods see it: episodes to train on, and an outlook to predict.

Periods depend on each other through the stock, so they can be neither shuffled nor judged apart. An *episode* is one
item over a stretch of periods, replayed from an opening stock. Episodes are independent, so every method can train on
them as on any other instances.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, order_by
from core.data.instances import Instances, Unknown
from core.data.task import Task
from core.problems.batch import Parameters
from core.problems.binding import Parameter

# A safety margin belongs on the second alone. On the first, it would count once for each period of the lead time.
OUTLOOK = (
    Unknown("until_arrival", Parameter(predictable=True, least=0, counts=True), slice(0, 1)),
    Unknown("on_arrival", Parameter(predictable=True, least=0, counts=True, cautious=1), slice(1, 2)),
)
# An episode lasts this many periods, or this many times an order's reach, so that its two ends matter little.
SHORTEST, REACHES = 26, 8


def with_sales(task: Task) -> Task:
    """Return an inventory task whose unknowns are two mean demands per period, which an order is placed from.

    One is until an order placed now arrives, and the other from then until the next does. `targets` still holds
    the true sales. They are also copied to the known parameter `sales`, for the replay.
    """
    return replace(task, instances=_with_outlook(task.instances, sales=task.targets[:, 0]))


def with_stock(instances: Instances, on_hand: Floats, due: Floats) -> Instances:
    """Return inventory instances that order from a stock count, and predict the demand until and after arrival.

    `on_hand` is (rows,), and negative for backorders. `due` (rows, periods) is what is on order, and `due[:,
    0]` arrives at the start of the period that is decided.
    """
    return _with_outlook(instances, on_hand=on_hand, due=due)


@dataclass(frozen=True)
class Episodes:
    """An inventory task regrouped so that each instance is an episode: one item over consecutive periods.

    The earliest episodes come first.
    """

    task: Task  # its targets are the outlook that came true
    order: Ints  # (rows,) where each of its rows was among the periods'

    @classmethod
    def of(cls, periods: Task, every: int) -> Self:
        from core.problems.inventory.replay import (
            true_outlook,  # imported late, since the pages need no Numba
        )

        known, features = with_sales(periods).instances.known, periods.features
        length = max(SHORTEST, REACHES * (int(known["lead_time"].max()) + every))
        stretches = features.owners * max(len(periods) // length, 1) // len(periods)
        order = order_by(stretches, known["series"])
        afresh = np.diff(stretches[order], prepend=-1).astype(bool)
        afresh |= np.diff(known["series"][order], prepend=-1).astype(bool)
        offsets = np.append(np.flatnonzero(afresh), len(order))

        rows = features.of_rows(order)
        per_item = {name: values[order] for name, values in known.per_item.items()}
        per_item |= {
            "afresh": afresh,
            "series": np.zeros_like(order),
        }  # one after another, they share a pipeline
        instances = replace(
            periods.instances,
            features=replace(rows, offsets=offsets, names=rows.names[afresh]),
            known=Parameters(offsets, per_item, {"every": np.full(len(offsets) - 1, float(every))}),
            unknowns=OUTLOOK,
        )
        targets = true_outlook(known, known["sales"], every)[order]
        return cls(Task(periods.problem, instances, targets, periods.tally), order)

    def by_period(self, values: Floats) -> Floats:
        """Reorder values (rows, ...) from the order of the episodes' rows to that of the original task's."""
        return values[np.argsort(self.order)]


def _with_outlook(instances: Instances, **per_item: Floats) -> Instances:
    known = replace(instances.known, per_item={**instances.known.per_item, **per_item})
    return replace(instances, known=known, unknowns=OUTLOOK)
