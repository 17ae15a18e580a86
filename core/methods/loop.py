"""The training loop that all gradient methods share. A method supplies only its loss's gradient in the predictions.

A user's own loop reaches the same gradient through `GradientMethod.evaluator`, which adds the loss's value.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field

from core.arrays import Arrays, Floats
from core.data.task import Task
from core.errors import InputError, Key
from core.methods import mirror
from core.methods.method import Method, Situation
from core.methods.neighbours import with_neighbours
from core.options.one_of import OneOf
from core.predictors.descent import BatchSize, Epochs, Gradient, LearningRate, Patience, Schedule, keep_best
from core.predictors.linear import Linear
from core.predictors.policy import Fit, Model, Policy
from core.predictors.predictor import GradientPredictor
from core.predictors.progress import Progress, without_curve
from core.predictors.registry import PREDICTORS
from core.predictors.scaling import Scaling

__all__ = ["BatchSize", "Epochs", "Gradient", "GradientMethod", "LearningRate", "Patience", "Training"]

START_RATE, START_PATIENCE = 0.005, 10  # of the first fit to squared error
_NO_GRADIENT = "this method needs a gradient, which this predictor cannot follow"

Start = Annotated[
    Literal["accurate", "checked", "random"],
    Field(
        title="Start from",
        description="accurate: a fit to squared error. checked: that fit, or its mirror image if that decides "
        "clearly better. random: random weights.",
    ),
]
Value: TypeAlias = Callable[[], Floats]
"""(instances,) A loss's value. It is worked out on request, since our own loop never needs it."""
Evaluator: TypeAlias = Callable[[Task, Floats], tuple[Floats, Value]]
"""A batch and its predictions -> the gradient, as `Gradient` gives it, and the value."""


@dataclass(frozen=True)
class Training:
    """What a `GradientMethod` is given to set up its loss for one run.

    Attributes:
        train: The training part.
        scaling: The mean and the deviations of its targets.
        start: The model from which the descent begins.
        rng: The run's random numbers. Draw all noise from it, so that a seed repeats the run.
        progress: Where to report a long set-up.
        figures: Put the method's own diagnostics here.

    Example:
        >>> from dflboard import GradientMethod, Training
        >>> class Noisy(GradientMethod):
        ...     def gradient(self, training: Training):
        ...         training.figures["noise"] = noise = 0.1 * training.unit
        ...         return lambda batch, predictions: training.rng.normal(predictions - batch.targets, noise)
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> list(Noisy(epochs=1).fit(train, validation, 0, lambda step: None).figures)
        ['noise']
    """

    train: Task
    scaling: Scaling
    start: Model
    rng: np.random.Generator
    progress: Progress
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def unit(self) -> float:
        """The standard deviation of all the training values of the first predicted parameter. It is above 0."""
        return float(self.scaling.spread[0])


