"""What each budget achieves, for a method and for what it is compared with."""

import textwrap

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED, TICKS, by_method
from core.evaluation.scale import Scale


def achieved_against_limit(
    curve: pd.DataFrame, scale: Scale, now: float, marked: str, limit_title: str, names: tuple[str, str]
) -> alt.LayerChart:
    """Plot what two methods achieve as a limit such as the budget varies, with the first one's interval as a band.

    `curve` comes from `WhatIf.along`, and `names` are the two methods'. A vertical line at the limit `now` gets the
    label `marked`.
    """
    amounts, unit = curve[["ours", "theirs", "low", "high"]] * scale.decisions, scale.unit
    curve = amounts.assign(limit=curve["limit"]).reset_index(drop=True)
    title = textwrap.wrap(unit[:1].upper() + unit[1:], 26, max_lines=3, placeholder="…")
    x = alt.X("limit:Q", title=limit_title, axis=alt.Axis(tickCount=6, grid=False, format=TICKS))
    free, axis = alt.Scale(zero=False), alt.Axis(tickCount=5, format=TICKS)
    sides = zip(("ours", "theirs"), names, strict=True)
    both = pd.concat([curve[["limit"]].assign(value=curve[side], method=name) for side, name in sides])
    colour = by_method(dict(zip(names, (ACCENT, MUTED), strict=True)), names)
    lines = alt.Chart(both).encode(x, alt.Y("value:Q", title=title, scale=free, axis=axis), colour)
    band = alt.Chart(curve).encode(x, alt.Y("low:Q", title=title), alt.Y2("high:Q"))
    today = alt.Chart(pd.DataFrame({"limit": [now]})).encode(x)
    return alt.LayerChart(
        layer=[
            band.mark_area(color=ACCENT, opacity=0.15),
            today.mark_rule(color=MUTED, strokeDash=[3, 3]),
            today.mark_text(text=marked, dy=-8).encode(y=alt.value(0)),
            lines.mark_line(strokeWidth=2.5),
            lines.transform_filter(alt.datum.limit == now).mark_circle(size=90, opacity=1),
        ]
    ).properties(height=220)
