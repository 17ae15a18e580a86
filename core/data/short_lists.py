"""A log as methods see it: each period's people dealt into short lists, each with its share of the limits.

A log has few periods, each with many people, and methods learn better and faster from many small instances.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, order_by
from core.data.parameters import scaled_limit
from core.data.resting import places
from core.data.task import Task
from core.problems.batch import Parameters
from core.problems.binding import GROWTH, Parameter

FEWEST_PEOPLE, FEWEST_PLACES = 200, 10  # on one list


@dataclass(frozen=True)
class ShortLists:
    """A task of whole periods regrouped into short lists. The same people make a list in every period."""

    task: Task
    order: Ints  # (its rows,) where each was among the periods' rows
    size: int  # how many rows the periods have

    @classmethod
    def of(cls, periods: Task, marks: Mapping[str, Parameter]) -> Self:
        """Deal the rows that could have been treated. `marks` describe the template's parameters.

        The lists of one set of people lie together, so that a cross-validation in blocks keeps people apart.
        """
        features, known = periods.features, periods.instances.known
        kept = np.flatnonzero(features.source.assignment.in_running[features.rows])
        kept = kept if len(kept) else np.arange(len(features.rows))
        sizes, period = np.bincount(features.owners[kept], minlength=len(periods)), features.owners[kept]
        room = min(np.median(sizes) / FEWEST_PEOPLE, np.median(places(known)) / FEWEST_PLACES)
        # Those who must be chosen might not fit into a share of the budget.
        count = 1 if "least" in known else max(int(room), 1)
        lists = features.source.log(features.rows[kept]).people % count * np.int64(len(periods)) + period
        by_list = order_by(lists)
        order, starts = kept[by_list], np.flatnonzero(np.diff(lists[by_list], prepend=-1))
        offsets, source = np.append(starts, len(order)), period[by_list][starts]

        per_instance = {name: values[source] for name, values in known.per_instance.items()}
        for name in (name for name in per_instance if marks[name].limit):
            per_instance[name] = scaled_limit(
                per_instance[name], marks[name], np.diff(offsets), sizes[source]
            )
        per_instance[GROWTH] = np.diff(offsets) / sizes[source]
        per_item = {name: values[order] for name, values in known.per_item.items()}
        instances = replace(
            periods.instances,
            features=replace(features.of_rows(order), offsets=offsets, names=features.names[source]),
            known=Parameters(offsets, per_item, per_instance, known.labels),
        )
        task = Task(periods.problem, instances, periods.targets[order], periods.tally, later=periods.later)
        return cls(task, order, len(features.rows))

    def by_period(self, values: Floats) -> Floats:
        """Put values (rows, outputs) back in the order of the periods' rows, with 0 for those on no list."""
        placed = np.zeros((self.size, values.shape[1]))
        placed[self.order] = values
        return placed
