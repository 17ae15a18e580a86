"""Scoring against the observed truth, such as the demand that there really was."""

from collections.abc import Sequence
from typing import Self

from core.evaluation.metrics import DECISION_QUALITY, GAIN, NORMALIZED_REGRET, REGRET, RELATIVE_REGRET, Metric
from core.evaluation.results import Outcomes
from core.evaluation.scoring.scoring import Scoring
from core.study.schema import Study


class ObservedTruth(Scoring):
    """Scores each decision against the best in hindsight, for data in which the true values are observed."""

    name = "observed"
    metrics = NORMALIZED_REGRET, RELATIVE_REGRET, REGRET, DECISION_QUALITY, GAIN

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls()

    def headline(self, outcomes: Sequence[Outcomes]) -> Metric:
        # Where the best always costs 0, as with orders, regret cannot be a share of it.
        return NORMALIZED_REGRET if all(one.best.any() for one in outcomes) else REGRET
