"""How each item's stock went in a study's test part, under one run's orders."""

from typing import TYPE_CHECKING, cast

import pandas as pd

from core.data.stock_periods import ItemPeriods
from core.decisions.columns import tidied
from core.runs.replay import Replay

if TYPE_CHECKING:
    from core.problems.inventory.problem import InventoryProblem


def stock_trace(replay: Replay) -> pd.DataFrame:
    """Return a row per item and period: its demand, order, arrivals, closing stock, unmet demand and cost.

    `period` is spelled as in the file, and `start` is its time. `counted` marks the periods that the study's results
    are of.
    """
    test = replay.test
    traced = cast("InventoryProblem", test.problem).replay(replay.decisions, test.truth)
    rows, periods = ItemPeriods.of(replay.stage.dataset, replay.part.rows), test.features.owners
    figures = {
        "demand": traced.terms.demand,
        "order": traced.orders,
        "arrivals": traced.arrivals,
        "stock": traced.stock,
        "unmet": traced.unmet,
        "cost": sum(traced.costs().values(), 0 * traced.orders),
    }
    return pd.DataFrame(
        {
            "item": pd.Categorical.from_codes(test.truth["series"], pd.Index(rows.series.names)),
            "period": pd.Categorical.from_codes(periods, pd.Index(replay.names)),
            "start": rows.series.clock.starts(rows.timeline.periods),
            "counted": periods >= replay.scoring.counted(test).start,
        }
        | {name: tidied(values) for name, values in figures.items()}
    )


def item_totals(trace: pd.DataFrame) -> pd.DataFrame:
    """Return each item's cost, unmet demand and mean stock over the counted periods, the dearest item first."""
    by_item = trace[trace["counted"]].groupby("item", observed=True)
    totals = by_item.agg(cost=("cost", "sum"), unmet=("unmet", "sum"), stock=("stock", "mean"))
    return totals.sort_values("cost", ascending=False, kind="stable")
