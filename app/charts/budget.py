"""The gain over the baseline against the budget."""

import textwrap

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED


def gain_against_limit(curve: pd.DataFrame, now: float, limit_title: str, unit: str) -> alt.LayerChart:
    """Draw the gain with its interval against the budget. `curve` has the columns limit, gain, low and high."""
    title = textwrap.wrap(unit[:1].upper() + unit[1:], 30, max_lines=3, placeholder="…")
    base = alt.Chart(curve).encode(
        x=alt.X("limit:Q", title=limit_title, axis=alt.Axis(tickCount=6, grid=False))
    )
    today = base.transform_filter(alt.datum.limit == now).encode(y="gain:Q")
    # At either end of the axis, a centred label would run out of the chart.
    first, last = now == curve["limit"].min(), now == curve["limit"].max()
    return alt.LayerChart(
        layer=[
            base.mark_area(color=ACCENT, opacity=0.15).encode(
                y=alt.Y("low:Q", title=title, axis=alt.Axis(tickCount=5)), y2="high:Q"
            ),
            alt.Chart().mark_rule(color=MUTED).encode(y=alt.datum(0)),
            base.mark_line(color=ACCENT, strokeWidth=2.5).encode(y="gain:Q"),
            today.mark_circle(color=ACCENT, size=110, opacity=1),
            today.mark_text(
                text="today's budget", dy=-16, align="left" if first else "right" if last else "center"
            ),
        ]
    ).properties(width=420, height=190)
