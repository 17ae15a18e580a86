"""A method is one `[[methods]]` table of a study: a way to train, with its options."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Protocol, Self, TypeAlias, runtime_checkable

from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Features, Instances
from core.methods.task import Task
from core.options import Options
from core.problems.template import Template


class Policy(Protocol):
    """What training returns. It works in NumPy alone, and never sees targets."""

    def predict(self, features: Features) -> Floats:
        """(rows, outputs) The point prediction, in the targets' units."""

    def arrays(self) -> Arrays:
        """Plain arrays from which `Method.restore` makes this policy again."""


@runtime_checkable
class ScenarioPolicy(Policy, Protocol):
    """A policy that decides on several scenarios at once."""

    @property
    def time_limit(self) -> float:
        """Seconds for each solve."""

    def sample(self, instance: Instances, count: int) -> Floats:
        """(count, rows, outputs) Scenarios of one instance. They depend on the seed and its name alone."""


@dataclass(frozen=True)
class Step:
    """A report of progress. One that has an `epoch` is also a point of the training curve."""

    stage: str  # in plain words, such as "training"
    done: float  # the share of the stage, from 0 to 1
    epoch: int | None = None
    validation: float | None = None
    measure: Literal["regret", "loss"] = "regret"  # what `validation` is


Progress: TypeAlias = Callable[[Step], None]


@dataclass(frozen=True)
class Fit:
    policy: Policy
    epochs: int = 0
    chosen: Mapping[str, Any] = field(
        default_factory=dict
    )  # options settled on validation, which a refit keeps
    figures: Mapping[str, float] = field(
        default_factory=dict
    )  # diagnostics, such as the seconds of each stage


@dataclass(frozen=True)
class Range:
    """Marks a numeric option that `tune` searches, and between which values."""

    low: float
    high: float
    log: bool = True


@dataclass(frozen=True)
class Situation:
    """What decides whether a method applies."""

    template: Template
    history: bool = False


class Method(Options):
    name: ClassVar[str]
    title: ClassVar[str]  # in plain words with no jargon, since the Brief shows it to stakeholders
    summary: ClassVar[str]  # a sentence or two for the form, with the field's term
    approach: ClassVar[Literal["prediction-focused", "decision-focused", "practice"]]

    label: str = Field("", max_length=80, title="Label", description="Its name in tables and charts.")

    @classmethod
    def objection(cls, situation: Situation) -> str | None:
        """Why the method does not apply, as a clause that starts with "it", or None where it does."""
        return None

    def resolved(self, situation: Situation) -> Self:
        """This method with every default that depends on the problem filled in."""
        return self

    @property
    def counts(self) -> tuple[int, ...]:
        """The numbers of scenarios to decide on, each giving a result. Empty for a method that decides on a point."""
        return ()

    @property
    def predictor_name(self) -> str | None:
        return getattr(getattr(self, "predictor", None), "name", None)

    def check(self, instances: Instances) -> None:
        """Refuse data that the method cannot decide on, before anything is queued."""

    def warm_up(self) -> None:
        """Import what `fit` needs, so that training is timed without it."""

    @abstractmethod
    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit: ...

    @abstractmethod
    def restore(self, arrays: Arrays) -> Policy: ...
