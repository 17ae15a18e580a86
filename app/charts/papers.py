"""A paper's figure: one metric against the number of scenarios, with the other methods as level lines."""

from collections.abc import Mapping, Sequence

import altair as alt

from app.tables.papers import metric_title
from core.charts.scenarios import Point, against_scenarios
from core.papers.paper import Cell


def panel_chart(cells: Sequence[Cell], colours: Mapping[str, str]) -> alt.LayerChart:
    """Draw one panel of a paper's figure: each method's metric against the number of scenarios.

    All `cells` must have a value, and share their problem, setting and metric.
    """
    points = [Point(cell.label, cell.scenarios, cell.value or 0.0, cell.unproven > 0) for cell in cells]
    timed = cells[0].metric.endswith(("seconds", "multiple"))
    title = f"{metric_title(cells[0].metric)} ({'log scale' if timed else 'share of the optimum'})"
    return against_scenarios(points, colours, title, log=timed)
