"""What each input is worth to the decisions."""

import altair as alt
import pandas as pd

from core.charts.style import INK, MUTED, as_lines, centred
from core.evaluation.formats import number
from core.evaluation.scale import Scale


def added_regret(table: pd.DataFrame, colour: str, scale: Scale) -> alt.LayerChart:
    """Draw how much regret each input adds when it is shuffled. `table` comes from `input_importance`."""
    table = table.assign(**{column: table[column] * scale.decisions for column in ("loss", "low", "high")})
    lines = as_lines("datum.label", 26)  # or else the names leave a phone no room for the bars
    axis = alt.Axis(labelExpr=lines, labelOffset=centred(lines), labelLimit=200, ticks=False, domain=False)
    base = alt.Chart(table.assign(figure=table["loss"].map(number))).encode(
        y=alt.Y("input:N", sort=None, title=None, axis=axis),
        tooltip=[alt.Tooltip("input:N", title="Input"), alt.Tooltip("figure:N", title="Added regret")],
    )
    x = alt.X("loss:Q", title=[f"Lost per {scale.period}", "when it is shuffled"], axis=alt.Axis(tickCount=5))
    return alt.LayerChart(
        layer=[
            base.mark_bar(color=colour, size=16, opacity=0.8).encode(x=x),
            base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q"),
            alt.Chart().mark_rule(color=MUTED, aria=False).encode(x=alt.datum(0)),
        ]
    ).properties(height=34 * len(table))
