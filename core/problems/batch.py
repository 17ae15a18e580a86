"""What goes into a problem and what comes out, always for a batch of instances.

Items are stored flat: instance i owns `offsets[i]:offsets[i + 1]`, so no instance is padded to another's size.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, Selection, offsets_of, picker


@dataclass(frozen=True)
class Parameters:
    """The values of a template's parameters for a batch of instances. Index it by a parameter's name.

    Items are stored flat: those of instance `i` are `offsets[i]:offsets[i + 1]`. Numbers are contiguous float64, and
    text is int64 positions in `labels`. A parameter that is marked `several` has a second axis, of columns.

    Attributes:
        offsets: (instances + 1,) Where each instance's items start.
        per_item: By name, the arrays of the shape (items,).
        per_instance: By name, the arrays of the shape (instances,).
        labels: The texts of all text parameters together, so that equal codes mean equal text.

    Example:
        >>> import numpy as np
        >>> from dflboard import Parameters
        >>> days = Parameters(np.array([0, 2, 3]), {"pay": np.array([5.0, 7.0, 4.0])})
        >>> len(days), days.sizes.tolist(), days.take([1])["pay"].tolist()
        (2, [2, 1], [4.0])
    """

    offsets: Ints
    per_item: Mapping[str, np.ndarray]
    per_instance: Mapping[str, np.ndarray] = field(default_factory=dict)
    labels: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __contains__(self, name: str) -> bool:
        return name in self.per_item or name in self.per_instance

    def __getitem__(self, name: str) -> np.ndarray:
        return self.per_item[name] if name in self.per_item else self.per_instance[name]

    @property
    def sizes(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def are_alike(self) -> bool:
        """Whether all the instances have the same items with the same values."""
        arrays = self.sizes, *self.per_item.values(), *self.per_instance.values()
        by_instance = (values.reshape(len(self), values.size // len(self)) for values in arrays)
        return all((rows == rows[0]).all() for rows in by_instance)

    def by_item(self, name: str) -> np.ndarray:
        """Return a parameter's value for each item, (items,). An instance's own value is repeated for its items."""
        return (
            self.per_item[name]
            if name in self.per_item
            else self.per_instance[name].repeat(self.sizes, axis=0)
        )

    def take(self, instances: Selection | Sequence[int]) -> Self:
        instances = _selection(instances)
        pick, offsets = picker(self.offsets, instances)
        per_item = {name: pick(values) for name, values in self.per_item.items()}
        per_instance = {name: values[instances] for name, values in self.per_instance.items()}
        return type(self)(offsets, per_item, per_instance, self.labels)

    def split(self, count: int) -> list[Self]:
        """Split the batch into at most `count` consecutive batches of about equal length, without copying."""
        if (count := min(count, len(self))) <= 1:
            return [self]
        bounds = [len(self) * part // count for part in range(count + 1)]
        return [self.take(slice(*ends)) for ends in pairwise(bounds)]

    def joined(self, other: Self) -> Self:
        return replace(
            self,
            offsets=offsets_of(np.append(self.sizes, other.sizes)),
            per_item={name: np.concatenate([own, other[name]]) for name, own in self.per_item.items()},
            per_instance={
                name: np.concatenate([own, other[name]]) for name, own in self.per_instance.items()
            },
        )

    def mean(self, name: str) -> Floats:
        """Return a parameter's mean over the instances, (items,). They must all have the same items."""
        return self[name].reshape(len(self), -1).mean(axis=0)

    def repeat(self, times: int) -> Self:
        """Return a batch that holds this whole batch several times over."""
        if times == 1:
            return self
        return replace(
            self,
            offsets=offsets_of(_repeated(self.sizes, times)),
            per_item={name: _repeated(values, times) for name, values in self.per_item.items()},
            per_instance={name: _repeated(values, times) for name, values in self.per_instance.items()},
        )

    def changed(self, **values: np.ndarray) -> Self:
        """Return this batch with other values for some of its parameters."""
        return replace(
            self,
            per_item={name: values.get(name, old) for name, old in self.per_item.items()},
            per_instance={name: values.get(name, old) for name, old in self.per_instance.items()},
        )


def _selection(instances: Selection | Sequence[int]) -> Selection:
    return instances if isinstance(instances, slice) else np.asarray(instances, dtype=np.int64)


def _repeated(values: np.ndarray, times: int) -> np.ndarray:
    return values[None].repeat(times, axis=0).reshape(times * len(values), *values.shape[1:])


@dataclass(frozen=True)
class Decisions:
    """The decisions for a batch, as `Problem.solve` returns them. An exact solver uses `Decisions.optimal`.

    Attributes:
        values: (variables,) One instance after another. Most templates have one variable per item.
        offsets: (instances + 1,) Where each instance's variables start.
        gap: (instances,) The relative gap to the best bound: finite, and 0 unless a solve hit a limit.
        fell_back: (instances,) Whether the predicted problem had no optimum, so that this is a fallback decision.

    Example:
        >>> import numpy as np
        >>> from dflboard import Decisions
        >>> decisions = Decisions.optimal(np.array([0.0, 1.0, 1.0]), offsets=np.array([0, 2, 3]))
        >>> decisions.take([0]).values.tolist()
        [0.0, 1.0]
    """

    values: Floats
    offsets: Ints
    gap: Floats
    fell_back: Bools

    @classmethod
    def optimal(cls, values: Floats, offsets: Ints) -> Self:
        """Make the decisions of an exact solver, which have no gap and are no fallbacks.

        `values` is (variables,), one instance after another. With a variable per item, `offsets` is the batch's own.
        """
        return cls(values, offsets, np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1, dtype=bool))

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        if len(batches) == 1:
            return batches[0]
        return cls(
            np.concatenate([batch.values for batch in batches]),
            offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches])),
            np.concatenate([batch.gap for batch in batches]),
            np.concatenate([batch.fell_back for batch in batches]),
        )

    def put(self, instance: int, one: Self) -> None:
        """Overwrite the decision of `instance` with that of `one`, a batch of a single instance."""
        self.values[self.offsets[instance] : self.offsets[instance + 1]] = one.values
        self.gap[instance], self.fell_back[instance] = one.gap[0], one.fell_back[0]

    def take(self, instances: Selection | Sequence[int]) -> Self:
        instances = _selection(instances)
        pick, offsets = picker(self.offsets, instances)
        return type(self)(pick(self.values), offsets, self.gap[instances], self.fell_back[instances])


@dataclass(frozen=True)
class Outcome:
    """What a batch of decisions achieves once the truth is known, as `Problem.outcome` returns it.

    Attributes:
        objective: (instances,) The objective under the true parameters, after any correction and penalty.
        corrected: (instances,) Whether the decision was infeasible and needed correction.

    Example:
        >>> import numpy as np
        >>> from dflboard import Outcome
        >>> Outcome.uncorrected(np.array([7.0, 4.0])).corrected.tolist()
        [False, False]
    """

    objective: Floats
    corrected: Bools

    @classmethod
    def uncorrected(cls, objective: Floats) -> Self:
        return cls(objective, np.zeros(len(objective), dtype=bool))
