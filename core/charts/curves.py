"""Training curves: each run's validation figure against the epochs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import altair as alt
import pandas as pd

from core.charts.style import by_method

Curve: TypeAlias = Sequence[Mapping[str, Any]]  # as in a run's diagnostics

MOST_POINTS = 3_000
_TITLES = {
    "regret": ["Validation regret", "(shortfall, in your units)"],
    "loss": ["Validation loss", "(error, standardised)"],
}


def points_of(runs: Iterable[tuple[str, int, int, Curve]]) -> pd.DataFrame:
    """Turn runs' training curves into one table: method, run, seed, epoch, validation and measure.

    Each run is given as its label, id, seed and curve. Only its latest fold and measure (regret or loss) are kept,
    and a curve of one point is left out.
    """
    rows = [
        (*run, point["epoch"], point["validation"], point["measure"])
        for *run, curve in runs
        for point in (curve if len(curve) > 1 else ())
        if (point["fold"], point["measure"]) == (curve[-1]["fold"], curve[-1]["measure"])
    ]
    return pd.DataFrame(rows, columns=["method", "run", "seed", "epoch", "validation", "measure"]).dropna()


def curves(points: pd.DataFrame, colours: Mapping[str, str], height: int = 240) -> alt.Chart:
    """Draw each run's training curve. `points` comes from `points_of`, and must hold only one measure."""
    step = -(-len(points) // MOST_POINTS)
    return (
        alt.Chart(points[points.groupby("run").cumcount() % step == 0].head(2 * MOST_POINTS))
        .mark_line(strokeWidth=1.8, opacity=0.85)
        .encode(
            x=alt.X(
                "epoch:Q",
                title="Passes over the data (epochs)",
                axis=alt.Axis(tickMinStep=1, tickCount=10, grid=False),
            ),
            y=alt.Y(
                "validation:Q",
                title=_TITLES[points["measure"].iloc[0]],
                scale=alt.Scale(zero=False),
                axis=alt.Axis(tickCount=5, format=",.4~r"),
            ),
            color=by_method(colours, points["method"]),
            detail="run:N",
            tooltip=[alt.Tooltip("method:N", title="Method"), alt.Tooltip("seed:N", title="Seed")],
        )
        .properties(height=height)
    )
