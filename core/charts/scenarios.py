"""What more scenarios buy and cost, against the methods that decide on one prediction."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from core.charts.style import MUTED, TICKS, by_method
from core.evaluation.summary import over_seeds
from core.evaluation.table import result_names

_DASH = 8  # pixels
_SOLVES = {False: "solved to the optimum", True: "some solves hit the time limit"}


def with_stops(results: pd.DataFrame, key: str) -> pd.DataFrame:
    """One setting's `over_seeds`, and whether some of a row's solves `stopped` at a limit."""
    return over_seeds(results, key).assign(stopped=over_seeds(results, "unproven")["mean"] > 0)


def against_scenarios(
    summary: pd.DataFrame, colours: Mapping[str, str], title: str, *, share: bool = False, log: bool = False
) -> alt.LayerChart:
    """`summary` has the columns label, scenarios, mean and stopped, as from `with_stops`."""
    frame = summary[["scenarios", "mean"]].assign(method=summary["label"], name=result_names(summary))
    frame["solves"] = summary["stopped"].map(_SOLVES)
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
        legend=legend if summary["stopped"].any() else None,
    )
    points = line.mark_point(filled=True, opacity=1).encode(
        shape=shape, size=alt.Size("size:Q", scale=None), tooltip=tooltip
    )
    return alt.LayerChart(layer=[*references, line.mark_line(strokeWidth=2.5), points]).properties(height=260)
