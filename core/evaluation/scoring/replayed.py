"""Scoring by a replay in date order, where each period starts with the stock that the last one left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from core.data.episodes import Episodes, with_sales
from core.data.parts import Fold
from core.data.splits import PARTS
from core.data.task import Task
from core.errors import InputError, Key
from core.evaluation.metrics import REGRET
from core.evaluation.scoring.scoring import Decider, Judgement, Scoring, Trainer
from core.predictors.policy import Fit
from core.problems.inventory import Inventory
from core.study.schema import Study


@dataclass(frozen=True)
class ReplayedStock(Scoring):
    """Scores orders of goods that keep, by replaying the periods in order and carrying the stock forward.

    Every method starts from the same stock, and then lives with its own orders. Its regret is its whole cost.
    """

    name = "replayed"
    tracking = "stock"
    metrics = (REGRET,)

    every: int
    marks_sell_outs: bool

    @classmethod
    def of(cls, study: Study) -> Self | None:
        if not isinstance(problem := study.problem, Inventory):
            return None
        return cls(problem.every, problem.in_stock is not None or problem.in_stock_file is not None)

    def for_training(self, task: Task) -> Task:
        return Episodes.of(task, self.every).task

    def fit(self, trainer: Trainer, train: Task, validation: Task) -> Fit:
        checked = Episodes.of(validation, self.every)
        fit = trainer(self.for_training(train), checked.task)
        return fit if fit.held_out is None else replace(fit, held_out=checked.by_period(fit.held_out))

    def judge(self, task: Task, decide: Decider) -> Judgement:
        decisions = decide(with_sales(task))
        return Judgement(decisions, task.problem.outcome(decisions, task.truth))

    def counted(self, task: Task) -> slice:
        """Return the periods that are scored: all but those before every item's first order can have arrived."""
        return slice(int(task.instances.known["lead_time"].max()), None)

    def check(self, whole: Task, folds: Sequence[Fold], period: str | None) -> None:
        lead = self.counted(whole).start
        for part in reversed(PARTS):
            if (size := min(len(getattr(fold, part)) for fold in folds)) <= lead:
                raise InputError(
                    Key("lead_time"),
                    f" reaches {lead:,}, but the {part} part has only {size:,} {period}{'s' * (size > 1)}, so no order "
                    f"would arrive in it. The lead time counts {period}s. If it is right, add older data, or change ",
                    Key("folds" if len(folds) > 1 else "fractions", table="split"),
                    ".",
                    code="too_little_data",
                )

    @property
    def assumptions(self) -> Sequence[str]:
        return (
            "Each method was replayed in date order from the same opening stock, and every order arrived in full and "
            "on time. The periods before the first order could arrive are not counted.",
            "Where an item was sold out, its demand is an estimate."
            if self.marks_sell_outs
            else "The data does not say when an item was sold out, so demand may have been higher than it shows.",
        )
