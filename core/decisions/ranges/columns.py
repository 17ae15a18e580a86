"""The forecast and its range as columns beside some decisions, and what a schedule is expected to achieve."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.arrays import select
from core.data.parts import Part
from core.data.task import Tally, Task
from core.decisions import headers
from core.decisions.columns import Columns, tidied
from core.decisions.preparing import PreparedRequest
from core.problems.batch import Parameters

if TYPE_CHECKING:
    from core.decisions.ranges.forecaster import Forecaster

MOST_ROWS = 30_000  # to learn from, unless `FEWEST_INSTANCES` have more
FEWEST_INSTANCES = 8
ENOUGH_PERIODS = 100  # a new history that is this long does without the study's rows
DRAWS = 50


@dataclass(frozen=True)
class Ranges:
    """Forecasts for a request's rows. They take time, so they are made only when asked for."""

    prepared: PreparedRequest
    columns: Columns

    @property
    def exist(self) -> bool:
        """False where the true values are never seen, as with one person's benefit in a trial."""
        return all(targets.observed for _, targets in self.prepared.dataset.targets)

    @property
    def fit_decisions(self) -> bool:
        """Whether each decision has a forecast. Shifts have none, since the forecasts are of their periods."""
        return self.exist and bool(self.columns.predictions)

    @cached_property
    def of_decisions(self) -> pd.DataFrame:
        """The `headers.RANGE` columns, row by row with the decisions. They are of the first predicted parameter."""
        laid_out = {name: replace(self.columns, forecast=one) for name, one in self._parameters.items()}
        return pd.DataFrame(
            {name: tidied(next(iter(one.predictions.values()))) for name, one in laid_out.items()}
        )

    @cached_property
    def of_periods(self) -> pd.DataFrame:
        """The same columns, row by row with a schedule's periods."""
        unknown = next(
            name for name in self.prepared.dataset.template.predict if name in self.prepared.forecast.per_item
        )
        return pd.DataFrame({name: tidied(one[unknown]) for name, one in self._parameters.items()})

    @cached_property
    def expected(self) -> float:
        """The mean objective of all the decisions together, over the values that the forecast allows.

        Each number's draws come in rising order, which is exact for an objective that is a sum over the periods.
        """
        instances, problem, decisions = self.prepared.instances, self.prepared.problem, self.columns.decisions
        draws = self._forecaster.draws(instances.features, DRAWS)
        return float(
            np.mean([problem.outcome(decisions, instances.assume(one)).objective.sum() for one in draws])
        )

    @cached_property
    def _parameters(self) -> dict[str, Parameters]:
        instances = self.prepared.instances
        made = self._forecaster.forecast(instances.features)
        return dict(zip(headers.RANGE, map(instances.assume, (made.mean, made.low, made.high)), strict=True))

    @cached_property
    def _forecaster(self) -> "Forecaster":
        from core.decisions.ranges.forecaster import Forecaster

        return Forecaster.fitted(rows_to_learn_from(self.prepared), self.prepared.dataset.history is not None)


def rows_to_learn_from(prepared: PreparedRequest) -> Task:
    """Return the newest rows with true values: a new history's own past if that is long enough, or else the study's."""
    dataset, study = prepared.dataset, prepared.study_rows
    past = dataset.history.coming[0] if dataset.history else 0  # how many instances have their values
    if dataset.history and (past >= ENOUGH_PERIODS or past >= len(study.whole)):
        part = _newest(dataset.layout.whole(), past)
        targets, known = dataset.history.targets[part.rows, None], prepared.known
    else:
        dataset, part = study.dataset, _newest(study.whole, len(study.whole))
        targets, known = study.prepared.targets[part.rows], study.known
    instances = dataset.instances(part, known, dataset.features(part, prepared.trained.encoder))
    return Task(prepared.problem, instances, targets, Tally())


def _newest(whole: Part, end: int) -> Part:
    """Return the last instances before the position `end`, as many as `MOST_ROWS` allows."""
    first = int(np.searchsorted(whole.offsets, whole.offsets[end] - MOST_ROWS))
    kept = np.arange(max(min(first, end - FEWEST_INSTANCES), 0), end)
    rows, offsets = select(whole.offsets, kept)
    return Part(whole.rows[rows], offsets, whole.names[kept])
