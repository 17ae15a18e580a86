"""The chart of a metric against the number of scenarios that a method decides with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import altair as alt
import pandas as pd

from core.charts.style import MUTED, TICKS, by_method
from core.evaluation.averages import Average
from core.evaluation.formats import result_name

_DASH = 8  # pixels
_SOLVES = {False: "solved to the optimum", True: "some solves hit the time limit"}


class Point(NamedTuple):
    """One method's figure with one number of scenarios."""

    method: str
    scenarios: int | None  # None for a method that decides on one prediction
    mean: float
    stopped: bool = False  # whether some of its solves stopped at a limit


def scenario_points(averages: Sequence[Average], unproven: Sequence[Average]) -> list[Point]:
    """Turn one setting's averages into chart points, marking those where a solve stopped before it proved the best.

    `unproven` has the average number of such solves, in the same order.
    """
    pairs = zip(averages, unproven, strict=True)
    return [Point(one.label, one.scenarios, one.mean, stopped.mean > 0) for one, stopped in pairs]


def against_scenarios(
    points: Sequence[Point], colours: Mapping[str, str], title: str, *, share: bool = False, log: bool = False
) -> alt.LayerChart:
    """Draw a curve for each method that takes scenarios, and a dashed level line for each of the others."""
    frame = pd.DataFrame(points, columns=Point._fields).astype({"mean": float})
    frame["name"] = [result_name(one.method, one.scenarios) for one in points]
    frame["solves"] = frame.pop("stopped").map(_SOLVES)
    frame = frame[frame["mean"] > 0] if log else frame.dropna(subset="mean")
    sampled = frame.dropna(subset="scenarios").astype({"scenarios": int})
    others = frame[frame["scenarios"].isna()].drop(columns="scenarios")

    colour = by_method(colours, frame["method"])
    y = alt.Y(
        "mean:Q",
        title=title,
        scale=alt.Scale(type="log" if log else "linear", padding=12),
        axis=alt.Axis(format=",~%" if share else TICKS, tickCount=5),
    )
    x = alt.X(
        "scenarios:Q",
        title="Scenarios per decision",
        scale=alt.Scale(type="log", nice=False, padding=16),
        axis=alt.Axis(values=sorted(map(int, set(sampled["scenarios"]))), format="d", grid=False),
    )
    tooltip = [
        alt.Tooltip("name:N", title="Method"),
        alt.Tooltip("mean:Q", title=title, format=".3~%" if share else ",.3~r"),
    ]
    # Methods are often equal. Their dashes take turns and their points differ in size, so that none hides another.
    gap = _DASH * max(len(others) - 1, 0) + 4
    references = [
        alt.Chart(others.iloc[[turn]])
        .mark_rule(strokeDash=[_DASH, gap], strokeDashOffset=-_DASH * turn, strokeWidth=2.5)
        .encode(y=y, color=colour, tooltip=tooltip)
        for turn in range(len(others))
    ]
    turns, methods = pd.factorize(sampled["method"])
    line = alt.Chart(sampled.assign(size=90 * (len(methods) - turns) ** 1.5)).encode(x=x, y=y, color=colour)
    # Above the chart, since beside the methods' legend it would be cut off.
    legend = alt.Legend(title=None, orient="top", values=[_SOLVES[True]], symbolFillColor=MUTED)
    shape = alt.Shape(
        "solves:N",
        scale=alt.Scale(domain=list(_SOLVES.values()), range=["circle", "triangle-up"]),
        legend=legend if any(one.stopped for one in points) else None,
    )
    marks = line.mark_point(filled=True, opacity=1).encode(
        shape=shape, size=alt.Size("size:Q", scale=None), tooltip=tooltip
    )
    return alt.LayerChart(layer=[*references, line.mark_line(strokeWidth=2.5), marks]).properties(height=260)
