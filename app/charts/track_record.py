"""A plan's track record over time. Both charts take the frame of `Tracking.running_gains`."""

import textwrap

import altair as alt
import pandas as pd

from core.charts.style import ACCENT, MUTED, PALETTE, TICKS, by_method

_SHOWN = 366  # the latest decisions


def side_by_side(frame: pd.DataFrame, baseline: str, noun: str) -> alt.Chart:
    names = {"achieved": "The plan", "baseline": f"Today: {baseline}", "best": "Best in hindsight"}
    points = frame.tail(_SHOWN).melt(["instance", "run"], list(names), "method").dropna()
    points["method"] = points["method"].map(names)
    return (
        alt.Chart(points)
        .mark_line(point=len(frame) <= 40, strokeWidth=2)
        .encode(
            x=_decisions(frame),
            y=alt.Y(
                "value:Q", title=noun, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5, format=TICKS)
            ),
            color=by_method(
                dict(zip(names.values(), (ACCENT, MUTED, PALETTE[2]), strict=True)), points["method"]
            ),
            tooltip=[alt.Tooltip("instance:N", title="Decision"), alt.Tooltip("run:N", title="Run")],
        )
        .properties(height=220)
    )


def gain_so_far(frame: pd.DataFrame, baseline: str) -> alt.LayerChart:
    base = alt.Chart(frame.tail(_SHOWN)).encode(x=_decisions(frame))
    title = textwrap.wrap(f"Gain over “{baseline}”", 32, max_lines=2, placeholder="…")
    bounded = base.transform_filter("isValid(datum.low)").encode(y="low:Q", y2="high:Q")
    return alt.LayerChart(
        layer=[
            base.mark_circle(color=MUTED, size=40).encode(
                y=alt.Y("gain:Q", title=title, axis=alt.Axis(tickCount=5, format=TICKS))
            ),
            base.mark_rule(color=MUTED, strokeWidth=5).encode(y="least:Q", y2="most:Q"),
            bounded.mark_area(color=ACCENT, opacity=0.15, aria=False),
            bounded.mark_rule(color=ACCENT, opacity=0.3, aria=False),
            alt.Chart().mark_rule(color=MUTED, aria=False).encode(y=alt.datum(0)),
            base.transform_filter("isValid(datum.mean)")
            .mark_line(color=ACCENT, strokeWidth=2.5)
            .encode(y="mean:Q"),
        ]
    ).properties(height=220)


def _decisions(frame: pd.DataFrame) -> alt.X:
    names = frame["instance"].tail(_SHOWN).tolist()
    axis = alt.Axis(values=names[:: -(-len(names) // 4)], labelAngle=0, labelLimit=110)
    return alt.X("instance:O", title=None, scale=alt.Scale(type="point", domain=names), axis=axis)
