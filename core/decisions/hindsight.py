"""One tested instance: a run's decision beside the best in hindsight."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.arrays import select
from core.data.parts import Part
from core.data.task import Task
from core.decisions import headers
from core.decisions.columns import Columns, tidied
from core.decisions.kinds.kind import Kind, Picture
from core.decisions.kinds.registry import kind_of
from core.runs.replay import Replay


@dataclass(frozen=True)
class Hindsight:
    """What a run decided for one instance, what would have been best, and the numbers behind both."""

    kind: Kind
    items: pd.DataFrame  # `Columns.table`, with `best` and true_<parameter>
    periods: pd.DataFrame | None  # `Columns.periods`, with true_<parameter> and best_<column>

    @classmethod
    def of(cls, replay: Replay, instance: str) -> Self:
        """Decide the test instance of this name again, and put the best decision in hindsight beside it."""
        number = np.flatnonzero(replay.names == instance)[:1]
        rows, offsets = select(replay.part.offsets, number)
        (task,) = replay.stage.tasks(part := Part(replay.part.rows[rows], offsets, replay.names[number]))
        replayed = replay.test.take(replay.scoring.leading_to(int(number[0])))
        decisions = replay.judge(replayed).decisions.take([len(replayed) - 1])
        forecast, dataset = task.instances.assume(replay.policy.predict(task.features)), replay.stage.dataset
        kind = kind_of(dataset.template, tidied(np.append(decisions.values, task.optimum.values)))
        columns = Columns(kind, dataset, part, task.problem, decisions, forecast)
        return cls(kind, _items(columns, task), _periods(columns, task))

    def picture(self, colour: str) -> "Picture | None":
        return self.kind.picture(self.items if self.periods is None else self.periods, colour)


def _items(columns: Columns, task: Task) -> pd.DataFrame:
    table = columns.table().drop(columns="instance")
    for name, values in columns.kind.columns(tidied(task.optimum.values)).items():
        table.insert(
            list(table).index(name) + 1, "best" if name == "decision" else headers.best(name), values
        )
    titles = {name: headers.true(name) for name in columns.dataset.template.predict}
    return pd.concat([table, columns.parameters(task.truth).rename(columns=titles)], axis=1)


def _periods(columns: Columns, task: Task) -> pd.DataFrame | None:
    if (table := columns.periods()) is None:
        return None
    unknowns = [name for name in columns.dataset.template.predict if name in task.truth.per_item]
    best = columns.kind.period_columns(task.problem, task.optimum, task.truth) or {}
    return table.drop(columns="instance").assign(
        **{headers.true(name): task.truth[name] for name in unknowns},
        **{headers.best(name): tidied(values) for name, values in best.items()},
    )
