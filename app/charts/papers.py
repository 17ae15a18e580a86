"""A paper's figure: one metric against the number of scenarios, with the other methods as level lines."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from app.tables.papers import metric_title
from core.charts.scenarios import against_scenarios
from core.papers.paper import Cell


def panel_chart(cells: Sequence[Cell], colours: Mapping[str, str]) -> alt.LayerChart:
    """`cells` have values, and share their problem, setting and metric."""
    rows = [(cell.label, cell.scenarios, cell.value, cell.unproven > 0) for cell in cells]
    summary = pd.DataFrame(rows, columns=["label", "scenarios", "mean", "stopped"], dtype=object)
    timed = cells[0].metric.endswith(("seconds", "multiple"))
    title = f"{metric_title(cells[0].metric)} ({'log scale' if timed else 'share of the optimum'})"
    return against_scenarios(summary.astype({"mean": float}), colours, title, log=timed)
