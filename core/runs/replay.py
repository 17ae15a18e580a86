"""Replaying a stored policy on its test part, to show what it did."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Texts, select
from core.data.parts import Part
from core.data.roles import target_columns
from core.data.task import Task
from core.evaluation.scoring.scoring import Judgement
from core.problems.batch import Decisions, Parameters
from core.problems.offered import names_given
from core.runs.decision_table import decision_table, item_table, period_columns, period_table
from core.runs.prepare import Prepared
from core.runs.score import PolicyDecider, decisions_of
from core.runs.trained import Trained

POINTS = 2_000  # the most that a picture of the fit draws


class Replay:
    """With folds this is the last fold, whose policy a run keeps. `changes` replays under other known numbers."""

    def __init__(
        self,
        prepared: Prepared,
        policy: bytes,
        scenarios: int | None = None,
        changes: Mapping[str, Any] | None = None,
    ) -> None:
        trained = Trained.from_bytes(policy)
        self.stage = prepared.stage({**trained.key.setting, **(changes or {})}, prepared.folds[-1])
        self.scoring, self._part = prepared.scoring, self.stage.fold.test
        self.policy = trained.policy(prepared.study)
        self.scenarios = scenarios or trained.scenarios
        (self.test,) = self.stage.tasks(self._part)

    @property
    def names(self) -> Texts:
        return self._part.names

    def judge(self, task: Task) -> Judgement:
        """Let the policy decide some instances, and judge its decisions as the study did."""
        return self.scoring.judge(task, PolicyDecider(self.policy, self.scenarios))

    @cached_property
    def _judgement(self) -> Judgement:
        return self.judge(self.test)

    @property
    def decisions(self) -> Decisions:
        return self._judgement.decisions

    @property
    def achieved(self) -> Floats:
        """(instances,) Signed so that more is better."""
        return self.test.sign * self._judgement.outcome.objective

    def instance(self, name: str) -> pd.DataFrame:
        """One instance's decision beside the best in hindsight, with the numbers behind both."""
        part, task, decided, predicted = self._replayed(name)
        problem, dataset = task.problem, self.stage.dataset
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

    def periods(self, name: str) -> pd.DataFrame | None:
        """One instance's `period_table`, with true_<parameter>, and best_<column> for the best in hindsight."""
        part, task, decided, predicted = self._replayed(name)
        table = period_table(self.stage.dataset, part, task.problem, decided, predicted)
        if table is None:
            return None
        unknowns = [key for key in self.stage.template.predict if key in task.truth.per_item]
        best = period_columns(task.problem, task.optimum, task.truth)
        return table.drop(columns="instance").assign(
            **{f"true_{key}": task.truth[key] for key in unknowns},
            **{f"best_{column}": values for column, values in best.items()},
        )

    def line(self) -> tuple[pd.DataFrame, pd.DataFrame, str, str] | None:
        """For one numeric input: the true points, the fitted line, and the names of both axes."""
        dataset = self.stage.dataset
        if len(dataset.inputs) != 1 or dataset.inputs[0].levels is not None:
            return None
        given = dataset.inputs[0].values[self._part.rows]
        order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
        shown = order[np.unique(np.linspace(0, len(order) - 1, POINTS).astype(int))]
        predictions = self.policy.predict(self.test.features)
        points = pd.DataFrame({"input": given[shown], "target": self.test.targets[shown, 0]})
        fitted = pd.DataFrame({"input": given[shown], "prediction": predictions[shown, 0]})
        target = (*target_columns(dataset.template), *dataset.template.predict)[0]
        return points, fitted, dataset.inputs[0].name, target

    def _replayed(self, name: str) -> tuple[Part, Task, Decisions, Parameters]:
        """One instance, with the policy's decision and its prediction."""
        number = np.flatnonzero(self.names == name)[:1]
        rows, offsets = select(self._part.offsets, number)
        (task,) = self.stage.tasks(part := Part(self._part.rows[rows], offsets, self.names[number]))
        decided = decisions_of(task.problem, self.policy, task.instances, self.scenarios)
        return part, task, decided, task.instances.assume(self.policy.predict(task.features))
