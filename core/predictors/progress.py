"""How training reports its progress."""

from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from core.activity import Watch


@dataclass(frozen=True)
class Step:
    """One report of a method's progress. A report that has an `epoch` is also a point of the training curve.

    Attributes:
        stage: What is being done, in plain words, such as "training".
        done: The share of the stage that is done, from 0 to 1.
        epoch: The passes over the training data so far.
        validation: The score on the validation part after that epoch.
        measure: Whether that score is a regret or a loss.

    Example:
        >>> from dflboard import Step
        >>> Step("training", done=0.3, epoch=3, validation=1.7).measure
        'regret'
    """

    stage: str
    done: float
    epoch: int | None = None
    validation: float | None = None
    measure: Literal["regret", "loss"] = "regret"

    def tell(self, watch: Watch) -> None:
        """Pass this report on to whoever words the progress. Training by epochs may stop early."""
        watch.at(self.stage, float(self.done), may_end_early=self.epoch is not None)


class Progress(Protocol):
    """A function that `Method.fit` calls to report how far it is. The pages show the reports as a bar and a curve.

    Args:
        step: The report.

    Example:
        >>> from dflboard import Progress, Step
        >>> progress: Progress = lambda step: print(f"{step.stage}: {step.done:.0%}")
        >>> progress(Step("training", 0.25))
        training: 25%
    """

    def __call__(self, step: Step, /) -> None: ...


def without_curve(progress: Progress) -> Progress:
    """Wrap `progress` for a method's starting fit, so that its epochs stay out of the training curve."""
    return lambda step: progress(Step("fitting the starting point", step.done))


@dataclass(frozen=True)
class AttemptProgress:
    """A `Progress` callback for one of `count` fits, which reports how far they all are together.

    It holds this fit's training curve back until `report_curve`, since a run shows only the curve of the fit it
    keeps.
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
