"""The units and the period in which a Brief gives its figures."""

import math
from dataclasses import dataclass
from typing import Self

from app.brief.evidence import Evidence
from core.data.layouts.registry import layout_of
from core.evaluation.formats import number
from core.study.schema import Wording
from db.studies import StoredStudy


def default_wording(stored: StoredStudy) -> Wording:
    """The study's `[brief]` table, with a period even if it names none."""
    given, data = stored.study.brief, stored.study.data
    if data.cohort_size and data.population and not given.period and given.per_period == 1:
        # The study cuts its rows into short lists only to test on them. The reader's list has `population` rows.
        lists = data.population / data.cohort_size
        return given.model_copy(update={"period": f"list of {data.population:,}", "per_period": lists})
    return given.model_copy(update={"period": given.period or stored.summary.period or "decision"})


def is_only_renamed(before: Wording, now: Wording) -> bool:
    """Whether the period has a new name and the old number of decisions, as when a week is called a year."""
    renamed = now.period.strip().casefold() != before.period.casefold()
    return renamed and math.isclose(now.per_period, before.per_period)


@dataclass(frozen=True)
class PeriodFormat:
    """Writes an amount per decision as an amount per period, such as per week."""

    period: str
    decisions: float  # in one period
    unit: str  # such as "people kept per week"
    whole: bool

    @classmethod
    def of(cls, stored: StoredStudy, evidence: Evidence, wording: Wording) -> Self:
        """Choose the period and the rounding. Amounts that count people, as in lists and trials, are whole numbers.

        Where that would round the gain away, it is given for 10 or 100 periods. One smaller still is no count.
        """
        compared, periods = evidence.comparison, None
        if stored.scoring.whole_amounts or layout_of(stored.study.data).deals_rows:
            largest = wording.per_period * max(abs(compared.low or 0), abs(compared.high or 0))
            periods = next((count for count in (1, 10, 100) if count * largest >= 3 or largest == 0), None)
        period = wording.period
        if periods and periods > 1:
            noun, of, rest = period.partition(" of ")
            period = f"{periods} {noun.removesuffix('s')}s{of}{rest}"
            if wording.period[0].isdigit():  # "10 × 4 weeks"
                period = f"{periods} × {wording.period}"
        counts = wording.units or ("gained" if stored.summary.maximise else "saved")
        return cls(period, wording.per_period * (periods or 1), f"{counts} per {period}", periods is not None)

    def amount(self, per_decision: float) -> str:
        value = self.decisions * per_decision
        return number(round(value) if self.whole else value, trailing_zeros=not self.whole)

    def signed(self, per_decision: float) -> str:
        size = self.amount(abs(per_decision))
        return size if size == "0" else ("+" if per_decision > 0 else "−") + size
