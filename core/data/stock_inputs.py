"""What a history adds for stock that carries over: each row's item to follow, and inputs for the periods ahead."""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.data.layouts.layout import Layout
from core.data.parameters import KnownParameters
from core.history.built_inputs import BuiltInputs
from core.history.inputs.ahead import looking_ahead, recent_demand
from core.history.inputs.built import HistoryInputs
from core.history.inputs.timeline import Timeline
from core.problems.batch import Parameters
from core.problems.inventory import Inventory
from core.problems.template import Template
from core.rows.encoding import Input


def with_items_followed(known: Parameters, template: Template, timeline: Timeline, rows: Ints) -> Parameters:
    """Return `known` with what the stock simulation needs of each row, if the template's stock carries over.

    That is its item's number (`series`), recent mean demand (`usual`) and coefficient of variation
    (`variation`).
    """
    if not template.carries_over:
        return known
    usual, variation = recent_demand(timeline.of_rows(rows))
    followed = {"series": timeline.items[rows].astype(np.int64), "usual": usual, "variation": variation}
    return replace(known, per_item={**known.per_item, **followed})


def with_stock_inputs(built: BuiltInputs, layout: Layout, template: Template) -> BuiltInputs:
    """For an inventory, add inputs on the demand around an order's arrival, and on the item's lead time and costs.

    With those, one model suits all the items. Other templates get nothing added.
    """
    if not (isinstance(template, Inventory) and isinstance(built, HistoryInputs)):
        return built
    hindsight = [name for name, mark in template.parameters().items() if mark.hindsight]
    known = KnownParameters.read(layout, None, template, hindsight).of(layout.whole())
    lead = known["lead_time"].astype(np.int64)
    terms = (
        Input("lead time (root)", np.sqrt(lead + template.every), wording="Its lead time"),
        Input(
            "shortage cost over holding cost (log)",
            np.log(template.cost_of_error(known)[:, 0].clip(1e-3, 1e4)),
            wording="What it costs to run short of it",
        ),
    )
    return looking_ahead(built, lead, template.every, terms)
