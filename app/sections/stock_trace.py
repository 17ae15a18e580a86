"""One item's stock over the test part: under a method's orders, and under the baseline's."""

from functools import partial

import pandas as pd
import streamlit as st

from app.display import chart, csv_download
from app.replaying import representatives, traced_stock
from app.sections.method_choice import choose_method
from app.snapshot import Snapshot
from core.charts.style import specification
from core.decisions.kinds.kind import Kind
from core.decisions.stock_trace import item_totals
from core.evaluation.formats import number

_OFFERED = 2_000
_FIGURES = {"cost": "Cost", "unmet": "Unmet demand", "stock": "Mean stock"}


def show(study: Snapshot, setting: str, kind: Kind) -> None:
    left, right = st.columns(2)
    with left:
        chosen = choose_method(study, setting)[1:]
    first = study.stored.study.methods[0].label
    baseline = [
        one for one in representatives(study.within(setting)).values() if one[0] == first != chosen[0]
    ]
    with st.spinner("Replaying the test part"):
        traces = {
            study.names[label]: study.once(("stock", run, count), partial(traced_stock, study, run, count))
            for label, run, count in (chosen, *baseline[:1])
        }
    own, *others = map(item_totals, traces.values())
    # In the baseline's order, so that the list stays as it is when another method is chosen.
    items = list((*others, own)[0].index[:_OFFERED])
    item = right.selectbox("Item", items, key="item", bind="query-params", help="The costliest come first.")
    with st.grid(3, border=True):
        for key, title in _FIGURES.items():
            ours, *theirs = (number(one[key][item], trailing_zeros=False) for one in (own, *others))
            beside = f"{theirs[0]} with the baseline" if theirs else None
            st.metric(title, ours, beside, delta_color="off", delta_arrow="off")
    frames = {name: trace[trace["item"] == item] for name, trace in traces.items()}
    for place, (name, picture) in enumerate(kind.over_time(frames).items()):
        chart(specification(picture, f"{item}: {name}"), f"stock-{place}")
    st.caption(
        "The tested periods, replayed in order from the same opening stock. The figures leave out the periods before "
        "the first order could arrive."
    )
    csv_download(pd.concat(frames, names=["method"]).reset_index("method"), "stock")
