"""A study's own rows, as the yardstick for new rows that look unlike them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, select
from core.data.dataset import Dataset
from core.data.instances import Features
from core.data.parameters import KnownParameters
from core.data.parts import Part
from core.problems.template import Template
from core.rows.encoding import Input
from core.runs.trained import TrainedRun
from core.study.schema import Study
from core.tables import Files

if TYPE_CHECKING:
    from core.runs.prepare import PreparedStudy

SAMPLE = 500  # rows, on which an input's part in the predictions is measured


@dataclass(frozen=True)
class StudyRows:
    """The data that a run was trained and tested on. It is read on first use, since most requests never need it."""

    study: Study
    files: Files
    trained: TrainedRun

    @cached_property
    def prepared(self) -> "PreparedStudy":
        from core.runs.prepare import prepare

        return prepare(self.study, self.files, check=False)

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @cached_property
    def template(self) -> Template:
        return self.study.problem.changed(self.trained.key.setting)

    @cached_property
    def known(self) -> KnownParameters:
        return self.dataset.known(self.template)

    @cached_property
    def whole(self) -> Part:
        """All the study's instances as one part: those for training, then validation, then the test."""
        return self.prepared.folds[-1].whole

    def latest(self, rows: int) -> Part:
        """Return the study's last instances, just enough of them to hold this many rows."""
        whole = self.whole
        first = max(int(np.searchsorted(whole.offsets, whole.offsets[-1] - rows, side="right")) - 1, 0)
        kept, offsets = select(whole.offsets, np.arange(first, len(whole)))
        return Part(whole.rows[kept], offsets, whole.names[first:])

    def features(self, part: Part) -> Features:
        return self.dataset.features(part, self.trained.encoder)

    @cached_property
    def sample(self) -> Features:
        """The inputs of a fixed random sample of the study's latest rows, each row as an instance of its own."""
        features = self.features(self.latest(100 * SAMPLE))
        return features.of_rows(np.sort(np.random.default_rng(0).permutation(len(features.rows))[:SAMPLE]))

    def input(self, name: str) -> Input:
        return next(one for one in self.dataset.inputs if one.name == name)

    def numbers(self, name: str) -> Floats:
        """An input's values, without its blanks."""
        values = self.input(name).values
        return values[~np.isnan(values)]

    def is_counter(self, name: str) -> bool:
        """Whether an input only ever rises, like a count of days, so that new values above its range are normal."""
        return bool((np.diff(self.numbers(name)) >= 0).all())
