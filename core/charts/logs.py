"""The charts of a log: where the treated and the untreated overlap, and the outcome in the periods ahead."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, FAINT, MUTED, PALETTE, TICKS, by_method
from core.evaluation.log_summary import BINS, LogSummary

_LEFT_OUT = "Not judged: no one alike in the other group"


def overlap(log: LogSummary) -> alt.LayerChart:
    """Plot the treated rows above a line and the untreated below it, by their chance of treatment."""
    counts = pd.DataFrame(log.counts, columns=["Untreated", "Treated", _LEFT_OUT])
    frame = counts.assign(low=counts.index / BINS, high=(counts.index + 1) / BINS)
    is_low = frame["low"] < 0.5  # the rows with no match are nearly all in the usual arm of their end
    bars = pd.concat(
        [
            frame.assign(method="Treated", rows=frame["Treated"] / frame["Treated"].sum()),
            frame.assign(method="Untreated", rows=-frame["Untreated"] / frame["Untreated"].sum()),
        ]
    )
    unjudged = frame[_LEFT_OUT] / (-frame["Untreated"].sum() * is_low + frame["Treated"].sum() * ~is_low)
    bars = pd.concat([bars, frame.assign(method=_LEFT_OUT, rows=unjudged)])[["low", "high", "method", "rows"]]
    colours = {"Treated": ACCENT, "Untreated": MUTED, _LEFT_OUT: PALETTE[2]}
    share = alt.Axis(labelExpr="format(abs(datum.value), '.0%')", tickCount=5)
    drawn = alt.Chart(bars := bars[bars["rows"] != 0]).encode(
        alt.X("low:Q", title="Chance of being treated", axis=alt.Axis(format=".0%", grid=False)).scale(
            domain=[0, 1]
        ),
        alt.X2("high:Q"),
        alt.Y("rows:Q", title="Share of the group's rows", axis=share, stack=None),
        alt.Y2(datum=0),
        by_method(colours, bars["method"]),
    )
    return alt.LayerChart(layer=[drawn.mark_rect(stroke=FAINT)]).properties(
        height=200, title="Where the treated and the untreated overlap"
    )


def outcomes_ahead(
    outcomes: pd.DataFrame, names: Mapping[str, str], title: str, period: str, is_share: bool
) -> alt.Chart:
    """Plot `Outlook.outcomes`. `names` has a name for each of its columns, with the plan's first."""
    lines = pd.concat(
        pd.DataFrame({"period": outcomes.index, "value": outcomes[key], "method": name})
        for key, name in names.items()
    )
    colours = dict(zip(names.values(), (ACCENT, MUTED, PALETTE[2]), strict=False))
    return (
        alt.Chart(lines)
        .mark_line(strokeWidth=2.5)
        .encode(
            alt.X(
                "period:Q", title=f"{period.capitalize()}s ahead", axis=alt.Axis(grid=False, tickMinStep=1)
            ).scale(nice=False),
            alt.Y("value:Q", title=title, axis=alt.Axis(tickCount=5, format=".0%" if is_share else TICKS)),
            by_method(colours, colours),
        )
    )
