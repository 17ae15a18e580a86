"""One tested instance: a run's decision beside the best in hindsight."""

import numpy as np
import pandas as pd

from core.arrays import select
from core.data.parts import Part
from core.data.task import Task
from core.decisions.columns import decision_table, item_table, period_columns, period_table
from core.problems.batch import Decisions, Parameters
from core.problems.offered import names_given
from core.runs.replay import Replay
from core.runs.score import decisions_of


def beside_best(replay: Replay, name: str) -> pd.DataFrame:
    """One instance's decision beside the best in hindsight, with the numbers behind both."""
    part, task, decided, predicted = _replayed(replay, name)
    problem, dataset = task.problem, replay.stage.dataset
    table = decision_table(dataset, part, problem, decided, predicted).drop(columns="instance")
    best, offers = task.optimum.values + 0.0, dataset.template.offer_names
    table.insert(2, "best", np.sign(best) if offers else best)
    if offers:
        table.insert(4, "best_offer", pd.Categorical(names_given(best, offers), ["", *offers]))
    if problem.variables() is not None:
        return table
    truth = item_table(dataset.template, task.truth, decided).rename(
        columns={key: f"true_{key}" for key in dataset.template.predict}
    )
    return pd.concat([table, truth], axis=1)


def periods_beside_best(replay: Replay, name: str) -> pd.DataFrame | None:
    """One instance's `period_table`, with true_<parameter>, and best_<column> for the best in hindsight."""
    part, task, decided, predicted = _replayed(replay, name)
    table = period_table(replay.stage.dataset, part, task.problem, decided, predicted)
    if table is None:
        return None
    unknowns = [key for key in replay.stage.template.predict if key in task.truth.per_item]
    best = period_columns(task.problem, task.optimum, task.truth)
    return table.drop(columns="instance").assign(
        **{f"true_{key}": task.truth[key] for key in unknowns},
        **{f"best_{column}": values for column, values in best.items()},
    )


def _replayed(replay: Replay, name: str) -> tuple[Part, Task, Decisions, Parameters]:
    """One instance, with the policy's decision and its prediction."""
    number = np.flatnonzero(replay.names == name)[:1]
    rows, offsets = select(replay.part.offsets, number)
    (task,) = replay.stage.tasks(part := Part(replay.part.rows[rows], offsets, replay.names[number]))
    decided = decisions_of(task.problem, replay.policy, task.instances, replay.scenarios)
    return part, task, decided, task.instances.assume(replay.policy.predict(task.features))
