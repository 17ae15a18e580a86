"""The one unit and period in which a study's amounts are written, on every page and in the terminal."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from core.data.targets.registry import read_targets
from core.evaluation.averages import Average
from core.evaluation.data_summary import DataSummary
from core.evaluation.formats import number
from core.evaluation.metrics import Metric
from core.evaluation.scoring.registry import scoring_of
from core.study.schema import Study, Wording


def default_wording(study: Study, summary: DataSummary) -> Wording:
    """Return the units and the period for a study's amounts: its `[brief]` table, with a period filled in."""
    given, data = study.brief, study.data
    if data.cohort_size and not given.period and given.per_period == 1:
        # The study cuts its rows into short lists only to test on them. The reader's list has `population` rows.
        size = data.population or data.cohort_size
        return given.model_copy(update={"period": f"list of {size:,}", "per_period": size / data.cohort_size})
    one = summary.period or "decision"
    several = one if given.per_period == 1 else f"{given.per_period:,.12g} {one}s"
    return given.model_copy(update={"period": given.period or several})


@dataclass(frozen=True)
class Scale:
    """Writes an amount per decision as an amount per period, such as "234 more appointments kept per month"."""

    counts: str  # what the amounts count, such as "appointments kept"
    gained: str  # what a gain counts, such as "more appointments kept"
    period: str
    decisions: float  # in one period
    digits: int = 3  # significant ones
    scope: str = ""  # a sentence on how many rows a period has, where its name does not say so

    @classmethod
    def of(cls, study: Study, summary: DataSummary, wording: Wording | None = None) -> Self:
        """Build the scale for a study's amounts, with the units and period of `wording`, or else the study's own."""
        wording = wording or default_wording(study, summary)
        counts_people = scoring_of(study).whole_amounts or study.data.cohort_size is not None
        nouns = _nouns(study, summary.maximise, wording.units)
        digits = 2 if counts_people else 3
        return cls(*nouns, wording.period, wording.per_period, digits, _scope(study, wording))

    @property
    def unit(self) -> str:
        """The unit of a total, such as "appointments kept per month"."""
        return f"{self.counts} per {self.period}"

    @property
    def gain_unit(self) -> str:
        """The unit of a gain, such as "more appointments kept per month"."""
        return f"{self.gained} per {self.period}"

    def amount(self, per_decision: float) -> str:
        return number(self.decisions * per_decision, self.digits, trailing_zeros=False)

    def signed(self, per_decision: float) -> str:
        size = self.amount(abs(per_decision))
        return size if size == "0" else ("+" if per_decision > 0 else "−") + size

    def gain(self, per_decision: float) -> str:
        return f"{self.amount(per_decision)} {self.gain_unit}"

    def rate(self, per_decision: float) -> str:
        """Write an amount per decision as one per period, without its unit, as in "234 per month"."""
        return f"{self.amount(per_decision)} per {self.period}"

    def averages(self, per_decision: Iterable[Average]) -> list[Average]:
        return [
            replace(one, mean=one.mean * self.decisions, sd=one.sd * self.decisions) for one in per_decision
        ]

    def axis(self, metric: Metric) -> str:
        """Return a metric's name with its unit on this scale."""
        return f"{metric.name} ({self.unit})" if metric.amount else metric.axis


def _scope(study: Study, wording: Wording) -> str:
    """Say how many rows a period's amounts are for, if the study cuts its rows into lists. Otherwise return ""."""
    rows = f"{(study.data.cohort_size or 0) * wording.per_period:,.0f}"
    if not study.data.cohort_size or wording.period == f"list of {rows}":
        return ""
    return f"These figures are for {rows} to choose from per {wording.period}."


def _nouns(study: Study, maximise: bool, units: str) -> tuple[str, str]:
    """Return the words for an amount and for a gain, such as ("appointments kept", "more appointments kept").

    They come from the user's `units`, or else from the name of the outcome's column or of the objective.
    """
    if units and maximise:
        counts = units.removeprefix("more ")
        return counts, f"more {counts}"
    if units:
        counts = units.removesuffix(" saved")
        return counts, f"{counts} saved"
    problem = study.problem
    counts = problem.display.objective_name(maximise).lower()
    if problem.display.sums_outcome and problem.linear:
        name = problem.predict[0]
        if getattr(problem, name) is not None and (outcome := read_targets(problem, name).outcome_measure):
            column, is_negated = outcome
            if is_negated and maximise:
                return f"“{column}” avoided", f"fewer “{column}”"
            counts = f"“{column}”"
    return counts, f"more {counts}" if maximise else f"saved in {counts}"
