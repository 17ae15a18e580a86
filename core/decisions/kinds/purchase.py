"""A purchase list: how much to order of goods that keep, given the stock that is there and on its way."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.arrays import Arrays, Floats
from core.data.instances import Unknown
from core.decisions.kinds.amount import Amount
from core.decisions.kinds.kind import Picture
from core.decisions.preparing import PreparedRequest
from core.decisions.stock_count import ordering_from, read_count
from core.problems.batch import Parameters


class Purchase(Amount):
    takes_stock = True
    note = (
        "“Lasts” is how many periods the stock, what is due and the order cover, at the recent rate of sales."
    )

    def with_state(self, prepared: PreparedRequest) -> PreparedRequest:
        return ordering_from(prepared, *read_count(prepared))

    def state_columns(self, decisions: Floats, known: Parameters) -> Arrays:
        """Return the columns `arrives`, `lasts`, `on_hand` and `due` of a purchase list, or none if no stock is known.

        `lasts` is how many periods the stock, what is due and the order cover together, at the recent rate of
        sales.
        """
        if "on_hand" not in known:
            return {}
        on_hand, due, rate = known["on_hand"], known["due"].sum(axis=1), known["usual"]
        lasts = np.maximum(on_hand + due + decisions, 0) / np.where(rate > 0, rate, np.nan)
        return {
            "arrives": np.array(known.labels, dtype=object)[known["arrives"]],
            "lasts": lasts.round(1),
            "on_hand": self.columns(on_hand)["decision"],
            "due": self.columns(due)["decision"],
        }

    def explained_unknown(self, unknowns: Sequence[Unknown]) -> Unknown:
        return unknowns[-1]  # what to have from the order's arrival on

    def over_time(self, traces: Mapping[str, pd.DataFrame]) -> "Mapping[str, Picture]":
        from core.decisions.pictures import stock

        return stock.over_time(traces)

    def totals(self, table: pd.DataFrame) -> dict[str, str]:
        return {"Items to order": f"{(table['decision'] > 0).sum():,} of {len(table):,}"} | super().totals(
            table
        )
