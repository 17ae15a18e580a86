"""The chart of the candidate models that a method such as `auto` tried before it chose among them."""

import textwrap
from collections.abc import Sequence

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED, as_lines, centred
from core.evaluation.formats import capitalised
from core.evaluation.scale import Scale
from core.predictors.policy import Attempt

_ROW_HEIGHT = 34  # in pixels: room for the two lines that a name takes on a phone


def attempts(tried: Sequence[Attempt], scale: Scale) -> alt.LayerChart:
    """Draw a bar for each candidate model that a method such as `auto` tried, with the best on top.

    A bar shows how much worse that candidate did by itself than what the method finally chose.
    """
    frame = pd.DataFrame(
        {
            "row": row,
            "name": f"Chosen, {one.share:.0%}: {one.title}" if one.share else capitalised(one.title),
            "behind": one.behind * scale.decisions,
            "figure": scale.rate(one.behind),
            "colour": ACCENT if one.share else MUTED,
            "weight": 700 if one.share else 400,
        }
        for row, one in enumerate(sorted(tried, key=lambda one: one.behind))
    )
    base = alt.Chart(frame).encode(
        y=alt.Y("row:O", axis=None),
        tooltip=[alt.Tooltip("name:N", title="Candidate"), alt.Tooltip("figure:N", title="Behind by")],
    )
    title = [*textwrap.wrap(f"Behind the choice, in {scale.unit}", 42), "(shorter is better)"]
    bars = base.mark_bar(opacity=0.35).encode(
        x=alt.X("behind:Q", title=title, axis=alt.Axis(tickCount=5, grid=False)),
        color=alt.Color("colour:N", scale=None),
    )
    lines = as_lines("datum.name", "max(floor(width / 6.5), 20)")
    names = base.mark_text(
        text=alt.expr(lines), dy=centred(lines), align="left", fontWeight=alt.expr("datum.weight")
    ).encode(x=alt.value(4))
    return alt.LayerChart(layer=[bars, names]).properties(height=_ROW_HEIGHT * len(frame))
