"""A method is one `[[methods]]` table of a study: a way to train, with its options."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol, Self, runtime_checkable

from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.instances import Instances
from core.data.task import Task
from core.options import Options
from core.predictors.policy import Fit, Policy
from core.predictors.progress import Progress
from core.problems.template import Template


@runtime_checkable
class ScenarioPolicy(Policy, Protocol):
    """A policy that decides on several scenarios at once."""

    @property
    def time_limit(self) -> float:
        """Seconds for each solve."""

    def sample(self, instance: Instances, count: int) -> Floats:
        """(count, rows, outputs) Scenarios of one instance. They depend on the seed and its name alone."""


@dataclass(frozen=True)
class Situation:
    """What decides whether a method applies."""

    template: Template
    history: bool = False


def needs_model(situation: Situation) -> str | None:
    """The objection of a method that reads the problem's constraints."""
    return (
        None
        if situation.template.has_model
        else "it needs the constraints, which a solver alone does not show"
    )


class Method(Options):
    name: ClassVar[str]
    title: ClassVar[str]  # in plain words with no jargon, since the Brief shows it to stakeholders
    summary: ClassVar[str]  # a sentence or two for the form, with the field's term
    does: ClassVar[str] = ""  # for the Brief: a plain clause that follows its title, such as "repeats ..."
    approach: ClassVar[Literal["prediction-focused", "decision-focused", "practice"]]
    specialised: ClassVar[bool] = False  # the form offers it under "More methods"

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
    def keeps_margin(self) -> bool:
        """Whether its predictions lean to the safe side, by as much as suits the study's costs of error."""
        return self.approach == "decision-focused"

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
