"""The interface of a way of scoring. Its defaults suit independent decisions whose true parameters are known."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from core.arrays import Floats, Ints, picker
from core.data.dataset import Dataset
from core.data.groups import tested_groups
from core.data.parts import Fold
from core.data.task import Task
from core.evaluation.comparison import Comparison
from core.evaluation.contenders import Contender
from core.evaluation.data_summary import DataSummary
from core.evaluation.doubts import Doubts
from core.evaluation.log_summary import LogSummary
from core.evaluation.metrics import REGRET, Metric
from core.evaluation.results import Outcomes
from core.predictors.policy import Fit
from core.problems.batch import Decisions, Outcome
from core.rows.options import Split
from core.study.schema import Study

# Makes the decisions for a part of the data, or for some instances that `Task.take` took from it.
Decider = Callable[[Task], Decisions]
# Trains a method on a training part and a validation part.
Trainer = Callable[[Task, Task], Fit]


class Judgement(NamedTuple):
    """The decisions that were made for some instances, and what they achieved."""

    decisions: Decisions
    outcome: Outcome


class Scoring(ABC):
    """How a study's decisions are judged, which metrics mean something then, and which instances are independent."""

    name: ClassVar[str]
    metrics: ClassVar[tuple[Metric, ...]]  # those that mean something, in the order in which they are offered
    # If `metrics` lacks regret: why a decision cannot be measured against the best in hindsight.
    why_no_regret: ClassVar[str] = ""
    whole_amounts: ClassVar[bool] = (
        False  # whether gains are written as whole numbers, since they count people
    )
    sees_truth: ClassVar[bool] = (
        True  # whether each item's true value is seen, so that a range can be checked
    )
    achieved_title: ClassVar[str] = "Total"  # stands before the units of what a decision achieved
    tracking: ClassVar[str] = "baseline"  # how a plan of such a study is judged: see `core.plans.tracking`

    @classmethod
    @abstractmethod
    def of(cls, study: Study) -> Self | None:
        """Return the scoring for this study, or None if this way of scoring does not apply to it."""

    def check(self, whole: Task, folds: Sequence[Fold], period: str | None) -> None:
        """Refuse `folds` of the `whole` data that this scoring cannot judge. By default all are accepted.

        `period` is a history's noun, such as "week".
        """
        return

    def summarise(self, whole: Callable[[], Task]) -> LogSummary | None:
        """Return what the verdict must know of a log, or None for other data. Calling `whole` loads all the data."""
        return None

    def for_training(self, task: Task) -> Task:
        """Return a part of the data in the form that methods train on, with independent instances.

        By default it is unchanged.
        """
        return task

    def fit(self, trainer: Trainer, train: Task, validation: Task) -> Fit:
        """Train a method on these parts, as `for_training` gives them."""
        return trainer(self.for_training(train), self.for_training(validation))

    def counted(self, task: Task) -> slice:
        """Return which of a task's instances are scored, as a slice. By default, all of them."""
        return slice(None)

    def leading_to(self, instance: int) -> Ints:
        """Return the instances of a part that must be decided to know this one's decision. By default, only itself."""
        return np.array([instance])

    def judge(self, task: Task, decide: Decider) -> Judgement:
        """Decide all the instances of a part of the data, and find what each decision achieved.

        By default they are decided at once, and each is judged by itself. Where a decision changes the next one's
        situation, replay them in date order instead: call `decide` on one period at a time, and carry the state on.
        """
        decisions = decide(task)
        return Judgement(decisions, task.problem.outcome(decisions, task.truth))

    @property
    def has_regret(self) -> bool:
        return REGRET in self.metrics

    def headline(self, outcomes: Sequence[Outcomes]) -> Metric:
        """Return the metric to show first, given all the results. It must rank the methods as the verdict does."""
        return self.metrics[0]

    def is_sequential(self, dataset: Dataset, split: Split) -> bool:
        """Whether neighbouring instances may be alike, so that intervals must allow for autocorrelation."""
        return split.kind == "ordered" or dataset.layout.times is not None

    def groups(self, dataset: Dataset, split: Split, folds: Sequence[Fold]) -> Ints | None:
        """(rows,) Each tested row's group, if only whole groups are independent of each other. Otherwise None."""
        return tested_groups(dataset, split, folds)

    @property
    def unit(self) -> str | None:
        """The column that names the `groups`, unless the split does."""
        return None

    def doubts(
        self, baseline: Contender, compared: Mapping[Contender, Comparison], data: DataSummary
    ) -> Doubts:
        """Return the reasons why the rivals' leads over the baseline may be no real gains."""
        return Doubts()

    @property
    def assumptions(self) -> Sequence[str]:
        """Return the assumptions behind the results, as plain sentences for the Brief."""
        return ()


def deciding_on(predictions: Floats) -> Decider:
    """Return a decider that uses these ready-made predictions in place of a model's.

    They are (rows, outputs), for a whole part of the data.
    """

    def decide(task: Task) -> Decisions:
        every_output = np.broadcast_to(predictions, (len(predictions), task.instances.outputs)).copy()
        if task.origin is None:
            return task.decide(every_output)
        whole, instances = task.origin
        pick, _ = picker(whole.features.offsets, instances)
        return task.decide(pick(every_output))

    return decide
