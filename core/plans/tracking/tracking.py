"""The interface of a way to judge a plan on the outcomes that come in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from core.arrays import Floats
from core.data.instances import Instances
from core.decisions.kinds.registry import kind_of
from core.decisions.preparing import PreparedRequest
from core.errors import Notice
from core.evaluation.results import Outcomes
from core.plans.newer_data import RetrainingData
from core.plans.record import Line, Record
from core.plans.track_record import TrackRecord
from core.problems.problem import Problem
from core.problems.template import Template
from core.rows.encoding import Kind

MOST_INTERVALS = 30  # the most points of a track record at which the running interval is worked out


class Tracking(ABC):
    """A way to judge a plan from its outcomes, such as against the baseline or against a holdout."""

    # The sentence that says what becomes of a list's outcomes when another list supersedes it.
    superseded_outcomes: ClassVar[str]

    def allows_holdout(self, template: Template) -> bool:
        return False

    def with_state(self, prepared: PreparedRequest, records: Iterable[Record]) -> PreparedRequest:
        """Return the request with the state that earlier lists have left, such as the stock.

        The plan's `records` come latest first.
        """
        return kind_of(prepared.dataset.template).with_state(prepared)

    def baseline_instances(self, prepared: PreparedRequest) -> Instances:
        """Return the instances for the baseline to decide. By default they are the same as the plan's."""
        return prepared.to_decide

    def inherit_outcomes(self, record: Record, superseded: Record) -> Record:
        """Copy into a new list the outcomes of the list that it replaces, where they still hold. By default none do."""
        return record

    @abstractmethod
    def score(self, record: Record, template: Template, problem: Problem) -> Record:
        """Work out what one list achieved from its outcomes, and return the record with that in its summary, `line`."""

    @abstractmethod
    def summarise(self, record: TrackRecord) -> TrackRecord:
        """Return the track record with its means, interval and summary sentence worked out from its lists."""

    @abstractmethod
    def gain_bounds(self, record: TrackRecord) -> Floats:
        """Return the least and the most that each list can have gained over the baseline, (lists, 2), or NaN."""

    @abstractmethod
    def mean_gain(self, record: TrackRecord) -> float | None:
        """Return the mean gain per list over the baseline, from a record that `summarise` returned. None if unknown."""

    @abstractmethod
    def below_promise(
        self, lines: Sequence[Line], test: Outcomes, test_rows: float, maximise: bool
    ) -> Iterator[Notice]:
        """Warn if one run's latest lists did worse than its study's `test`, whose instances had `test_rows` rows."""

    def retraining_data(
        self, newer: RetrainingData, read_lists: Callable[[], Sequence[Record]], kinds: Mapping[str, Kind]
    ) -> RetrainingData:
        """Return the data to retrain on, corrected for the plan's own decisions. By default it is unchanged.

        A plan with a holdout adds each person's recorded chance of treatment. `read_lists` reads the plan's
        records.
        """
        return newer

    def running_gains(self, record: TrackRecord) -> pd.DataFrame:
        """Return a table with a row for each scored list: its `gain` over the baseline, and the mean gain up to there.

        `least` and `most` bound the gain, which is NaN where they differ. `mean`, `low` and `high` are the running
        mean and its interval. They are filled in on at most `MOST_INTERVALS` evenly spaced rows.
        """
        least, most = self.gain_bounds(record).T
        gain = np.where(np.isclose(least, most), least, np.nan)
        frame = record.frame().assign(gain=gain, least=least, most=most, mean=np.nan, low=np.nan, high=np.nan)
        scored = frame.index[[line.is_scored for line in record.lines]]
        points = np.linspace(0, len(scored) - 1, min(len(scored), MOST_INTERVALS)).round().astype(int)
        for last in scored[points]:
            lines = record.lines[: last + 1]
            then = self.summarise(TrackRecord(record.plan, lines, record.maximise, record.baseline_name))
            frame.loc[last, "mean"] = self.mean_gain(then)
            if then.low is not None and then.high is not None:
                frame.loc[last, ["low", "high"]] = [-then.high, -then.low]
        return frame.loc[scored].drop(columns="decided")
