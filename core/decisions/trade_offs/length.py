"""What a list achieves at each length or budget, beside choosing at random. For a trial this is the Qini curve."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.decisions.request import DecisionRequest
from core.decisions.trade_offs.trade_off import TradeOff
from core.evaluation.formats import number
from core.evaluation.scale import Scale
from core.runs.prepare import PreparedStudy
from core.runs.what_if import MULTIPLES, Seeds, WhatIf, other_limits

if TYPE_CHECKING:
    import altair as alt

STEPS = 10  # from an empty list to everyone
BUDGETS = (*MULTIPLES, 3.0, 4.0)  # times today's, where it is not known what everyone would cost


@dataclass(frozen=True)
class LengthCurve(TradeOff):
    """The trade-off between a list's length or budget and what it achieves, compared with choosing at random.

    `name` is the parameter that is varied. The curve has the columns of `WhatIf.along`.
    """

    name: str

    title = "Weigh a shorter or longer list"

    @property
    def today(self) -> float:
        return float(getattr(self.template, self.name))

    def curve(self, prepared: PreparedStudy, setting: dict[str, Any], method: Seeds) -> pd.DataFrame:
        what_if = WhatIf(prepared, method.folds)
        sides = what_if.method(method), what_if.at_random(setting)
        return what_if.along(self.name, self._values(prepared), *sides).set_index("limit", drop=False)

    def _values(self, prepared: PreparedStudy) -> list[float]:
        """Return the list lengths or budgets to try, including the study's own.

        A count or a share runs from nobody to everyone. A budget, which has no such end, takes multiples of the
        study's.
        """
        mark = self.template.parameters()[self.name]
        everyone = (prepared.study.data.population or prepared.summary.items[1]) if mark.whole else mark.most
        if math.isinf(everyone):
            return other_limits(self.template, self.name, BUDGETS)
        steps = np.linspace(0, everyone, STEPS + 1)
        near = [value for value in other_limits(self.template, self.name, (0.5, 1.5)) if value < everyone]
        others = np.round([*steps, *near], 0 if mark.whole else 6)
        return sorted({self.today, *map(float, others)})

    def question(self, population: int | None) -> str:
        title = type(self.template).model_fields[self.name].title or self.name
        return f"{title}, for every {population:,}" if population and self._grows else title

    def label(self, value: float) -> str:
        return f"{value:,.6g}" if value < 1e6 else number(value)

    def sentence(self, curve: pd.DataFrame, value: float, scale: Scale) -> str:
        ours, theirs, low, high = curve.loc[value][["ours", "theirs", "low", "high"]]
        likely = f" (likely {scale.signed(low - theirs)} to {scale.signed(high - theirs)})"
        return (
            f"At {self.label(value)}: {scale.amount(ours)} {scale.unit}, which is {scale.signed(ours - theirs)} "
            f"against choosing at random{'' if math.isnan(low) else likely}."
        )

    def picture(
        self, curve: pd.DataFrame, value: float, scale: Scale, population: int | None
    ) -> "alt.TopLevelMixin":
        from core.charts.budget import achieved_against_limit

        names = "This method", "Choosing at random"
        marked = "today" if value == self.today else "your choice"
        return achieved_against_limit(curve, scale, value, marked, self.question(population), names)

    def applied(self, request: DecisionRequest, value: float, growth: float) -> DecisionRequest:
        if self._grows:  # a number in a request is for the whole file
            whole = self.template.parameters()[self.name].whole
            value = max(math.floor(value * growth + 0.5), int(value > 0)) if whole else value * growth
        return request.model_copy(update={"changes": {**request.changes, self.name: value}})

    def is_set(self, request: DecisionRequest) -> bool:
        return self.name in request.changes

    @property
    def _grows(self) -> bool:
        return self.template.parameters()[self.name].limit
