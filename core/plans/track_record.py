"""How a plan has done so far. A `Tracking` works out the figures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import pandas as pd

from core.errors import Notice
from core.plans.holdout import Effect
from core.plans.record import Line
from core.plans.sold_out import SoldOut

NO_OFFER = "No offer"  # what a treatment is compared with
COLUMNS = [
    "instance",
    "run",
    "decided",
    "rows",
    "known",
    "holdout",
    "sold_out",
    "achieved",
    "baseline",
    "best",
]


@dataclass(frozen=True)
class TrackRecord:
    """How a plan has done: its lists, and what it, the baseline and the best in hindsight achieved per list."""

    plan: str
    lines: Sequence[Line]  # by date, or else in the order of deciding, and `with_sold_out_hidden`
    maximise: bool
    baseline_name: str
    follows_baseline: bool = (
        False  # whether the baseline made every list, so that there is nothing to compare
    )
    instances: int = 0  # those that are scored
    achieved: float | None = None
    baseline: float | None = None
    best: float | None = None
    # As in the verdict: the plan's regret minus the baseline's, so that below 0 is better.
    outcome: str | None = None
    low: float | None = None
    high: float | None = None
    effect: Effect | None = None  # of a treatment
    sold_out: SoldOut | None = None  # if set, the three means are unknown
    sentence: str = "No outcome is known yet."
    warnings: Sequence[Notice] = ()

    @property
    def further_warnings(self) -> list[Notice]:
        """The record's warnings, without one that only repeats its summary `sentence`."""
        return [warning for warning in self.warnings if warning.message != self.sentence]

    def without_figures(self, reason: Notice) -> Self:
        """Return a track record that gives no results, and has the `reason` for that as its summary sentence."""
        lines = [line.unscored() for line in self.lines]
        return replace(self, lines=lines, sentence=reason.message, warnings=[*self.warnings, reason])

    def frame(self) -> pd.DataFrame:
        """The track record as a table of `COLUMNS`, with a row for each list. An unknown figure is NaN."""
        frame = pd.DataFrame(
            [[getattr(line, key) for key in COLUMNS] for line in self.lines], columns=COLUMNS
        )
        frame = frame.astype(dict.fromkeys(COLUMNS[-3:], float))
        return frame.assign(decided=pd.to_datetime(frame["decided"], utc=True))

    def to_dict(self) -> dict[str, Any]:
        figures = asdict(replace(self, lines=()))
        del figures["lines"]
        figures["warnings"] = [warning.to_dict() for warning in self.warnings]
        return figures | {"record": [{key: getattr(line, key) for key in COLUMNS} for line in self.lines]}
