"""Accuracy is not decision quality: error against regret, and the fitted lines over the truth."""

import textwrap
from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from core.charts.style import MUTED, TICKS, by_method
from core.evaluation.averages import Average
from core.evaluation.metrics import Metric

MOST_POINTS = 1_500


def error_against_quality(
    errors: Sequence[Average],
    quality: Sequence[Average],
    metric: Metric,
    colours: Mapping[str, str],
    title: str,
) -> alt.Chart:
    """Draw a point for each method: its mean `metric`, from `quality`, against its mean squared error, from `errors`.

    Both list the same methods in the same order, for one setting. `title` is the metric's name with its unit.
    """
    rows = [(one.label, one.name, one.mean, error.mean) for one, error in zip(quality, errors, strict=True)]
    frame = pd.DataFrame(rows, columns=["method", "name", "mean", "error"]).dropna()
    wide = len(frame) > 0 and frame["error"].max() > 30 * frame["error"].min() > 0
    style = "~%" if metric.share else TICKS
    shown = [label for label in colours if label in set(frame["method"])]
    return (
        alt.Chart(frame)
        .mark_point(size=200, strokeWidth=2.5, opacity=1)  # hollow, since methods often coincide
        .encode(
            x=alt.X(
                "error:Q",
                title="Prediction error (mean squared)",
                scale=alt.Scale(type="log" if wide else "linear", zero=False, padding=24),
                axis=alt.Axis(tickCount=6, format="~g" if wide else TICKS, labelOverlap="greedy"),
            ),
            y=alt.Y(
                "mean:Q",
                title=textwrap.wrap(title, 44),
                scale=alt.Scale(zero=False, padding=24),
                axis=alt.Axis(format=style, tickCount=6),
            ),
            color=by_method(colours, shown),
            shape=alt.Shape("method:N", scale=alt.Scale(domain=shown)),
            tooltip=[
                alt.Tooltip("name:N", title="Method"),
                alt.Tooltip("error:Q", title="Prediction error", format=",.4~r"),
                alt.Tooltip("mean:Q", title=metric.name, format=".2%" if metric.share else ",.4~r"),
            ],
        )
        .properties(height=300)
    )


def fitted_lines(
    points: pd.DataFrame, lines: pd.DataFrame, names: tuple[str, str], colours: Mapping[str, str]
) -> alt.LayerChart:
    """Draw each method's predictions as a line over a scatter of the true values.

    `points` has the columns input and target, and `lines` has method, input and prediction. `names` are the names of
    the input and the target, for the axes.
    """
    x = alt.X(
        "input:Q", title=f"{names[0]} (the input)", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=8)
    )
    truth = (
        alt.Chart(points.sample(min(len(points), MOST_POINTS), random_state=0))
        .mark_circle(size=14, color=MUTED, opacity=0.4, aria=False)
        .encode(
            x=x, y=alt.Y("target:Q", title=f"{names[1]} (true and predicted)", scale=alt.Scale(zero=False))
        )
    )
    # Methods often learn the same line. Each is thinner than the one before, so that all of them show.
    order = [label for label in colours if label in set(lines["method"])]
    widths = np.linspace(min(1.5 + 1.5 * len(order), 8), 2, len(order))
    colour = by_method(colours, order)
    fitted = [
        alt.Chart(lines[lines["method"] == label])
        .mark_line(strokeWidth=float(width))
        .encode(x=x, y="prediction:Q", color=colour)
        for label, width in zip(order, widths, strict=True)
    ]
    return alt.LayerChart(layer=[truth, *fitted]).properties(height=320)
