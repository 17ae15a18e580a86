"""The interface of a method: a way to train, whose options are one `[[methods]]` table of a study."""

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
        """The most seconds that one solve over the scenarios may take."""

    def sample(self, instance: Instances, count: int) -> Floats:
        """(count, rows, outputs) Scenarios of one instance. They depend on the seed and its name alone."""


@dataclass(frozen=True)
class Situation:
    """The facts about a study from which `Method.objection` decides whether a method applies.

    Attributes:
        template: The study's problem.
        history: Whether the data is a dated history.

    Example:
        >>> from dflboard import Situation, problem
        >>> Situation(problem("top_k", k=2).template).template.linear
        True
    """

    template: Template
    history: bool = False

    @property
    def is_log(self) -> bool:
        """Whether the history is a log of people and their treatments, whose targets are lasting benefits."""
        return self.history and any(
            isinstance(self.template.bound_to(name), dict) for name in self.template.predict
        )

    @property
    def has_safe_side(self) -> bool:
        """Whether it can pay to predict too much or too little on purpose, as with a demand or a capacity."""
        return any(self.template.parameters()[name].cautious for name in self.template.predict)


def needs_model(situation: Situation) -> str | None:
    """Return why a method that reads the constraints does not apply, or None if the template has a model of them."""
    return (
        None
        if situation.template.has_model
        else "it needs the constraints, which a solver alone does not show"
    )


def needs_no_stock(situation: Situation) -> str | None:
    """Return why a method that predicts one period alone does not apply, or None if no stock carries over."""
    if situation.template.carries_over:
        return "it looks at one period alone, and cannot allow for stock that carries over. Today's practice is 'cover'"
    return None


def needs_log(situation: Situation) -> str | None:
    """Return why a method that follows people over time does not apply, or None if the data is a log."""
    return (
        None
        if situation.is_log
        else "it needs a log of the same people over time: a trial with 'history' in [data]"
    )


class Method(Options):
    """A way to train a policy. Its fields are the options of a study's `[[methods]]` table.

    A subclass gives the attributes below, `fit` and `restore`. To decline some problems, it overrides `objection`.

    Attributes:
        name: What a study calls it.
        title: Its name in plain words with no jargon, since the Brief shows it to stakeholders.
        summary: A sentence or two for the form, with the field's term.
        does: For the Brief, a plain clause that follows its title, such as "repeats ...".
        approach: Whether it trains for accuracy, trains for the decision, or stands for today's practice.
        specialised: Whether the form offers it only under "More methods".
        preferred_baseline: Whether the form proposes it as the baseline, once it is chosen.
        needs_predictions: Whether it can decide on new rows only if it is given predictions for them.

    Example:
        >>> import numpy as np
        >>> from types import SimpleNamespace
        >>> from dflboard import Fit, Method
        >>> class Line(Method):
        ...     name, title, summary = "line", "A straight line", "Least squares on the numeric inputs."
        ...     approach = "prediction-focused"
        ...     def fit(self, train, validation, seed, progress):
        ...         return Fit(self.restore({"slopes": np.linalg.lstsq(train.features.numbers, train.targets)[0]}))
        ...     def restore(self, arrays):
        ...         return SimpleNamespace(predict=lambda new: new.numbers @ arrays["slopes"], arrays=lambda: arrays)
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> policy = Line().fit(train, validation, seed=0, progress=print).policy
        >>> policy.predict(test.features).shape == test.targets.shape
        True
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    does: ClassVar[str] = ""
    approach: ClassVar[Literal["prediction-focused", "decision-focused", "practice"]]
    specialised: ClassVar[bool] = False
    preferred_baseline: ClassVar[bool] = False
    needs_predictions: ClassVar[bool] = False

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
    def compares_solvers(self) -> bool:
        """Whether it asks that all the study's methods be timed with HiGHS too."""
        return False

    @property
    def keeps_margin(self) -> bool:
        """Whether its predictions lean to the safe side, by as much as suits the study's costs of error."""
        return self.approach == "decision-focused"

    @property
    def gives_forecasts(self) -> bool:
        """Whether its predictions estimate the truth. Those of other methods serve only to reach a decision."""
        return self.approach == "prediction-focused" and not self.keeps_margin

    @property
    def predictor_name(self) -> str | None:
        return getattr(getattr(self, "predictor", None), "name", None)

    def kept_start(self, epoch: int | None) -> bool:
        """Whether a run that kept this epoch of its training ended with the fit that it started from."""
        return False

    def check(self, instances: Instances) -> None:
        """Refuse data that the method cannot decide on, before anything is queued."""

    def warm_up(self) -> None:
        """Import the libraries that `fit` needs, so that their import does not count as training time."""

    @abstractmethod
    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        """Train a policy on `train`, and settle any choices on `validation`.

        The same seed must give the same policy.
        """

    @abstractmethod
    def restore(self, arrays: Arrays) -> Policy:
        """Rebuild a stored policy from what its `arrays` returned."""
