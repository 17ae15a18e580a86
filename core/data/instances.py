"""Instances as arrays: what a predictor sees, what it predicts, and how that becomes a problem's parameters.

A predictor maps each *row* to some *outputs*. In the wide layout an instance is one row, and the outputs are all its
unknowns. In the other layouts a row is an item, and an instance is several rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from core.arrays import Coded, Floats, Ints, Selection, Texts, all_true, owners, picker, sums
from core.history.transform import NO_TRANSFORM, TargetTransform
from core.problems.batch import Parameters
from core.problems.binding import Parameter

if TYPE_CHECKING:
    from core.data.assignment import Assignment
    from core.history.inputs.timeline import Timeline
    from core.history.log.log import LogRows


def stretches(bounds: list[int]) -> list[slice]:
    """Return the slice from each of the rising `bounds` to the next."""
    return list(map(slice, bounds, bounds[1:]))


class Source(Protocol):
    """Unencoded data for the methods that do not learn from the inputs. It never gives a row's own targets."""

    def columns(self, names: tuple[str, ...], rows: Ints) -> Floats:
        """Return the numbers in the columns `names` for these rows, (rows, outputs), with NaN where blank."""

    def named_items(self, rows: Ints) -> Coded | None:
        """Return each row's item by its name, or None if the items have no names or are those of a history."""

    def seasons(self, rows: Ints) -> Floats:
        """Return for each row of a history its item's earlier targets of the same weekday or season.

        The shape is (rows, seasons), newest first and padded with NaN.
        """

    def timeline(self, rows: Ints) -> "Timeline":
        """Return the `Timeline` of these rows of a history: each item's values that were known when it was decided."""

    def pasts(self, rows: Ints) -> list[tuple[Floats, int]]:
        """Return a pair for each row of a history.

        It holds the item's known targets, oldest first, and how many periods after the last of them the row
        is.
        """

    def log(self, rows: Ints) -> "LogRows":
        """Return these rows as entries of a log of treatments, with each person's state and past."""

    @property
    def assignment(self) -> "Assignment":
        """How all the rows of a study's log came by their treatments."""

    def predictions(self, file: str, rows: Ints) -> Floats:
        """(rows, outputs) Predictions made elsewhere, matched by key."""


@dataclass(frozen=True)
class Features:
    """The encoded inputs of some instances, from which a policy predicts.

    A row is an instance in the wide layout, and an item in the others. A category is stored as the position of the 1
    in its one-hot encoding.

    Attributes:
        numbers: (rows, numeric inputs) Standardised, with no blanks.
        codes: (rows, categorical inputs) Positions among the `levels`, or `levels` itself for an unseen value.
        levels: The number of values of all the categorical inputs together.
        offsets: (instances + 1,) Where each instance's rows start.
        names: (instances,) The instances' names.
        source: The unencoded data, for methods that do not learn from the inputs.
        rows: (rows,) The numbers by which `source` knows these rows.
        transform: What is applied to these rows' targets before a model learns them, and undone on its predictions.

    Example:
        >>> from dflboard.testing import example_tasks
        >>> train, validation, test = example_tasks()
        >>> features = train.features
        >>> len(features), features.numbers.shape[1], features.codes.shape[1], features.levels
        (36, 1, 1, 3)
    """

    numbers: Floats
    codes: Ints
    levels: int
    offsets: Ints
    names: Texts
    source: Source
    rows: Ints
    transform: TargetTransform = NO_TRANSFORM

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def owners(self) -> Ints:
        """(rows,) The instance of each row."""
        return owners(self.offsets)

    @property
    def columns(self) -> int:
        return self.numbers.shape[1] + self.codes.shape[1]

    def average(self) -> Self:
        """Return these rows with average inputs: each number at its training mean, and no level of any category."""
        return replace(self, numbers=np.zeros_like(self.numbers), codes=np.full_like(self.codes, self.levels))

    def of_rows(self, rows: Ints) -> Self:
        """Return the features of some rows, with each row as an instance of its own."""
        singly = replace(self, offsets=np.arange(len(self.numbers) + 1), names=self.names[self.owners])
        return singly.take(rows)

    def untransformed(self) -> Self:
        """Return the same features with no target transform, for a model of something other than the targets."""
        return replace(self, transform=NO_TRANSFORM)

    @property
    def weights(self) -> Floats:
        """(rows, 1) How much each row counts in a fit, with a mean of 1."""
        return self.transform.weights(len(self.numbers))

    def take(self, instances: Selection) -> Self:
        pick, offsets = picker(self.offsets, instances)
        inputs, transform = (pick(self.numbers), pick(self.codes), self.levels), self.transform.take(pick)
        return type(self)(*inputs, offsets, self.names[instances], self.source, pick(self.rows), transform)

    def split(self, bounds: list[int]) -> list[Self]:
        """Return a view of the instances from each of the `bounds` to the next. It is quicker than a `take` of each."""
        kind, offsets, sizes = type(self), self.offsets, np.diff(self.offsets)
        are_even = all_true(sizes == sizes[0])  # then every batch's offsets are the first ones
        return [
            kind(
                self.numbers[rows],
                self.codes[rows],
                self.levels,
                offsets[: own.stop - own.start + 1]
                if are_even
                else offsets[own.start : own.stop + 1] - rows.start,
                self.names[own],
                self.source,
                self.rows[rows],
                self.transform.take(itemgetter(rows)),
            )
            for own, rows in zip(stretches(bounds), stretches(offsets[bounds].tolist()), strict=True)
        ]

    def joined(self, other: Self) -> Self:
        stacked: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)])
            for name in ("numbers", "codes", "names", "rows")
        }
        offsets = np.append(self.offsets, self.offsets[-1] + other.offsets[1:])
        return replace(self, offsets=offsets, transform=self.transform.joined(other.transform), **stacked)


