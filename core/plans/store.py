"""The interface through which a plan's stored runs and record are read and written."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from core.data.dataset import Dataset
from core.errors import Notice
from core.evaluation.data_summary import DataSummary
from core.evaluation.results import Outcomes
from core.evaluation.scoring.registry import scoring_of
from core.plans.drift import UsualInputs
from core.plans.lists import by_list, current_lists
from core.plans.record import Line, Record
from core.plans.tracking.registry import TRACKINGS
from core.plans.tracking.tracking import Tracking
from core.runs.trained import TrainedRun
from core.study.schema import Study
from core.tables import Files


class StudyOnFile(Protocol):
    """A stored study, with its own copy of its files."""

    @property
    def id(self) -> int: ...

    @property
    def study(self) -> Study: ...

    @property
    def files(self) -> Files: ...

    @property
    def summary(self) -> DataSummary: ...

    def unpinned(self) -> "StudyOnFile":
        """Return the study with the current version's defaults, in place of older ones that an upgrade stored."""


@dataclass
class PlanStore(ABC):
    """One plan's stored runs and record, opened for one request."""

    name: str
    run: int  # the one in use
    seed: str  # of its holdouts
    notices: Sequence[Notice]  # about the plan itself, such as a retraining that waits

    @abstractmethod
    def study_of(self, run: int) -> StudyOnFile: ...

    @abstractmethod
    def policy_of(self, run: int) -> bytes: ...

    @abstractmethod
    def tested_run(self, run: int) -> int:
        """Return the run whose test results stand for this one: the original of a refit, or else the run itself."""

    @abstractmethod
    def test_outcomes(self, run: int, scenarios: int | None) -> Outcomes | None: ...

    @abstractmethod
    def baseline_run(self) -> int | None:
        """Return the id of the baseline's finished run that is most like the run in use, or else None."""

    @abstractmethod
    def method_titles(self) -> dict[str, str]:
        """Return, by label, what training made of the study's methods, such as the rule that `simple` chose."""

    @abstractmethod
    def usual_inputs(self) -> UsualInputs:
        """Return what the inputs were like in the study of the run in use."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[object]:
        """Keep others from changing the record. Hold this from reading a list until it is written back."""

    @abstractmethod
    def versions(self) -> list[Line]:
        """Return every version of every list, in the order in which they were recorded."""

    @abstractmethod
    def read(self, version: Line) -> Record: ...

    @abstractmethod
    def write(self, records: Sequence[Record]) -> None:
        """Store these records in one transaction, adding the new versions and updating the others."""

    @cached_property
    def stored(self) -> StudyOnFile:
        """The stored study that the plan's current run belongs to."""
        return self.study_of(self.run)

    @cached_property
    def tracking(self) -> Tracking:
        return tracking_of(self.stored.study)

    def trained(self, run: int) -> TrainedRun:
        return TrainedRun.from_bytes(self.policy_of(run))

    def lines(self) -> list[Line]:
        """Return a summary of each list that is not withdrawn: by date, or else in the order of first deciding."""
        return current_lists(self.versions())

    def in_force(self, lines: Collection[Line]) -> list[Line]:
        """Return the versions of these lists that are in force. A list that was recorded in parts has several."""
        lists = by_list(self.versions())
        return [one for line in lines for one in lists[line.key] if not one.superseded]

    def records(self, lines: Collection[Line]) -> list[Record]:
        """Read the versions of these lists that are in force."""
        return list(map(self.read, self.in_force(lines)))


def tracking_of(study: Study) -> Tracking:
    return TRACKINGS[scoring_of(study).tracking]()


def stored_dataset(stored: StudyOnFile) -> Dataset:
    """Read a stored study's data again, without the checks that it has passed."""
    study = stored.study
    return Dataset.read(stored.files, study.data, study.split, study.problem, strict=False)
