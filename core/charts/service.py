"""The cost of each level of service."""

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED, TICKS


def cost_against_service(points: pd.DataFrame, service_title: str, unit: str) -> alt.LayerChart:
    """Plot the cost against the service level, as a line through `points` in their order.

    They have the columns service, objective, label and picked.
    """
    title, free = unit[:1].upper() + unit[1:], alt.Scale(zero=False, padding=24, nice=False)
    base = alt.Chart(points.assign(place=range(len(points)))).encode(
        alt.X(
            "service:Q", title=service_title, scale=free, axis=alt.Axis(format="%", tickCount=6, grid=False)
        ),
        alt.Y("objective:Q", title=title, scale=free, axis=alt.Axis(format=TICKS, tickCount=5)),
    )
    tooltip = [
        alt.Tooltip("label:N", title="Demand planned for"),
        alt.Tooltip("service:Q", title="Service", format=".1%"),
        alt.Tooltip("objective:Q", title="Amount", format=",.4~r"),
    ]
    picked = base.transform_filter(alt.datum.picked)
    return alt.LayerChart(
        layer=[
            base.mark_line(color=ACCENT, strokeWidth=2.5).encode(order="place:Q"),
            base.mark_circle(color=ACCENT, size=45, opacity=1).encode(tooltip=tooltip),
            picked.mark_point(color=ACCENT, size=240, strokeWidth=2.5, opacity=1),
            picked.mark_rule(color=MUTED, strokeDash=[3, 3]).encode(y2=alt.value(0)),
            picked.mark_text(dy=-8).encode(y=alt.value(0), text="label:N"),
        ]
    ).properties(height=240)
