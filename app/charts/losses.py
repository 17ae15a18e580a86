"""Where the regret arises."""

import altair as alt
import pandas as pd

from core.charts.style import TICKS
from core.evaluation.formats import number, percent
from core.evaluation.scale import Scale

MOST_BARS = 24


def lost_by(table: pd.DataFrame, colour: str, scale: Scale) -> alt.Chart:
    """Draw the first MOST_BARS rows of one of `Losses.by`'s tables as bars."""
    shown = table.head(MOST_BARS).assign(
        regret=table["regret"] * scale.decisions, fraction=table["fraction"].map(percent)
    )
    return (
        alt.Chart(shown.assign(figure=shown["regret"].map(number)))
        .mark_bar(color=colour, size=14, opacity=0.85)
        .encode(
            x=alt.X("regret:Q", title=f"Lost per {scale.period}").axis(tickCount=5, format=TICKS),
            y=alt.Y("name:N", sort=None, title=None).axis(
                ticks=False, domain=False, labelLimit=150, labelPadding=6
            ),
            tooltip=[
                "name:N",
                alt.Tooltip("figure:N", title="Lost"),
                alt.Tooltip("fraction:N", title="Share"),
            ],
        )
        .properties(height=22 * len(shown))
    )