class GradientMethod(Method):
    """A method that is defined by a loss. A subclass writes only `gradient`, and the shared loop does the training.

    The loop runs Adam on standardised targets, and keeps the epoch of least validation regret. Its options, such as
    `predictor`, `learning_rate` and `epochs`, are this class's fields, each with its description.

    Example:
        >>> from dflboard import GradientMethod
        >>> class Perceptron(GradientMethod):
        ...     name, title, summary = "perceptron", "Learning from wrong picks", "The structured perceptron."
        ...     def gradient(self, training):
        ...         def of(batch, predictions):
        ...             return batch.sign * (batch.slope(batch.decide(predictions))[0] - batch.solutions)
        ...         return of
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> Perceptron(epochs=3).fit(train, validation, 0, lambda step: None).epochs
        3
    """

    approach = "decision-focused"
    does = "learns from past data which forecasts lead to the best decisions"

    predictor: Annotated[GradientPredictor, OneOf("predictor", PREDICTORS, unfit=_NO_GRADIENT)] = Field(
        Linear(), title="Predictor", description="The model that turns inputs into predictions."
    )
    learning_rate: LearningRate = 0.02
    epochs: Epochs = 100
    patience: Patience = 10
    batch_size: BatchSize = 32
    start: Start = "accurate"
    start_epochs: Epochs = Field(
        100, title="Most epochs of the start", description="For a neural network's fit to squared error."
    )
    averaging: bool = Field(
        True,
        title="Average the weights",
        description="Use their mean over recent steps, which is less noisy.",
    )
    neighbours: int = Field(
        0,
        ge=0,
        le=100,
        title="Neighbours",
        description="For a linear objective with noisy values: train on each past decision's values blended with "
        "those of this many similar ones.",
    )
    own_weight: float = Field(
        0.5, ge=0, le=1, title="Own weight", description="The share of its own values in each such blend."
    )

    def resolved(self, situation: Situation) -> Self:
        if self.neighbours and not situation.template.linear:
            raise InputError(
                f"In the method '{self.name}', ",
                Key("neighbours"),
                " needs a linear objective, with only its coefficients predicted. Leave it out.",
                code="not_applicable",
            )
        return self

    @property
    def uses_learning_rate(self) -> bool:
        return self.predictor.descends_by_learning_rate

    @abstractmethod
    def gradient(self, training: Training) -> Gradient:
        """Set up the loss for one run, and return the function from a batch and its predictions to the gradient."""

    def evaluator(self, training: Training) -> Evaluator:
        """Set up the loss for one run, and return a function from a batch and its predictions to (gradient, value).

        Calling `value()` gives each instance's regret or, for a `ValuedMethod`, its loss.
        """
        gradient = self.gradient(training)
        return lambda batch, predictions: (gradient(batch, predictions), lambda: batch.regret(predictions))

    @property
    def batchwise(self) -> bool:
        """Whether the loss needs neither a pass over the data first nor the inputs, and so can be a torch loss.

        There `Training.train` is only the first batch, and batches have no `origin` and no inputs.
        """
        return False

    def fit(self, train: Task, validation: Task, seed: int, progress: Progress) -> Fit:
        rng, blended = np.random.default_rng(seed), self.with_blended_targets(train)
        start = self._start(train, validation, rng, without_curve(progress))
        fit = self.fit_from_start(
            Training(blended, Scaling.of(train), start.policy, rng, progress), validation
        )
        chosen = {"start_epochs": start.chosen["epochs"]} if "epochs" in start.chosen else {}
        return replace(fit, chosen={**chosen, **fit.chosen}, notes=start.notes)

    def fit_from_start(self, training: Training, validation: Task) -> Fit:
        """Descend from `training.start`, and keep the epoch of least validation regret."""

        def regret(model: Model) -> float:
            return float(validation.regret(model.predict(validation.features)).mean())

        fit = keep_best(self.descent(training), regret, self.schedule, training.progress, "regret")
        return replace(fit, figures=training.figures)

    def kept_start(self, epoch: int | None) -> bool:
        return epoch == 0

    def with_blended_targets(self, train: Task) -> Task:
        """The training part, with its targets blended with those of similar rows if `neighbours` asks for that."""
        return with_neighbours(train, self.neighbours, self.own_weight) if self.neighbours else train

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.learning_rate, self.batch_size, self.epochs, self.patience, self.averaging)

    def descent(self, training: Training) -> Iterator[Model]:
        """Yield the model at the start and then after each epoch, without end."""
        gradient = self.gradient(training)
        return self.predictor.descend(training.start, training.train, gradient, self.schedule, training.rng)

    def restore(self, arrays: Arrays) -> Policy:
        return self.predictor.restore(arrays)

    def warm_up(self) -> None:
        self.predictor.warm_up()

    def _start(
        self, train: Task, validation: Task, rng: np.random.Generator, progress: Progress
    ) -> Fit[Model]:
        """Fit the model that the descent begins from: random weights, or a fit to squared error, as `start` says.

        With "checked", that fit is reflected about the targets' mean if it then decides clearly better.
        """
        if self.start == "random":
            return Fit(self.predictor.untrained(train, rng))
        schedule = Schedule(START_RATE, self.batch_size, self.start_epochs, START_PATIENCE)
        fit = self.predictor.accurate_start(train, validation, schedule, rng, progress)
        if self.start == "checked" and mirror.decides_better(fit.policy, train):
            train, validation = (mirror.mirrored(part, fit.policy) for part in (train, validation))
            fit = self.predictor.accurate_start(train, validation, schedule, rng, progress)
            return replace(fit, notes=(mirror.NOTE,))
        return fit


class ValuedMethod(GradientMethod):
    """A method whose gradient is that of a loss with a value. It writes `evaluator` in place of `gradient`."""

    @abstractmethod
    def evaluator(self, training: Training) -> Evaluator: ...

    def gradient(self, training: Training) -> Gradient:
        evaluate = self.evaluator(training)
        return lambda batch, predictions: evaluate(batch, predictions)[0]
