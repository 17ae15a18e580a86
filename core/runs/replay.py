"""Replaying a stored policy on its test part, to show what it did."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Texts
from core.data.roles import target_columns
from core.data.task import Task
from core.evaluation.scoring.scoring import Judgement
from core.problems.batch import Decisions
from core.runs.prepare import PreparedStudy
from core.runs.score import PolicyDecider
from core.runs.trained import TrainedRun

POINTS = 2_000  # the most that a picture of the fit draws


class Replay:
    """A stored policy on the test part of a fold: by default the last, whose policy is the one that decides.

    `changes` replays it under other known numbers, such as another budget. `fold` counts back from -1.
    """

    def __init__(
        self,
        prepared: PreparedStudy,
        policy: bytes,
        scenarios: int | None = None,
        changes: Mapping[str, Any] | None = None,
        fold: int = -1,
    ) -> None:
        trained = TrainedRun.from_bytes(policy)
        self.stage = prepared.stage({**trained.key.setting, **(changes or {})}, prepared.folds[fold])
        self.scoring, self.part = prepared.scoring, self.stage.fold.test
        of_fold = trained if fold == -1 else TrainedRun.from_bytes(trained.earlier_folds[fold + 1])
        self.policy = of_fold.policy(prepared.study)
        self.scenarios = scenarios or trained.scenarios
        (self.test,) = self.stage.tasks(self.part)

    @property
    def names(self) -> Texts:
        return self.part.names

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
        """(instances,) The objective of each decision, signed so that more is better."""
        return self.test.sign * self._judgement.outcome.objective

    def line(self) -> tuple[pd.DataFrame, pd.DataFrame, str, str] | None:
        """Return what a chart of the fit needs, or None unless the study's only input is numeric.

        That is a frame of (input, target), a frame of (input, prediction), the input's name and the target's.
        """
        dataset = self.stage.dataset
        if len(dataset.inputs) != 1 or dataset.inputs[0].levels is not None:
            return None
        given = dataset.inputs[0].values[self.part.rows]
        order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
        shown = order[np.unique(np.linspace(0, len(order) - 1, POINTS).astype(int))]
        predictions = self.policy.predict(self.test.features)
        points = pd.DataFrame({"input": given[shown], "target": self.test.targets[shown, 0]})
        fitted = pd.DataFrame({"input": given[shown], "prediction": predictions[shown, 0]})
        target = (*target_columns(dataset.template), *dataset.template.predict)[0]
        return points, fitted, dataset.inputs[0].name, target