@dataclass(frozen=True)
class Unknown:
    """A predicted parameter, and the slice of a predictor's outputs that gives it."""

    name: str
    parameter: Parameter
    outputs: slice
    alternatives: tuple[str, ...] = ()  # what each output is for: see `Template.alternatives`


@dataclass(frozen=True)
class Instances:
    """Some decisions to make: their inputs, their known parameters, and which parameters are to be predicted."""

    features: Features
    known: Parameters  # without the predicted parameters
    unknowns: tuple[Unknown, ...]
    wide: bool

    def __len__(self) -> int:
        return len(self.known)

    @property
    def outputs(self) -> int:
        """How many numbers a predictor gives for each row."""
        return self.unknowns[-1].outputs.stop

    @property
    def has_safe_side(self) -> bool:
        """Whether some predicted parameter has a direction in which an error is the safer one."""
        return any(unknown.parameter.cautious for unknown in self.unknowns)

    def take(self, instances: Selection) -> Self:
        return type(self)(self.features.take(instances), self.known.take(instances), self.unknowns, self.wide)

    def in_batches(self, order: Ints, bounds: list[int]) -> list[Self]:
        """Return the batches of instances `order[bounds[i]:bounds[i + 1]]`, as views of one copy.

        Known parameters that are the same in every instance, such as a graph, are not copied at all.
        """
        if self.known.are_alike:
            sizes = [end - start for start, end in pairwise(bounds)]
            firsts = {size: self.known.take(slice(0, size)) for size in set(sizes)}
            known = [firsts[size] for size in sizes]
        else:
            known = list(map(self.known.take(order).take, stretches(bounds)))
        both = zip(self.features.take(order).split(bounds), known, strict=True)
        return [type(self)(features, own, self.unknowns, self.wide) for features, own in both]

    def joined(self, other: Self) -> Self:
        return replace(
            self, features=self.features.joined(other.features), known=self.known.joined(other.known)
        )

    def assume(self, predictions: Floats) -> Parameters:
        """Return the problem's parameters with the `predictions`, (rows, outputs), in place of the unknown ones.

        With (samples, rows, outputs), the batch holds every instance under the first sample, then under the second.
        """
        samples = predictions.reshape(-1, *predictions.shape[-2:])
        batch = self.known.repeat(len(samples))
        per_item, per_instance = dict(batch.per_item), dict(batch.per_instance)
        for unknown in self.unknowns:
            values = samples[:, :, unknown.outputs]
            if self.is_pooled(unknown):
                values = sums(values, self.features.offsets, axis=1) / self.known.sizes[:, None]
            shape = (-1, values.shape[-1]) if unknown.parameter.several else (-1,)
            held = per_item if unknown.parameter.per == "item" else per_instance
            held[unknown.name] = np.ascontiguousarray(values, dtype=np.float64).reshape(shape)
        return Parameters(batch.offsets, per_item, per_instance, batch.labels)

    def noise(self, rng: np.random.Generator, samples: int) -> Floats:
        """Draw standard normal noise, (samples, rows, outputs).

        Where the rows of an instance all predict one number, they share one draw.
        """
        noise = rng.standard_normal((samples, len(self.features.rows), self.outputs))
        for unknown in filter(self.is_pooled, self.unknowns):
            noise[:, :, unknown.outputs] = noise[
                :, self.features.offsets[self.features.owners], unknown.outputs
            ]
        return noise

    def shares(self) -> Floats:
        """Return the weight of each prediction in the parameter that it gives, (rows, outputs).

        It is 1, or 1 / rows where the predictions of an instance's rows are averaged into one number.
        """
        shares = np.ones((len(self.features.rows), self.outputs))
        for unknown in filter(self.is_pooled, self.unknowns):
            shares[:, unknown.outputs] /= self.known.sizes[self.features.owners, None]
        return shares

    def is_pooled(self, unknown: Unknown) -> bool:
        """Tell whether `unknown` is one number per instance, taken as the mean of its rows' predictions."""
        return unknown.parameter.per == "instance" and not self.wide
