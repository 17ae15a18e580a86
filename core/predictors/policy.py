"""What training returns: a `Fit`, which holds a `Policy`, which is usually a predictor's `Model`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from core.arrays import Arrays, Floats
from core.data.instances import Features


class Policy(Protocol):
    """A trained predictor: it turns features into the predictions that are decided on.

    Any object with the methods `predict` and `arrays` is a policy. It works in NumPy alone, and never sees targets.

    Example:
        >>> import numpy as np
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> class FirstInput:
        ...     def predict(self, features):
        ...         return features.numbers[:, :1]
        ...     def arrays(self):
        ...         return {}
        >>> test.regret(FirstInput().predict(test.features)).shape
        (12,)
    """

    def predict(self, features: Features) -> Floats:
        """(rows, outputs) The point prediction, in the targets' units."""

    def arrays(self) -> Arrays:
        """Plain arrays from which `Method.restore` makes this policy again."""


def contributions(policy: Policy, features: Features) -> Floats:
    """Return what each input adds to a policy's predictions, (rows, columns, outputs), or 0 if it cannot say."""
    if own := getattr(policy, "contributions", None):
        return own(features)
    return np.zeros((len(features.numbers), features.columns, 1))


@dataclass(frozen=True)
class Model(ABC):
    """A predictor with its weights. It learns standardised targets, and predicts in the targets' own units."""

    centre: Floats  # (outputs,)
    scale: Floats  # (outputs,)

    @abstractmethod
    def standardised(self, features: Features) -> Floats:
        """(rows, outputs) The predictions before `centre` and `scale` are applied."""

    def predict(self, features: Features) -> Floats:
        return self.in_units(self.standardised(features), features)

    def in_units(self, standardised: Floats, features: Features) -> Floats:
        """Convert standardised predictions to the targets' own units."""
        values = self.scale * standardised
        values += self.centre
        return features.transform.undo(values)

    def contributions(self, features: Features) -> Floats:
        """Return what each input column adds to the prediction, (rows, columns, outputs), in the targets' units.

        Numeric columns come first, then categorical ones. They add up to the prediction, less that for
        `features.average()`.
        """
        return (
            self.standardised_contributions(features)
            * self.scale
            * np.asarray(features.transform.size)[..., None]
        )

    def standardised_contributions(self, features: Features) -> Floats:
        """Estimate what each input adds to the standardised prediction, (rows, columns, outputs), for any model.

        It moves from the average row to each row a column at a time, forwards and then backwards. That is exact
        where no more than two columns interact. A model that knows better overrides it.
        """
        average, split = features.average(), features.numbers.shape[1]
        added = np.zeros((len(features.numbers), features.columns, len(self.centre)))
        for order in (range(features.columns), range(features.columns)[::-1]):
            moved, before = np.zeros(features.columns, dtype=bool), self.standardised(average)
            for column in order:
                moved[column] = True
                numbers = np.where(moved[:split], features.numbers, average.numbers)
                codes = np.where(moved[split:], features.codes, average.codes)
                after = self.standardised(replace(features, numbers=numbers, codes=codes))
                added[:, column] += (after - before) / 2
                before = after
        return added

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class Attempt:
    """One of the candidates that a method trained before it chose."""

    title: str
    behind: float  # its mean regret alone, less that of what was chosen
    share: float  # its weight in what was chosen


Fitted = TypeVar("Fitted", bound=Policy, covariant=True)


@dataclass(frozen=True)
class Fit(Generic[Fitted]):
    """What `Method.fit` returns: the trained policy, and an account of its training.

    Attributes:
        policy: The trained `Policy`.
        epochs: How many passes over the training data were made.
        chosen: The options that were settled on the validation part. A refit keeps them.
        figures: Diagnostics, by name.
        title: What the policy does, where that says more than the method's title.
        notes: For the Study page, a paragraph on what training did, and then the entries of a list.
        held_out: For a method that also learns from the validation part, predictions of it by models that did not.
        tried: For a method that chooses among candidates, how each of them did. The Study page draws them.

    Example:
        >>> from types import SimpleNamespace
        >>> from dflboard import Fit
        >>> policy = SimpleNamespace(predict=lambda features: features.numbers[:, :1], arrays=dict)
        >>> Fit(policy, chosen={"strength": 0.1}).chosen
        {'strength': 0.1}
    """

    policy: Fitted
    epochs: int = 0
    chosen: Mapping[str, Any] = field(default_factory=dict)
    figures: Mapping[str, float] = field(default_factory=dict)
    title: str = ""
    notes: tuple[str, ...] = ()
    held_out: Floats | None = None
    tried: tuple[Attempt, ...] = ()
