"""How a study's rows make decisions, as far as its `[data]` table says without a file being read."""

from dataclasses import dataclass
from typing import Self

from core.data.layouts.registry import layout_of
from core.rows.options import Data


@dataclass(frozen=True)
class Arrangement:
    """A description, in words for the dashboard, of how a study's rows are grouped into instances."""

    name: str  # of the layout, or of the kind of history
    summary: str  # what a row is, such as "a row per decision"
    one_decision: str  # completes "There is one decision per ..."

    @classmethod
    def of(cls, data: Data) -> Self:
        layout = layout_of(data)
        if data.history is None:
            name, summary = layout.name, layout.summary
        elif data.history.horizon:
            name, summary = "horizon", "a time series, whose periods are decided a day or a week at a time"
        else:
            name, summary = "history", "a history, with inputs from each item's own past"
        return cls(name, summary, _one_decision(data))


def _one_decision(data: Data) -> str:
    if data.cohort_size is not None:
        return f"list of {data.cohort_size:,} rows"
    return f"“{'” and “'.join(data.instance)}”" if data.instance else "row of your data"
