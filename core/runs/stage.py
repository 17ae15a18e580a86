"""One fold of a study, encoded, and one setting on it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from core.arrays import Arrays, Floats, as_slice, side_by_side
from core.data.dataset import Dataset
from core.data.demand import with_demand_estimated
from core.data.instances import Features
from core.data.parameters import KnownParameters
from core.data.parts import Fold, Part
from core.data.splits import PARTS
from core.data.targets.targets import Observations
from core.data.task import Tally, Task
from core.problems.problem import Problem
from core.problems.template import Template
from core.rows.encoding import Encoder


@dataclass(frozen=True)
class Encoded:
    """One fold with its encoder and its targets, both fitted on its training part. Every setting shares them."""

    dataset: Dataset
    fold: Fold
    observations: Observations
    targets: Floats  # (all rows, outputs)
    _features: dict[str, Features] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, fold: Fold) -> Self:
        encoder = Encoder.fit(dataset.inputs, fold.train.rows)
        seen = Observations(
            dataset.layout, dataset.template, dataset.inputs, encoder, fold.train.rows, dataset.source
        )
        targets = side_by_side([one.values(unknown, seen) for unknown, one in dataset.targets])
        return cls(dataset, fold, seen, with_demand_estimated(targets, dataset, encoder))

    def features(self, part: Part) -> Features:
        """Return a part's encoded inputs. Those of the fold's own parts are computed once, for all the runs."""
        name = next((name for name in PARTS if getattr(self.fold, name) is part), None)
        if name is None:
            return self.dataset.features(part, self.observations.encoder)
        if name not in self._features:
            self._features[name] = self.dataset.features(part, self.observations.encoder)
        return self._features[name]


@dataclass(frozen=True)
class Stage:
    """What a run trains and tests on: one fold's encoded data, with the problem under one setting of the sweep."""

    encoded: Encoded
    template: Template
    known: KnownParameters

    @property
    def dataset(self) -> Dataset:
        return self.encoded.dataset

    @property
    def fold(self) -> Fold:
        return self.encoded.fold

    @property
    def encoder(self) -> Encoder:
        return self.encoded.observations.encoder

    @property
    def targets(self) -> Floats:
        return self.encoded.targets

    @cached_property
    def learned(self) -> Arrays:
        train = self.dataset.instances(
            self.fold.train, self.known, self.dataset.without_inputs(self.fold.train)
        )
        return self.template.learn(train.assume(self.targets[as_slice(self.fold.train.rows)]))

    def problem(self) -> Problem:
        return self.template.build(self.dataset.setup(self.template, self.learned))

    def tasks(self, *parts: Part, inputs: bool = True) -> list[Task]:
        """Return a task for each part. They share one fresh problem and one count of solves.

        With `inputs` off, their features have no columns, which saves encoding them.
        """
        problem, tally = self.problem(), Tally()
        features = self.encoded.features if inputs else self.dataset.without_inputs
        return [
            Task(
                problem,
                self.dataset.instances(part, self.known, features(part)),
                self.targets[as_slice(part.rows)],
                tally,
                later=features(self.fold.gap) if self.fold.gap and part is self.fold.train else None,
            )
            for part in parts
        ]
