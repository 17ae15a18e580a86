"""How training reports its progress."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Step:
    """A report of progress. One that has an `epoch` is also a point of the training curve."""

    stage: str  # in plain words, such as "training"
    done: float  # the share of the stage, from 0 to 1
    epoch: int | None = None
    validation: float | None = None
    measure: Literal["regret", "loss"] = "regret"  # what `validation` is


Progress: TypeAlias = Callable[[Step], None]


def without_curve(progress: Progress) -> Progress:
    """Wrap `progress` for a method's starting fit, so that its epochs stay out of the training curve."""
    return lambda step: progress(Step("fitting the starting point", step.done))


@dataclass(frozen=True)
class AttemptProgress:
    """The progress of one fit among several, reported as its share of them all.

    It holds its training curve back, since only the curve of the fit that is kept belongs to the run.
    """

    progress: Progress
    stage: str
    number: int  # from 0
    count: int
    curve: list[Step] = field(default_factory=list)

    def __call__(self, step: Step) -> None:
        stage = f"{self.stage}, trial {self.number + 1} of {self.count}"
        self.progress(Step(stage, (self.number + step.done) / self.count))
        if step.epoch is not None:
            self.curve.append(step)

    def report_curve(self) -> None:
        for step in self.curve:
            self.progress(replace(step, stage=self.stage, done=1.0))
