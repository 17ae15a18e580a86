"""Yes or no for each item, such as whom to call or which edges to take."""

import numpy as np
import pandas as pd

from core.arrays import Floats, Ints, owners
from core.decisions import headers
from core.decisions.kinds.kind import Kind, Picture
from core.decisions.trade_offs.length import LengthCurve
from core.decisions.trade_offs.trade_off import TradeOff
from core.errors import counted
from core.problems.batch import Parameters
from core.problems.binding import is_number
from core.problems.problem import Problem


class Choice(Kind):
    yes_or_no = True

    def ranks(
        self, problem: Problem, decisions: Floats, prediction: Floats, predicted: Parameters
    ) -> pd.DataFrame | None:
        """Return each item's `rank` in its instance, the chosen first, or None if the template does not rank its items.

        They go by the problem's priority or, if it has none, by the prediction. A priority also gives `from_cut`:
        its distance from the priority at which the list ends.
        """
        if not self.template.display.ranked:
            return None
        chosen = self.amounts(decisions)
        if (priority := problem.priority(predicted)) is not None:
            return ranking(chosen, priority, predicted.offsets)
        return ranking(chosen, prediction if problem.maximise else -prediction, predicted.offsets)[["rank"]]

    def totals(self, table: pd.DataFrame) -> dict[str, str]:
        return {"Chosen": f"{table['decision'].sum():,} of {len(table):,}"}

    def trade_off(self) -> TradeOff | None:
        name = self.template.limit or self.template.display.portion
        return LengthCurve(self.template, name) if is_number(getattr(self.template, name, None)) else None

    def overlap(self, table: pd.DataFrame) -> str:
        chosen, best = table["decision"] > 0, table["best"] > 0
        return (
            f"Of {counted(len(table), 'item')}, this method chose {chosen.sum():,} and hindsight would have chosen "
            f"{best.sum():,}. They have {self._in_common(table[chosen & best])}."
        )

    def _in_common(self, both: pd.DataFrame) -> str:
        return f"{len(both):,} in common"

    def picture(self, table: pd.DataFrame, colour: str) -> "Picture | None":
        from core.decisions.pictures import graph, items

        display = self.template.display
        if display.ends:
            return graph.draw(table, display)
        for unknown in self.template.predict:
            if headers.predicted(unknown) in table and headers.true(unknown) in table:
                return items.choices(table, unknown)
        return items.amounts(table, display.decision, colour)


@np.errstate(invalid="ignore")  # what is free has an infinite priority, and so no distance
def ranking(chosen: Floats, priority: Floats, offsets: Ints) -> pd.DataFrame:
    """Rank each instance's items, the chosen first, and return the columns rank and from_cut.

    from_cut is how far an item's priority lies from the cut, which is where a list of the same length would end if
    it went by priority alone: halfway between the last item on it and the first one off it. So an item that was
    chosen to meet a quota can lie below the cut. An item that is ruled out has a NaN priority.
    """
    instance = owners(offsets)
    rank = np.argsort(np.lexsort((-priority, -chosen, instance))) - offsets[instance] + 1
    descending = priority[np.lexsort((-priority, instance))]
    counts = np.bincount(instance, chosen, len(offsets) - 1).astype(np.int64)
    last_on, first_off = (descending.take(offsets[:-1] + counts + step, mode="clip") for step in (-1, 0))
    cut = np.where((counts > 0) & (counts < np.diff(offsets)), (last_on + first_off) / 2, np.nan)
    distance = priority - cut[instance]
    return pd.DataFrame({"rank": rank, "from_cut": np.where(np.isfinite(distance), distance, np.nan)})
