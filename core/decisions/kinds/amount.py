"""How much of each item, such as an order or a share of a portfolio."""

import pandas as pd

from core.decisions.kinds.kind import Kind, Picture
from core.decisions.trade_offs.service import ServiceCurve
from core.decisions.trade_offs.trade_off import TradeOff
from core.evaluation.formats import number


class Amount(Kind):
    def totals(self, table: pd.DataFrame) -> dict[str, str]:
        display, amounts = self.template.display, table["decision"]
        if display.total_below_zero:
            above, below = amounts[amounts > 0].sum(), -amounts[amounts < 0].sum()
            sums = {display.total: above, display.total_below_zero: below}
        else:
            sums = {display.total: amounts.sum()} if display.total else {}
        return {title: number(total, trailing_zeros=False) for title, total in sums.items()}

    def trade_off(self) -> TradeOff | None:
        return ServiceCurve(self.template) if self.template.display.service else None

    def picture(self, table: pd.DataFrame, colour: str) -> "Picture | None":
        from core.decisions.pictures import graph, items

        display = self.template.display
        return graph.draw(table, display) if display.ends else items.amounts(table, display.decision, colour)
