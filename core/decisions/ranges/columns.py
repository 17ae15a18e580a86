"""The forecast and its range as columns beside some decisions, and what a schedule is expected to achieve."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.arrays import Floats, select
from core.data.dataset import Dataset
from core.data.parts import Part
from core.data.task import Tally, Task
from core.decisions import headers
from core.decisions.columns import Columns, tidied
from core.decisions.preparing import PreparedRequest
from core.evaluation.scoring.registry import scoring_of
from core.problems.batch import Parameters

if TYPE_CHECKING:
    from core.decisions.ranges.forecaster import Forecaster

MOST_ROWS = 30_000  # to learn from, unless `FEWEST_INSTANCES` have more
FEWEST_INSTANCES = 8
ENOUGH_PERIODS = 100  # a new history that is this long does without the study's rows
DRAWS = 50


@dataclass(frozen=True)
class Ranges:
    """The forecasts and their 80% ranges for a request's rows. They take time, so they are made only on demand."""

    prepared: PreparedRequest
    columns: Columns

    @property
    def exist(self) -> bool:
        """Whether forecasts with ranges can be made for this study.

        They are learned from true values, which a trial never shows for one person's benefit.
        """
        return scoring_of(self.prepared.study_rows.study).sees_truth

    @property
    def fit_decisions(self) -> bool:
        """Whether a forecast can be shown on each row of the decisions.

        It cannot for shifts, since only their periods are forecast.
        """
        return self.exist and bool(self.columns.predictions)

    @property
    def fit_periods(self) -> bool:
        """Whether a forecast can be shown on each row of a schedule's table of periods."""
        return self.exist and self.prepared.dataset.template.predict[0] in self.prepared.forecast.per_item

    @cached_property
    def of_decisions(self) -> pd.DataFrame:
        """A table of the forecast and the ends of its range (`headers.RANGE`), with a row for each decision.

        They are of the first predicted parameter.
        """
        laid_out = {name: replace(self.columns, forecast=one) for name, one in self._parameters.items()}
        return pd.DataFrame(
            {name: tidied(next(iter(one.predictions.values()))) for name, one in laid_out.items()}
        )

    @cached_property
    def of_periods(self) -> pd.DataFrame:
        """A table of the forecast and the ends of its range, with a row for each period of a schedule."""
        unknown = self.prepared.dataset.template.predict[0]
        return pd.DataFrame({name: tidied(one[unknown]) for name, one in self._parameters.items()})

    @cached_property
    def expected(self) -> float | None:
        """The expected objective of all the decisions together, such as a day's profit, averaged over forecast draws.

        Each number's draws come in rising order, which is exact for an objective that is a sum over the periods. It
        is None if no forecasts `exist`, or if the objective needs a number that is known only in hindsight.
        """
        template = self.prepared.dataset.template
        later = (name for name, mark in template.parameters().items() if mark.hindsight)
        if not self.exist or any(getattr(template, name) is not None for name in later):
            return None
        instances, problem, decisions = self.prepared.instances, self.prepared.problem, self.columns.decisions
        draws = self._forecaster.draws(instances.features, DRAWS)
        return float(
            np.mean([problem.outcome(decisions, instances.assume(one)).objective.sum() for one in draws])
        )

    @property
    def objective(self) -> str:
        """The name of the objective that `expected` estimates, such as "Profit"."""
        return self.prepared.dataset.template.display.objective_name(self.prepared.problem.maximise)

    @cached_property
    def _parameters(self) -> dict[str, Parameters]:
        instances = self.prepared.instances
        made = self._forecaster.forecast(instances.features)
        return dict(zip(headers.RANGE, map(instances.assume, (made.mean, made.low, made.high)), strict=True))

    @cached_property
    def _forecaster(self) -> "Forecaster":
        from core.decisions.ranges.forecaster import Forecaster

        return Forecaster.fitted(rows_to_learn_from(self.prepared), bool(self.prepared.dataset.period))


def rows_to_learn_from(prepared: PreparedRequest) -> Task:
    """Return the newest rows with true values: a new history's own past if that is long enough, or else the study's."""
    study = prepared.study_rows
    if prepared.dataset.period:
        wanted = max(FEWEST_INSTANCES, MOST_ROWS * len(prepared.part) // len(prepared.part.rows))
        dataset = prepared.with_past(wanted)
        past, targets = dataset.known_past()
        if len(past) >= min(wanted, ENOUGH_PERIODS) or len(past) >= len(study.whole):
            return _task(prepared, dataset, _newest(past), targets)
    return _task(prepared, study.dataset, _newest(study.whole), study.prepared.targets)


def _task(prepared: PreparedRequest, dataset: Dataset, part: Part, targets: Floats) -> Task:
    """Gather the inputs and targets of some rows, to fit a forecast to. Their known parameters are not needed."""
    features = dataset.features(part, prepared.trained.encoder)
    instances = replace(prepared.instances, features=features, known=Parameters(part.offsets, {}, {}))
    return Task(prepared.problem, instances, targets[part.rows], Tally())


def _newest(whole: Part) -> Part:
    """Return the last instances that hold at most `MOST_ROWS` rows, but at least `FEWEST_INSTANCES` of them."""
    first = int(np.searchsorted(whole.offsets, whole.offsets[-1] - MOST_ROWS))
    kept = np.arange(max(min(first, len(whole) - FEWEST_INSTANCES), 0), len(whole))
    rows, offsets = select(whole.offsets, kept)
    return Part(whole.rows[rows], offsets, whole.names[kept])
